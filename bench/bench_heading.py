"""The five two-cue models on simulated people with 300 trials each, on one thread."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from bench.harness import OUTPUT, Comparison, best_time_s, run_vestib, time_ours_s
from bench.peers.heading_numpy import MODELS, Exact, Trials, prepare, simulated_log_densities

FOLDER = OUTPUT / "heading"
PEOPLE = {"one": 1, "many": 200}
P_COMMON, XI = 0.6, 0.7  # as in bench_heading.cpp


def simulate(folder: Path, people: int) -> list[Trials]:
    design = ["--experiment", "II", "--one-cue-trials", 0, "--p-common", P_COMMON, "--xi", XI]
    run_vestib("heading", "simulate", *design, "--people", people, "--no-report", "-o", folder)
    senses = pd.read_csv(folder / "unisensory.csv").groupby("participant")
    trials = pd.read_csv(folder / "trials.csv").groupby("participant", sort=False)
    return [prepare(own, senses.get_group(name)) for name, own in trials]


def our_log_likelihoods(folder: Path, *fixed: str) -> np.ndarray:
    """A row for each person, and a column for each model."""
    settings = [
        f"--set=heading.{each}" for each in ("outliers=keep", "per_condition=false", "intervals=none", *fixed)
    ]
    files = [folder / "trials.csv", "--unisensory", folder / "unisensory.csv", "-o", FOLDER / "fit"]
    run_vestib("heading", "fit", *files, *settings, "--no-report")
    return np.reshape(pd.read_csv(FOLDER / "fit" / "models.csv").log_likelihood.to_numpy(), (-1, len(MODELS)))


def log_densities(trials: Trials, nodes: tuple[int, int]) -> np.ndarray:
    exact = Exact(trials, *nodes)
    return np.array([exact.log_densities(model, P_COMMON, XI) for model in MODELS])


def fewest_nodes(trials: Trials) -> tuple[int, int]:
    """The peer's cheapest rules that reach 1e-6 on the one person. It keeps them for the many."""
    converged = log_densities(trials, (2048, 128))

    def suffices(circle: int, gauss: int) -> bool:
        return bool(np.abs(log_densities(trials, (circle, gauss)) - converged).max() < 1e-6)

    circle = next(count for count in range(32, 2048, 16) if suffices(count, 128))
    return circle, next(count for count in range(8, 128, 4) if suffices(circle, count))


def compare_size(
    size: str, people: list[Trials], nodes: tuple[int, int], ours_s: dict[str, float]
) -> Iterator[Comparison]:
    repeats = 10 if size == "one" else 1
    who = "1 participant" if size == "one" else f"{len(people)} participants"
    found: dict[str, list[object]] = {}

    def evaluate() -> None:
        found["exact"] = [log_densities(trials, nodes).sum(axis=1) for trials in people]

    def evaluate_by_simulation() -> None:
        random = np.random.default_rng(1)
        found["simulated"] = [
            simulated_log_densities(trials, P_COMMON, XI, random)["MA"].sum() for trials in people
        ]

    def fit() -> None:
        found["fits"] = [list(map(Exact(trials, *nodes).fit, MODELS)) for trials in people]

    case, likelihood_s = f"likelihood of five models, {who}", ours_s[f"likelihood_{size}"]
    yield Comparison(case, "numpy and SciPy, exact", likelihood_s, best_time_s(evaluate, 3 * repeats))
    yield Comparison(
        case, "numpy, the paper's simulation", likelihood_s, best_time_s(evaluate_by_simulation, repeats)
    )
    yield Comparison(
        f"fit of five models, {who}",
        "numpy and SciPy, exact",
        ours_s[f"fit_{size}"],
        best_time_s(fit, repeats),
    )

    ours = our_log_likelihoods(FOLDER / size, f"p_common={P_COMMON}", f"xi={XI}")
    np.testing.assert_allclose(np.array(found["exact"]), ours, atol=300e-6, rtol=0)
    assert abs(np.median(np.array(found["simulated"]) - ours[:, MODELS.index("MA")])) < 20
    # The peer refines only the grid's highest point, so now and then it stops on a lower one of MS's maxima.
    lead = our_log_likelihoods(FOLDER / size) - np.array(found["fits"])
    assert lead.min() > -0.01 and np.quantile(np.abs(lead), 0.95) < 1e-3, (lead.min(), lead.max())


def time_whole_analysis() -> None:
    run_vestib("heading", "simulate", "--people", 17, "--no-report", "-o", FOLDER / "study")
    command = ["heading", "fit", FOLDER / "study" / "trials.csv", "--threads", 2, "-o", FOLDER / "fit"]
    time_s = best_time_s(lambda: run_vestib(*command))
    print(f"           whole analysis and report, 17 participants, two threads: ours {time_s:.3g} s")


def compare() -> Iterator[Comparison]:
    people = {size: simulate(FOLDER / size, count) for size, count in PEOPLE.items()}
    nodes = fewest_nodes(people["one"][0])
    ours_s = time_ours_s("bench_heading", *(FOLDER / size for size in PEOPLE), repeats=2)
    for size in PEOPLE:
        yield from compare_size(size, people[size], nodes, ours_s)
    time_whole_analysis()
