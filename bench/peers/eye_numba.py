"""The eye's learning rule in numba: single precision, SIMD loops, no allocation in a trial.

Noise comes from numpy's fastest generator, SFC64, through its ziggurat, and only for units that fire.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
GAIN_HZ = 500.0
FULL_DRIVE_DEG = 80.0


@njit(fastmath=True, error_model="numpy")
def train(
    strengths: Floats, weights: Floats, trials: int, noise: float, rate: float, rng: np.random.Generator
) -> None:
    """Changes `weights`, which has a row of inhibitory weights for each muscle."""
    zero, one, sd = np.float32(0), np.float32(1), np.float32(noise)
    units = strengths.size
    activity = np.zeros_like(weights)
    firing = np.empty(units, np.uint32)
    draws = np.zeros(units, np.float32)
    for _ in range(trials):
        command = 100.0 * rng.random() - 50.0
        position = 0.0
        for muscle in range(2):
            sign = 1 - 2 * muscle
            p = np.float32(0.5 + 0.5 * sign * command / FULL_DRIVE_DEG)
            q = one - p
            if noise > 0:
                count = np.uint32(0)
                for i in range(units):  # without a branch, which the CPU could not predict
                    firing[count] = i
                    count += np.uint32(p + weights[muscle, i] * q > zero)
                for k in range(count):
                    draws[firing[k]] = rng.standard_normal()
            pull = zero
            for i in range(units):
                drive = p + weights[muscle, i] * q
                jitter = max(zero, one + sd * draws[i])
                jitter = jitter if drive > zero else zero
                activity[muscle, i] = jitter
                pull += strengths[i] * drive * jitter
            position += sign * GAIN_HZ * float(pull)
        for muscle in range(2):
            sign = 1 - 2 * muscle
            step = np.float32(
                rate * sign * (position - command) * (0.5 - 0.5 * sign * command / FULL_DRIVE_DEG)
            )
            for i in range(units):
                weights[muscle, i] = min(zero, weights[muscle, i] - step * activity[muscle, i])
