"""People with their own canals and gains, from motion in memory to everyone's errors, on one core."""

import os
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from bench.harness import OUTPUT, Comparison, best_time_s, run_vestib, time_ours_s
from bench.motion import STEP_S, recording
from bench.peers import cohort_numba
from bench.peers.compass_numba import Array

DURATIONS_S = {64: 60, 10_000: 30}
POPULATION = {
    "sensors.canal_tau_s": "uniform:4:8",
    "observer.k_f_per_s": "uniform:2:6",
    "observer.k_fw_per_s": "uniform:4:10",
    "observer.k_w": "uniform:4:8",
}


def jax_errors(force_g: Array, rate_rad_s: Array, people: Array) -> Callable[[], Array]:
    # Imported late, as JAX sizes its thread pool by the cores that it is allowed.
    from bench.peers import cohort_jax

    arrays = [values.astype(np.float32, order="C") for values in (force_g, rate_rad_s, people.T)]
    return lambda: np.asarray(cohort_jax.errors(arrays[0], arrays[1], STEP_S, arrays[2]))


def compare_on(count: int, duration_s: int) -> Iterator[Comparison]:
    path, folder = recording(duration_s), OUTPUT / "cohort"
    varied = [f"--vary={name}={values}" for name, values in POPULATION.items()]
    run_vestib("sweep", path, *varied, "--people", count, "--no-report", "-o", folder)
    ours = pd.read_csv(folder / "people.csv")
    people = np.ascontiguousarray(ours[list(POPULATION)])
    np.savetxt(OUTPUT / "cohort.txt", people)
    ours_s = time_ours_s("bench_cohort", path, OUTPUT / "cohort.txt")["cohort"]

    values = pd.read_csv(path).to_numpy()
    force_g, rate_rad_s = np.ascontiguousarray(-values[:, 4:]), np.radians(values[:, 1:4], order="C")
    peers: dict[str, Callable[[], Array]] = {
        "numba": partial(cohort_numba.errors, force_g, rate_rad_s, STEP_S, people),
        "JAX": jax_errors(force_g, rate_rad_s, people),
    }
    for peer, work in peers.items():
        np.testing.assert_allclose(ours.iloc[:, -4:], work(), atol=2e-3)
        peer_s = best_time_s(work, 5 if count < 1000 else 2)
        yield Comparison(f"{count} observers, {duration_s} s", peer, ours_s, peer_s)


def compare() -> Iterator[Comparison]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        for count, duration_s in DURATIONS_S.items():
            yield from compare_on(count, duration_s)
    finally:
        os.sched_setaffinity(0, cores)
