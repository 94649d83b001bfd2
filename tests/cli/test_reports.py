"""Reports in a real browser."""

import json

import pandas as pd
import pytest
from motions import saved, swaying


def test_a_report_zooms_and_exports_svg(vestib, open_report):
    page = open_report(vestib.job("perceive", "--example", "mars-landing"))
    shown_s = "document.querySelector('.plot').layout.xaxis.range"
    assert page.evaluate(shown_s) == [0, 600]
    assert page.locator("figure", has_text="shaded yellow").first.locator(".layer-below path").count() > 0
    area = page.locator(".nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 50, steps=5)
    page.mouse.up()
    page.wait_for_function(f"{shown_s}[0] > 0")
    assert page.evaluate(shown_s) == pytest.approx([150, 300], abs=2)
    with page.expect_download() as download:
        page.get_by_text("Save as SVG").first.click()
    assert download.value.suggested_filename == "adaptation.svg"
    assert "Gravity (g)" in download.value.path().read_text()


def test_a_long_series_is_thinned_and_keeps_its_peak(vestib, open_report):
    table = swaying(1500)
    table.loc[77777, "gyro_z_deg_s"] = 900
    result = vestib.job("perceive", saved(vestib, table))
    traces = open_report(result).evaluate(
        "[...document.querySelectorAll('.plot')].flatMap(plot => plot.data.map(t => t.y))"
    )
    assert max(map(len, traces)) < 4100
    assert max(map(max, traces)) == 900


def test_names_stay_text_and_odd_motions_still_draw(vestib, open_report):
    name = "<img src=x onerror=alert(1)> & <b>.csv"
    table = swaying(2)
    page = open_report(
        vestib.job(
            "perceive",
            saved(vestib, pd.concat([table, table.assign(time_s=table["time_s"] + 60)]), name),
            "--adapt",
        )
    )
    assert name in page.inner_text("h1")
    open_report(vestib.job("perceive", saved(vestib, table[:2]), "--adapt"))


@pytest.mark.parametrize(
    ("fault", "symptom"), [("<script>absent()</script>", "absent is not defined"), ("", "an empty panel")]
)
def test_the_browser_check_can_fail(vestib, open_report, fault, symptom):
    result = vestib.job("perceive", "--example", "leans")
    report = result.folder / "report.html"
    text = report.read_text()
    empty = json.dumps({"data": [{"x": [], "y": []}], "layout": {}})
    script = f'<script type="application/json">{empty}</script>'
    figure = f'<figure><h2>Empty</h2><div class="plot"></div>{script}</figure>'
    report.write_text(text.replace("<footer>", (fault or figure) + "<footer>", 1))
    with pytest.raises(AssertionError, match=symptom):
        open_report(result)


def test_reproduce_compass(vestib, open_report):
    result = vestib.job("reproduce", "compass")
    runs = result.table("runs").set_index("run")
    assert list(runs["half_s"][["1 to 0.5 g", "1 to 0.2 g", "1 to 1.5 g"]]) == pytest.approx(
        [18.1, 7.5, 18.6], abs=0.2
    )
    assert list(runs["tenth_s"][["learned", "direct"]]) == pytest.approx([5.7, 7.4], abs=0.2)
    claims = result.table("claims").set_index("claim")
    assert claims["holds"][claims["source"].str.match("Figure [345]")].all()
    assert not claims["holds"]["After training, adaptation ends later"]
    assert "adaptation ends later" in result.summary["finding"]
    titles = " ".join(open_report(result).locator("figure h2").all_inner_texts())
    assert all(f"Figure {number}" in titles for number in range(3, 8))


def test_claims_are_measured_and_not_assumed(vestib):
    claims = vestib.job(
        "reproduce", "compass", "--no-report", "--set", "adaptation.evidence_rate_hz=0"
    ).table("claims")
    assert not claims["holds"][claims["source"] == "Figure 4"].any()
