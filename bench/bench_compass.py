"""The observer with and without 20 hypotheses, from motion in memory to percept in memory, on one thread."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from bench.harness import OUTPUT, Comparison, best_time_s, run_vestib, time_ours_s
from bench.motion import DURATIONS_S, STEP_S, recording
from bench.peers.compass_numba import perceive

GRID_G = np.arange(1, 21) / 10


def check_that_the_peer_agrees() -> None:
    """On a minute in 0.6 g, which is long enough to adapt."""
    table = pd.read_csv(recording(60))
    table.iloc[100:, 4:] *= 0.6
    path, folder = OUTPUT / "agreement.csv", OUTPUT / "agreement"
    table.to_csv(path, index=False)
    run_vestib("perceive", path, "--adapt", "--set", "adaptation.evidence_rate_hz=100", "-o", folder)
    ours = pd.read_csv(folder / "percept.csv").to_numpy()[:, 1:]
    values = table.to_numpy()
    theirs = perceive(-values[:, 4:].copy(), np.radians(values[:, 1:4]).copy(), STEP_S, GRID_G, 100.0)
    assert theirs[-1, -1] < 0.7
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


def compare() -> Iterator[Comparison]:
    check_that_the_peer_agrees()
    for name, duration_s in DURATIONS_S.items():
        values = pd.read_csv(recording(duration_s)).to_numpy()
        force_g, rate_rad_s = np.ascontiguousarray(-values[:, 4:]), np.radians(values[:, 1:4], order="C")
        is_long = duration_s > 100
        ours_s = time_ours_s("bench_compass", recording(duration_s), repeats=2 if is_long else 3)
        for case, grid_g in (("20 hypotheses", GRID_G), ("one observer", GRID_G[:0])):
            work = partial(perceive, force_g, rate_rad_s, STEP_S, grid_g, 3.0)
            yield Comparison(
                f"{case}, {name}", "numba", ours_s[case], best_time_s(work, 2 if is_long else 200)
            )
        yield Comparison(f"20 particles, {name}", "the grid", ours_s["20 particles"], ours_s["20 hypotheses"])
