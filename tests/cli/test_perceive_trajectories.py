"""Trajectories and flight records give the percept of the recording that closed forms say they should."""

import numpy as np
import pandas as pd
import pytest
from motions import ACCEL, GYRO, G, assert_felt_alike, percept_of, roll_deg, saved, swaying
from scipy.spatial.transform import Rotation

TIME_S = np.arange(3001) / 50
BANK, SPEED_M_S = np.radians(40), 60
TURN_RAD_S = G * np.tan(BANK) / SPEED_M_S
HEADING = TURN_RAD_S * TIME_S


def steady_recording(rate_rad_s, accel_g):
    values = dict(zip([*GYRO, *ACCEL], [*np.degrees(rate_rad_s), *accel_g], strict=True))
    return pd.DataFrame({"time_s": TIME_S, **values})


@pytest.fixture
def right_turn(vestib):
    rate_rad_s = -TURN_RAD_S * np.array([0, np.sin(BANK), np.cos(BANK)])
    return percept_of(vestib, steady_recording(rate_rad_s, [0, 0, 1 / np.cos(BANK)]))


def aircraft(**columns):
    """In aircraft axes, with a compass heading that passes north."""
    attitude = {"roll_deg": np.degrees(BANK), "pitch_deg": 0, "yaw_deg": np.degrees(HEADING) % 360}
    return pd.DataFrame({"time_s": TIME_S, **attitude, **columns})


RADIUS_M = SPEED_M_S / TURN_RAD_S
POSITION = {"x_m": RADIUS_M * np.sin(HEADING), "y_m": -RADIUS_M * np.cos(HEADING), "z_m": -1000}
VELOCITY = {"vx_m_s": SPEED_M_S * np.cos(HEADING), "vy_m_s": SPEED_M_S * np.sin(HEADING), "vz_m_s": 0}
INWARD_M_S2 = SPEED_M_S * TURN_RAD_S
ACCELERATION = {
    "ax_m_s2": -INWARD_M_S2 * np.sin(HEADING),
    "ay_m_s2": INWARD_M_S2 * np.cos(HEADING),
    "az_m_s2": 0,
}
LOAD_FACTORS = {"accel_x_g": 0, "accel_y_g": 0, "accel_z_g": -1 / np.cos(BANK)}


@pytest.mark.parametrize("path", [POSITION, VELOCITY, ACCELERATION, LOAD_FACTORS])
def test_a_coordinated_turn_in_every_form(vestib, right_turn, path):
    result = vestib.job("perceive", saved(vestib, aircraft(**path)), "--axes", "frd")
    assert result.summary["input"]["kind"] == ("flight record" if path is LOAD_FACTORS else "trajectory")
    percept = result.table("percept")
    assert_felt_alike(percept, right_turn, 1e-3)
    np.testing.assert_allclose(percept[["roll_deg", "gravity_g"]], [[40, 1]] * len(percept), atol=1e-4)
    assert result.table("episodes")["kind"][0] == "tilt present but unfelt"
    assert "--axes" in vestib.refusal("perceive", "motion.csv")


def test_quaternions_that_flip_sign(vestib, right_turn):
    x, y, z, w = (
        Rotation.from_euler("ZYX", np.c_[HEADING, 0 * HEADING, BANK + 0 * HEADING]).as_quat(canonical=True).T
    )
    table = pd.DataFrame({"time_s": TIME_S, "qx": x, "qy": y, "qz": z, "qw": w, **POSITION})
    assert_felt_alike(percept_of(vestib, table, "--axes", "frd"), right_turn, 1e-3)


def test_slow_and_noisy_positions_beside_a_fast_attitude(vestib, right_turn):
    table = aircraft(**POSITION).astype(float)
    slow = table.copy()
    slow.loc[slow.index % 25 != 0, [*POSITION, "yaw_deg"]] = np.nan
    assert_felt_alike(percept_of(vestib, slow, "--axes", "frd"), right_turn, 0.02)
    table[list(POSITION)] += np.random.default_rng(1).normal(0, 0.02, (len(table), 3))
    result = vestib.job("perceive", saved(vestib, table), "--axes", "frd")
    assert "smoothed" in result.notes
    assert (result.table("percept") - right_turn)[["felt_roll_deg", "felt_pitch_deg"]].std().max() < 0.5


def test_a_seat_on_a_centrifuge_by_head_offset(vestib):
    table = pd.DataFrame(
        {"time_s": TIME_S, "roll_deg": 0, "pitch_deg": 0, "yaw_deg": np.degrees(1.5 * TIME_S)}
    )
    expected = percept_of(vestib, steady_recording([0, 0, 1.5], [0, 3 * 1.5**2 / G, 1]))
    assert_felt_alike(percept_of(vestib, table, "--axes", "flu", "--head-offset", "0,-3,0"), expected, 1e-3)


def test_a_column_of_gravity_drives_adaptation(vestib):
    table = pd.DataFrame({"time_s": TIME_S, "roll_deg": 0, "pitch_deg": 0, "yaw_deg": 0})
    table["gravity_g"] = np.where(TIME_S < 20, 1, 0.5)
    options = ["--axes", "flu", "--set", "adaptation.evidence_rate_hz=100"]
    result = vestib.job("perceive", "--adapt", saved(vestib, table), *options)
    (change,) = result.summary["adaptation"]["transitions"]
    assert change["half_s"] == pytest.approx(21.4, abs=0.2)
    posterior = result.table("posterior").pivot(index="time_s", columns="gravity_g", values="probability")
    assert posterior.shape[0] <= 1001
    assert posterior.iloc[-1].idxmax() == 0.5
    full = vestib.job("perceive", "motion.csv", "--adapt=grid", "--full-posterior", *options)
    assert len(full.table("posterior")) == 20 * len(table)
    narrow = vestib.job("perceive", "motion.csv", "--adapt", "--set", "adaptation.grid_low_g=0.7", *options)
    assert "outside the grid" in narrow.notes


def test_rates_of_a_flight_record_come_from_its_attitude(vestib):
    table = swaying()
    record = table.drop(columns=GYRO).assign(roll_deg=roll_deg(table["time_s"]), pitch_deg=0, yaw_deg=0)
    assert_felt_alike(percept_of(vestib, record, "--axes", "flu"), percept_of(vestib, table), 0.03)


def test_ambiguous_records_are_refused(vestib, right_turn):
    unsure = aircraft(**{"Acceleration X (g)": 0, "Acceleration Y (g)": 0, "Acceleration Z (g)": -1.3})
    assert "Say which" in vestib.refusal("perceive", saved(vestib, unsure), "--axes", "frd")
    at_rest = aircraft(ax_m_s2=0, ay_m_s2=0, az_m_s2=-G)
    assert "Say which" in vestib.refusal("perceive", saved(vestib, at_rest), "--axes", "frd")
    upward = aircraft(nx_g=0, ny_g=0, nz_g=1 / np.cos(BANK))
    assert "upside down" in vestib.refusal("perceive", saved(vestib, upward), "--axes", "frd")
    assert_felt_alike(
        percept_of(vestib, upward, "--axes", "frd", "--columns", "accel=nx:ny:-nz"), right_turn, 1e-3
    )
    assert "yaw=none" in vestib.refusal(
        "perceive", saved(vestib, aircraft().drop(columns="yaw_deg")), "--axes", "frd"
    )


def test_light_shows_the_turn(vestib):
    percept = percept_of(vestib, aircraft(**POSITION, light=(TIME_S < 30).astype(int)), "--axes", "frd")
    assert percept["felt_roll_deg"][1499] > 25
    assert abs(percept["felt_roll_deg"].iloc[-1]) < 5
