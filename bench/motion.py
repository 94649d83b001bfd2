"""A made-up recording for the benchmarks: a head that sways and turns, with sensor noise."""

from pathlib import Path

import numpy as np
import pandas as pd

from bench.harness import OUTPUT

STEP_S = 0.01
DURATIONS_S = {"10 s": 10, "10 h": 36000}


def recording(duration_s: int) -> Path:
    """Writes the file once. It starts from upright rest, and has as many digits as a real IMU's export."""
    path = OUTPUT / f"recording-{duration_s}.csv"
    if path.exists():
        return path
    rng = np.random.default_rng(duration_s)
    time_s = np.arange(round(duration_s / STEP_S) + 1) * STEP_S
    moving = np.clip(time_s - 1, 0, 1)

    def wave(amplitude: float, hz: float) -> np.ndarray:
        noise = 0.01 * rng.standard_normal(len(time_s))
        return np.asarray(moving * amplitude * (np.sin(2 * np.pi * hz * time_s) + noise))

    roll = moving * np.radians(20) * np.sin(2 * np.pi * 0.25 * time_s)
    columns = {
        "time_s": time_s,
        "gyro_x_deg_s": np.degrees(np.gradient(roll, STEP_S)) + wave(2, 1.7),
        "gyro_y_deg_s": wave(8, 0.43),
        "gyro_z_deg_s": wave(25, 0.031),
        "accel_x_g": wave(0.15, 0.11),
        "accel_y_g": np.sin(roll) + wave(0.05, 0.9),
        "accel_z_g": np.cos(roll) + wave(0.1, 1.8),
    }
    partial = path.with_suffix(".partial")
    pd.DataFrame(columns).round(6).to_csv(partial, index=False)
    return partial.rename(path)
