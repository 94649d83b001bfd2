"""The same trials, saved in each way that `balance metrics` reads."""

import numpy as np
import pandas as pd
import pytest

PLAIN_HEADER = "participant,trial,time_s,angle_deg,velocity_deg_s,joystick"


@pytest.fixture
def lab(vestib):
    """Simulated rows in the laboratory's format."""
    short = ("--set", "balance.longest_trial_s=60")
    result = vestib.job("balance", "simulate", "--people", 3, "--trials", 2, *short, "--no-report")
    assert result.summary["crashes"] > 3
    return result.table("trials")


def plain_of(lab):
    key = lab.peopleTrialKey.str.extract(r"P(\d+)/(\d+)").astype(int)
    return pd.DataFrame(
        {
            "participant": key[0],
            "trial": key[1],
            "time_s": lab.seconds,
            "angle_deg": lab.currentPosRoll,
            "velocity_deg_s": lab.currentVelRoll,
            "joystick": -lab.joystickX,
            "crash": (lab.trialPhase == 4).astype(int),
        }
    )


def measure(vestib, rows, *arguments, **csv):
    rows.to_csv(vestib.folder / "in.csv", index=False, **csv)
    return vestib.job("balance", "metrics", "in.csv", "--no-report", *arguments)


def assert_same(result, expected):
    ours, theirs = (r.table("metrics").drop(columns=["simulated", "key"]) for r in (result, expected))
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-4)


def test_metrics_agree_with_pandas(vestib, lab):
    metrics = measure(vestib, lab).table("metrics")
    assert list(metrics)[:3] == ["participant", "trial", "crashes"]
    rows = plain_of(lab)[lab.trialPhase == 3]
    push = rows.joystick.where(rows.joystick.abs() > 0.02, 0)
    rows["wrong"] = 100.0 * ((push * rows.angle_deg > 0) & (push * rows.velocity_deg_s > 0))
    trials = rows.groupby(["participant", "trial"])
    np.testing.assert_allclose(metrics.sd_angle_deg, trials.angle_deg.std(ddof=0), rtol=1e-6)
    np.testing.assert_allclose(metrics.destabilising_percent, trials.wrong.mean(), rtol=1e-6)
    assert list(metrics.crashes) == list(plain_of(lab).groupby(["participant", "trial"]).crash.sum())


def test_reading_back_loses_nothing(vestib):
    simulated = vestib.job("balance", "simulate", "--people", 2, "--trials", 2, "--no-report")
    rows = simulated.table("trials")
    # The simulation logs four decimals, and the file must hold all of them.
    for name in ["currentPosRoll", "currentVelRoll", "joystickX"]:
        assert (rows[name] == rows[name].round(4)).all()
        assert (rows[name] != rows[name].round(3)).mean() > 0.3
    measured = vestib.job("balance", "metrics", simulated.folder, "--no-report")
    comparison = simulated.summary["comparison"]
    assert measured.summary["crashes"] == simulated.summary["crashes"]
    assert measured.summary["means"]["balancing_s"] == pytest.approx(
        comparison["balancing_per_trial_s"]["simulated"], rel=1e-12
    )
    assert measured.summary["dropped_rows"] == []


def test_the_order_of_trials_and_columns_does_not_matter(vestib, lab):
    expected = measure(vestib, lab)
    interleaved = lab.sort_values(["seconds", "peopleTrialKey"], ascending=[True, False])
    assert_same(measure(vestib, interleaved[interleaved.columns[::-1]].rename(columns=str.upper)), expected)


def test_the_plain_format_gives_the_same_with_or_without_crashes_and_resets(vestib, lab):
    expected, plain = measure(vestib, lab), plain_of(lab)
    assert_same(measure(vestib, plain), expected)
    assert_same(measure(vestib, plain[lab.trialPhase != 1]), expected)
    assert_same(measure(vestib, plain.assign(crash=np.nan)), expected)
    by_angle = measure(vestib, plain.drop(columns="crash"), sep=";", decimal=",")
    assert_same(by_angle, expected)
    assert "±60°" in by_angle.notes
    assert "returns to the centre" in by_angle.notes


def test_other_names_and_units(vestib, lab):
    expected, plain = measure(vestib, lab), plain_of(lab)
    plain = plain.assign(time_s=plain.time_s * 1000, angle_deg=np.radians(plain.angle_deg))
    plain = plain.rename(columns={"time_s": "Time (ms)", "angle_deg": "theta", "participant": "who"})
    columns = ("--columns", "angle=theta,participant=who")
    assert_same(measure(vestib, plain, *columns, "--units", "angle=rad"), expected)
    assert "--units angle=" in vestib.refusal("balance", "metrics", "in.csv", *columns)


