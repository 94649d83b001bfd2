"""Motions with known answers, and ways to compare percepts."""

import numpy as np
import pandas as pd

G = 9.80665
GYRO = [f"gyro_{axis}_deg_s" for axis in "xyz"]
ACCEL = [f"accel_{axis}_g" for axis in "xyz"]
FELT = ["felt_roll_deg", "felt_pitch_deg", *(f"felt_rate_{axis}_deg_s" for axis in "xyz")]


def roll_deg(time_s):
    """Level for a second, then swaying."""
    return 10 * (1 - np.cos(np.pi * np.clip(time_s - 1, 0, None) / 2))


def swaying(duration_s=10, rate_hz=100):
    """A recording of `roll_deg`, with a push forward, under vestib's own column names."""
    time_s = np.arange(round(duration_s * rate_hz) + 1) / rate_hz
    roll = np.radians(roll_deg(time_s))
    rate = 5 * np.pi * np.sin(np.pi * np.clip(time_s - 1, 0, None) / 2)
    zero = 0 * time_s
    values = [time_s, rate, zero, zero, 0.002 * roll_deg(time_s), np.sin(roll), np.cos(roll)]
    return pd.DataFrame(dict(zip(["time_s", *GYRO, *ACCEL], values, strict=True))).round(8)


def saved(vestib, table, name="motion.csv", **options):
    table.to_csv(vestib.folder / name, **{"index": False, **options})
    return name


def percept_of(vestib, table, *arguments):
    return vestib.job("perceive", saved(vestib, table), "--no-report", *arguments).table("percept")


def assert_felt_alike(percept, expected, tolerance=1e-4):
    np.testing.assert_allclose(percept["time_s"], expected["time_s"], atol=1e-6)
    np.testing.assert_allclose(percept[FELT], expected[FELT], atol=tolerance, equal_nan=False)
