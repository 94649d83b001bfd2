"""Timing shared by the benchmarks. Both sides are warmed up and give their best of several runs."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).parent.parent / "build"
OUTPUT = BUILD / "bench"
VESTIB = BUILD / "bin" / "vestib"


@dataclass(frozen=True)
class Comparison:
    case: str
    peer: str
    ours_s: float
    peer_s: float


def best_time_s(work: Callable[[], object], repeats: int = 3) -> float:
    times_s = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start)
    return min(times_s)


def time_ours_s(program: str, *arguments: object, repeats: int = 3) -> dict[str, float]:
    """The best wall time of each Google Benchmark in build/bin/PROGRAM, by name."""
    command = [str(BUILD / "bin" / program), "--benchmark_format=json", f"--benchmark_repetitions={repeats}"]
    output = subprocess.run([*command, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout
    seconds = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
    best: dict[str, float] = {}
    for run in json.loads(output)["benchmarks"]:
        if run["run_type"] == "iteration":
            name = run["run_name"].split("/")[0]
            best[name] = min(best.get(name, float("inf")), run["real_time"] * seconds[run["time_unit"]])
    return best


def run_vestib(*arguments: object) -> None:
    subprocess.run([str(VESTIB), *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
