"""The manual says what the program does."""

import re
import subprocess

import pytest
from conftest import ROOT


def test_the_parameter_reference_is_current(vestib):
    assert (
        (ROOT / "docs" / "parameters.md").read_text().endswith(vestib.run("parameters", "--markdown").stdout)
    )


@pytest.mark.parametrize("page", ["perception.md", "inputs.md"])
def test_commands_and_scenarios_run(vestib, page):
    text = (ROOT / "docs" / page).read_text()
    commands = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    assert commands
    for number, scenario in enumerate(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)):
        (vestib.folder / f"{number}.toml").write_text(scenario)
        commands.append(f"vestib perceive {number}.toml\n")
    environment = {"PATH": str(vestib.program.parent)}
    subprocess.run(["/bin/sh", "-ec", "".join(commands)], cwd=vestib.folder, env=environment, check=True)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
