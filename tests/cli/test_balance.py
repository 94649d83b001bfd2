"""The balance commands, and their agreement with the laboratory's data."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

SMALL = ("balance", "simulate", "--people", 4, "--trials", 3)


def test_simulate_writes_the_laboratorys_format(vestib):
    result = vestib.job("balance", "simulate", "--people", 1, "--trials", 22, "--no-report")
    rows = result.table("trials")
    assert ",".join(rows) == (
        "seconds,trialPhase,currentPosRoll,currentVelRoll,joystickX,peopleName,peopleTrialKey,calculated_vel"
    )
    assert set(rows.trialPhase) == {1, 3, 4}
    assert rows.peopleTrialKey.iloc[-1] == "2_sm_P1/02_simulated_Block1_trial_002.csv"
    assert (rows.peopleName == rows.peopleTrialKey.str[:8]).all()
    steps = rows.groupby("peopleTrialKey")[["seconds", "currentPosRoll", "currentVelRoll"]].diff().dropna()
    np.testing.assert_allclose(
        rows.calculated_vel[steps.index], steps.currentPosRoll / steps.seconds, atol=1e-3
    )
    # A positive joystickX lowers the velocity.
    flown = steps[rows.trialPhase.shift()[steps.index] == 3]
    assert np.corrcoef(rows.joystickX.shift()[flown.index], flown.currentVelRoll)[0, 1] < -0.7
    assert (rows.trialPhase == 4).sum() == result.summary["crashes"] == len(result.table("crashes"))


def test_the_seed_decides_and_the_threads_do_not(vestib):
    def trials(*arguments):
        result = vestib.job("balance", "simulate", "--people", 6, "--trials", 6, "--no-report", *arguments)
        return (result.folder / "trials.csv").read_bytes()

    assert trials("--threads", 1) == trials("--threads", 2) != trials("--seed", 2)


def test_all_that_comes_from_simulated_people_says_so(vestib, open_report):
    simulated = vestib.job(*SMALL)
    trials = simulated.folder / "trials.csv"
    measured = vestib.job("balance", "metrics", trials)
    assert measured.table("metrics").simulated.all()
    assert measured.summary["crashes"] == simulated.summary["crashes"]
    for result in [simulated, measured, vestib.job("balance", "replay", trials)]:
        assert result.summary["simulated"] is True
        assert "simulated" in result.summary["finding"]
        assert all(
            "(simulated)" in title for title in open_report(result).locator("figure h2").all_inner_texts()
        )
    for states in [trials, simulated.folder / "crashes.csv"]:
        assert "simulated" in vestib.job("balance", "recoverable", states, "--no-report").summary["finding"]


def test_the_report_shows_its_misses(vestib, open_report):
    result = vestib.job(*SMALL, "--set", "pilot.delay_s=0.4")
    comparison = result.summary["comparison"]
    assert not comparison["crashes_per_trial"]["holds"]
    assert "Missed: Crashes per trial" in result.notes
    misses = sum(not figure["holds"] for figure in comparison.values())
    assert open_report(result).inner_text("body").count("MISSES") == misses


def test_another_task_is_called_a_prediction(vestib):
    moon = vestib.job(*SMALL, "--plane", "vertical", "--set", "balance.gravity_g=0.166", "--no-report")
    assert "upright at 0.166 g" in moon.summary["finding"]
    assert "prediction" in moon.notes
    ideal = vestib.job(*SMALL, "--chair", "ideal", "--no-report")
    assert ideal.summary["parameters"]["chair.lag_s"] == 0
    assert "prediction" in ideal.notes


def test_a_trial_too_short_for_windows_or_crashes_still_has_reports(vestib, open_report):
    result = vestib.job("balance", "simulate", "--people", 1, "--trials", 1, "--set", "balance.balancing_s=1")
    assert result.summary["crashes"] == 0
    open_report(result)
    open_report(vestib.job("balance", "metrics", result.folder / "trials.csv"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--people", 0), "--people"),
        (("--people", 10000, "--trials", 10000), "fewer people"),
        (("--plane", "vertcal"), "did you mean 'vertical'"),
        (("--set", "balance.gravity=1"), "balance.gravity_g"),
    ],
)
def test_bad_options_are_refused(vestib, arguments, message):
    assert message in vestib.refusal("balance", "simulate", *arguments)


def test_the_fitted_chair_follows_the_real_one(vestib, real_data, open_report):
    path = real_data / "balance" / "lab_rows_last_second.csv"
    result = vestib.job("balance", "replay", path)
    assert result.summary["rms_angle_error_deg"] <= 0.42
    assert result.summary["rms_velocity_error_deg_s"] <= 2.0
    assert (
        vestib.job("balance", "replay", path, "--set", "chair.response=1").summary["rms_angle_error_deg"] > 8
    )
    open_report(result)

    def slope(_, y, stick):
        return [y[2], 0.55 * (600 * np.sin(np.radians(y[0])) - 901 * stick), (y[1] - y[2]) / 0.204]

    rows = pd.read_csv(path)
    states = [rows.loc[0, ["currentPosRoll", "currentVelRoll", "calculated_vel"]].to_numpy(float)]
    for i in range(len(rows) - 1):
        span = rows.seconds[i : i + 2].to_numpy()
        states.append(
            integrate.solve_ivp(slope, span, states[-1], args=[rows.joystickX[i]], rtol=1e-9).y[:, -1]
        )
    error = np.array(states)[1:, 0] - rows.currentPosRoll[1:]
    assert result.summary["rms_angle_error_deg"] == pytest.approx(np.sqrt(np.mean(error**2)), abs=1e-3)


def test_the_laboratorys_curves_save_the_states_that_the_authors_counted(vestib, real_data, open_report):
    path = real_data / "balance" / "precrash_states_2400.csv"
    result = vestib.job("balance", "recoverable", path)
    assert (result.summary["states"], result.summary["savable_laboratory"]) == (2400, 1937)
    assert (result.table("states").savable_laboratory == pd.read_csv(path).savable).all()
    open_report(result)


def test_more_lag_shrinks_the_region(vestib):
    quick, slow = (
        vestib.job("balance", "recoverable", "--set", f"chair.lag_s={lag}", "--no-report").table("region")
        for lag in (0, 0.4)
    )
    outward = quick.angle_deg >= 0
    assert (slow.highest_velocity_deg_s < quick.highest_velocity_deg_s)[outward].all()


def test_precrash_states_are_distributed_like_the_real_ones(vestib, real_data):
    """With windows cut here, and the exact distance to all 2,400 real states."""
    result = vestib.job(
        *(
            "balance",
            "simulate",
            "--trials",
            4,
            "--seed",
            31,
            "--set",
            "cohort.learning_trials=4",
            "--no-report",
        )
    )
    rows = result.table("trials")
    balancing = (rows.trialPhase == 3) & (rows.seconds > 0)
    start = (
        pd.Series(np.where(balancing & (rows.trialPhase.shift() == 3), np.nan, rows.index))
        .ffill()
        .astype(int)
    )
    picked = []
    for crash in rows.index[rows.trialPhase == 4]:
        first = start[crash - 1]
        if crash - 1 - first > 90:
            picked += [last + 1 for last in range(first + 50, crash, 10) if last >= crash - 40]
    real = pd.read_csv(real_data / "balance" / "precrash_states_2400.csv")
    for name, ours, theirs in [
        ("angle", "currentPosRoll", "angle_deg"),
        ("speed", "currentVelRoll", "velocity_deg_s"),
    ]:
        distance = stats.ks_2samp(rows[ours][picked].abs(), real[theirs].abs()).statistic
        assert distance < 0.15
        assert -0.003 < distance - result.summary["comparison"][f"precrash_{name}_ks"]["simulated"] < 0.025
