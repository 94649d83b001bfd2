"""Simulating the paper's cohort against numba, and measuring a file of the real one's size against pandas."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from bench.harness import OUTPUT, VESTIB, Comparison, best_time_s, run_vestib, time_ours_s
from bench.peers import balance as peer

REAL_ROWS = 9_725_521
MOST_BYTES = 1e9
# Every trial of a person is then flown with the parameters that people.csv lists.
NO_LEARNING = ("--set", "cohort.learning=0")


def simulate(folder: Path, *arguments: object) -> Any:
    run_vestib("balance", "simulate", "--no-report", "-o", folder, *arguments)
    return json.loads((folder / "summary.json").read_text())


def pilots_of(folder: Path, summary: Any) -> NDArray[np.float64]:
    people = pd.read_csv(folder / "people.csv")
    for name in peer.Pilot._fields:
        if name not in people:
            people[name] = summary["parameters"][f"pilot.{name}"]
    return np.repeat(
        people[list(peer.Pilot._fields)].to_numpy(float), summary["trials"] // len(people), axis=0
    )


def check_peer_without_noise(folder: Path) -> None:
    quiet = ["canal_noise_deg_s", "otolith_noise_g", "motor_noise", "hold_spread", "dead_band"]
    settings = [word for name in quiet for word in ("--set", f"pilot.{name}=0")]
    summary = simulate(
        folder, "--people", 1, "--trials", 1, "--set", "balance.start_deg=5", *settings, *NO_LEARNING
    )
    ours = pd.read_csv(folder / "trials.csv").currentPosRoll[:500]
    log, _ = peer.simulate(pilots_of(folder, summary), 5.0)
    np.testing.assert_allclose(log[0, 0, :500], ours, atol=0.01)


def compare_simulation(folder: Path) -> Comparison:
    summary = simulate(folder, *NO_LEARNING)
    pilots = pilots_of(folder, summary)
    _, phases = peer.simulate(pilots)
    np.testing.assert_allclose((phases == peer.CRASH).sum(), summary["crashes"], rtol=0.04)
    peer_s = best_time_s(lambda: peer.simulate(pilots), repeats=5)
    ours_s = min(time_ours_s("bench_balance", repeats=1)["cohort"] for _ in range(5))
    return Comparison("simulate 1,360 trials", "numba", ours_s, peer_s)


def write_real_sized(simulated: Path, path: Path) -> None:
    """The simulated trials, and the first of them again as other people, to the real number of rows.

    Numbers get the real file's digits: six decimals, and all seventeen in `calculated_vel`.
    """
    table = pd.read_csv(simulated, engine="pyarrow")
    again = table.iloc[: max(REAL_ROWS - len(table), 0)].copy()
    again["peopleTrialKey"] = again.peopleTrialKey.str.replace("_P", "_P10")
    table = pd.concat([table, again], ignore_index=True).iloc[:REAL_ROWS]
    random = np.random.default_rng(1)
    for name in ["currentPosRoll", "currentVelRoll", "joystickX"]:
        table[name] = (table[name] + random.uniform(-5e-5, 5e-5, len(table))).round(6)
    table["calculated_vel"] += random.uniform(-1e-3, 1e-3, len(table))
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, options)


def peak_bytes(*arguments: object) -> int:
    """From a small process of its own, since a child starts with the peak of its parent."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return 1024 * int(subprocess.check_output([sys.executable, "-c", script, VESTIB, *map(str, arguments)]))


def compare_reading(folder: Path, simulated: Path) -> Iterator[Comparison]:
    path = folder / "real-sized.csv"
    write_real_sized(simulated, path)
    command = ("balance", "metrics", path, "-o", folder / "metrics")
    peak = peak_bytes(*command)
    assert peak < MOST_BYTES, f"{peak / 1e6:.0f} MB"
    table = pd.read_csv(path, engine="pyarrow")
    assert len(table) == REAL_ROWS
    assert (table.trialPhase == peer.CRASH).sum() == pd.read_csv(folder / "metrics/metrics.csv").crashes.sum()
    del table
    case = f"read, measure and report {path.stat().st_size / 1e9:.2f} GB in {peak / 1e6:.0f} MB of memory"
    ours_s = best_time_s(lambda: run_vestib(*command))
    yield Comparison(case, "pandas, reading only", ours_s, best_time_s(lambda: pd.read_csv(path), repeats=1))
    arrow_s = best_time_s(lambda: pd.read_csv(path, engine="pyarrow"))
    yield Comparison(case, "pandas with pyarrow, reading only", ours_s, arrow_s)


def compare() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory(dir=OUTPUT) as name:
        folder = Path(name)
        check_peer_without_noise(folder / "quiet")
        yield compare_simulation(folder / "cohort")
        yield from compare_reading(folder, folder / "cohort/trials.csv")
