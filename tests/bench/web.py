"""The `http` oracle beside a Python adapter on `http.client`, on the example shop."""

from __future__ import annotations

import sys
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from harness import Bench, table

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ADAPTER = Path(__file__).with_name("web_adapter.py")
REPEATS = 3


def rows(bench: Bench) -> Iterator[Sequence[object]]:
    direct = tomllib.loads((EXAMPLES / "web-api.toml").read_text(encoding="utf-8"))["oracle"]
    direct["server"] = {"command": [sys.executable, EXAMPLES / "web-api/shop.py", "{port}"]}
    adapted = {
        "kind": "process",
        "command": [sys.executable, ADAPTER, "{port}"],
        "inputs": list(direct["inputs"]),
        "server": direct["server"],
    }
    for workers in (1, 4):
        seconds, runs = [], []
        for name, oracle in (("direct", direct), ("adapted", adapted)):
            pipeline = {"pipeline": "learn", "workers": workers, "oracle": oracle}
            runs += [bench.run(pipeline, name) for _ in range(REPEATS)]
            seconds.append(median(run.measured.seconds for run in runs[-REPEATS:]))
        if not bench.equivalent(runs[0].model, runs[-1].model):
            sys.exit("the two oracles gave different models")
        ours, theirs = seconds
        steps = (run.summary["symbols"] for run in (runs[0], runs[-1]))
        yield workers, *steps, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}×"


def run(bench: Bench) -> None:
    table(
        f"The example shop through `http`, and through a Python adapter (median of {REPEATS})",
        ("Workers", "Steps", "Adapter's steps", "Seconds", "Adapter's seconds", "Speed-up"),
        rows(bench),
    )