def test_a_folder_of_originals(vestib, lab):
    for key, rows in lab.groupby("peopleTrialKey"):
        path = vestib.folder / "originals" / key
        path.parent.mkdir(parents=True, exist_ok=True)
        original = rows.iloc[:, :5].rename(columns={"seconds": ";seconds"})
        original.insert(1, "trialNumber", 7)
        original.assign(joystickY=0.5, currentPosPitch=90, calcPosRoll=1).to_csv(path, index=False)
    (vestib.folder / "originals" / "notes.txt").write_text("Recorded on Tuesday.\n")
    (path.parent / f"._{path.name}").write_bytes(b"\0\5\26\7")
    result = vestib.job("balance", "metrics", "originals", "--no-report")
    assert_same(result, measure(vestib, lab))
    assert len(result.summary["inputs"]) == 6
    assert "notes.txt" in result.notes
    assert "in two files" in vestib.refusal("balance", "metrics", "originals", path)


def test_the_person_is_the_number_in_the_key(vestib):
    keys = ["2_rf_P8/01_a.csv", "1_rf_P13/12_a.csv", "1_xy_P8/20_a.csv", "2_co_P13/04_a.csv"]
    rows = pd.DataFrame(
        [(t, 3, 1, 0, 0, key[:8], key) for key in keys for t in (0, 0.021)],
        columns=[
            "seconds",
            "trialPhase",
            "currentPosRoll",
            "currentVelRoll",
            "joystickX",
            "peopleName",
            "peopleTrialKey",
        ],
    )
    metrics = measure(vestib, rows).table("metrics")
    assert list(zip(metrics.participant, metrics.trial, strict=True)) == [
        (8, 20),
        (8, 21),
        (13, 12),
        (13, 24),
    ]


def test_real_fragments_keep_their_gaps_and_their_sign(vestib, real_data, open_report):
    result = vestib.job("balance", "metrics", real_data / "balance" / "lab_rows_fragments.csv")
    metrics = result.table("metrics").set_index("participant")
    assert metrics.crashes.to_dict() == {11: 0, 13: 5}  # one of them is short of 60°
    assert metrics.balancing_s[13] == pytest.approx((1.860 - 1.774) + (35.087 - 34.109) + (97.565 - 97.516))
    assert metrics.destabilising_percent[13] == 0
    assert result.summary["simulated"] is False
    open_report(result)


def test_a_row_of_units_may_repeat_those_in_the_names(vestib):
    lines = [PLAIN_HEADER, ",,s,deg,deg/s,", "a,1,0,1,0,0", "a,1,0.02,3,0,0"]
    (vestib.folder / "in.csv").write_text("\n".join(lines))
    assert vestib.job("balance", "metrics", "in.csv", "--no-report").summary["means"]["mean_angle_deg"] == 2


def test_blank_and_repeated_rows_are_listed(vestib):
    rows = ["a,1,0,1,0,0", "a,1,0.02,,0,0", "a,1,0.04,1,0,0", "a,1,0.04,1,0,0", "a,1,0.06,1,0,0"]
    (vestib.folder / "in.csv").write_text("\n".join([PLAIN_HEADER, *rows]))
    result = vestib.job("balance", "metrics", "in.csv", "--no-report")
    assert [row["row"] for row in result.summary["dropped_rows"]] == [3, 5]


def test_a_reversed_joystick_is_pointed_out(vestib, lab):
    plain = plain_of(lab)
    assert "check its sign" not in measure(vestib, plain).notes
    assert "check its sign" in measure(vestib, plain.assign(joystick=-plain.joystick)).notes


def test_names_stay_text(vestib, lab, open_report):
    name = "=<b>Zoë</b>"
    plain_of(lab).query("participant == 1").assign(participant=name).to_csv(
        vestib.folder / "in.csv", index=False
    )
    result = vestib.job("balance", "metrics", "in.csv")
    assert name in open_report(result).inner_text("figure h2")
    assert set(result.table("metrics").participant) == {"'" + name}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["time_s,angle_deg,velocity_deg_s", "0,0,0"], "--columns joystick="),
        ([PLAIN_HEADER, "a,1,1,0,0,0", "a,1,0,0,0,0"], "time goes back"),
        ([PLAIN_HEADER, "a,1,0,0,0,512"], "from -1 to 1"),
        ([PLAIN_HEADER, "a,1,0,359,0,0"], "within 180°"),
        ([PLAIN_HEADER, "a,1,0,0,0,0", ",1,0.02,0,0,0"], "every row"),
        ([PLAIN_HEADER, "a,1,0,0,0,0", "a,1,20,0,0,0"], "--units time=ms"),
        ([PLAIN_HEADER + ",crash", "a,1,0,0,0,0,2"], "not a flag"),
        (["seconds,currentPosRoll,currentVelRoll,joystickX", "0,0,0,0"], "trialPhase"),
    ],
)
def test_bad_files_are_refused(vestib, lines, message):
    (vestib.folder / "in.csv").write_text("\n".join(lines))
    assert message in vestib.refusal("balance", "metrics", "in.csv")


def test_an_empty_folder_is_refused(vestib):
    (vestib.folder / "empty").mkdir()
    assert "holds no tables" in vestib.refusal("balance", "metrics", "empty")
