"""Properties: what a black box's first violation costs, and how long an audit takes."""

from __future__ import annotations

import csv
import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import mean, median

from harness import Bench, Run, measure, table

SEEDS = range(11)

Row = Sequence[object]


def black_box(bench: Bench, model: Path, seed: int, **keys: object) -> Run:
    oracle, tester = {"kind": "model", "path": model}, {"kind": "explore"}
    return bench.run({"pipeline": "learn", "oracle": oracle, "equivalence": tester, "seed": seed, **keys})


@cache
def whole_cost(bench: Bench, model: Path) -> float:
    return mean(black_box(bench, model, seed).cost for seed in SEEDS)


def violation_rows(bench: Bench) -> Iterator[Row]:
    with (bench.shared / "data/properties/properties.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    shares = []
    for case in (case for case in cases if case["a_shortest_violation"] != "holds"):
        model = bench.shared / "data" / case["model"]
        keys = {"properties": {case["name"]: case["property"]}, "limits": {"violations": 1}}
        runs = [black_box(bench, model, seed, **keys) for seed in SEEDS]
        found = sum(not run.summary["properties"][0]["holds"] for run in runs)
        cost, whole = mean(run.cost for run in runs), whole_cost(bench, model)
        shares.append(cost / whole)
        yield model.stem, case["name"], found, round(cost), round(whole), f"{shares[-1]:.3f}"
    yield "**Mean**", "", "", "", "", f"**{mean(shares):.3f}**"


def audit_rows(bench: Bench) -> Iterator[Row]:
    (model,) = (bench.shared / "data/mealy").rglob("esm.dot")
    machine = json.loads(measure([bench.surmise, "export", model, "--to", "json"]).stdout)
    a, b = (f"input({json.dumps(name)})" for name in machine["inputs"][:2])
    for formula in (
        f"always(({a} and prev {b}) implies once {b} or not s_prev true)",
        f"always(once[0,8] {a} implies (once {a} or (not {b} since {a})))",
        f"always(not (once[20,20] {a} and false))",
    ):
        runs = [measure([bench.surmise, "audit", model, "--property", formula, "-q"]) for _ in range(3)]
        if runs[0].status not in (0, 2, 3):
            sys.exit(f"cannot audit {formula}")
        verdict = {0: "holds", 2: "refused", 3: "violated"}[runs[0].status]
        shown = formula.replace(a, "a").replace(b, "b")
        yield f"`{shown}`", verdict, f"{median(run.seconds for run in runs):.2f}"


def run(bench: Bench) -> None:
    table(
        f"Cost of the first violation, beside a whole default run's (mean of {len(SEEDS)} seeds)",
        ("Model", "Property", "Seeds that found it", "Cost", "Whole run", "Share"),
        violation_rows(bench),
    )
    table("`audit` on ESM, reading included", ("Property", "Verdict", "Seconds"), audit_rows(bench))
