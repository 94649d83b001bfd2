"""Runs each bench_NAME.py's `compare()`, prints the ratios and writes build/bench/NAME.json."""

import dataclasses
import importlib
import json
import sys
from pathlib import Path

from bench.harness import OUTPUT


def main(wanted: list[str]) -> None:
    names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(wanted) - set(names):
        sys.exit(f"There is no benchmark {', '.join(unknown)}; choose from {', '.join(names)}.")
    OUTPUT.mkdir(parents=True, exist_ok=True)
    for name in wanted or names:
        print(f"{name}:", flush=True)
        rows = []
        for row in importlib.import_module(f"bench.bench_{name}").compare():
            times = f"ours {row.ours_s:.3g} s, {row.peer} {row.peer_s:.3g} s"
            print(f"{row.peer_s / row.ours_s:8.2f}x  {row.case}: {times}", flush=True)
            rows.append(dataclasses.asdict(row))
        (OUTPUT / f"{name}.json").write_text(json.dumps(rows, indent=2) + "\n")


main(sys.argv[1:])
