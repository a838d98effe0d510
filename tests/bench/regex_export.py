"""`export --to regex`: the length of each exported pattern, beside that of the one a person wrote."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from harness import Bench, measure, table
from symbolic import Row, prove, read, regex

MOST_STATES = 60
HEADER = ("Pattern", "States", "Original", "Exported", "Ratio", "CPU seconds")

Case = dict[str, str]


def rows(bench: Bench, cases: Sequence[Case]) -> Iterator[Row]:
    """An export must be proved equal to its original. A refusal leaves its set without a mean."""
    ratios = []
    for case in cases:
        original = bench.run({"pipeline": "learn", "oracle": regex(case["pattern"])}, "original")
        export = measure([bench.surmise, "export", original.model, "--to", "regex"])
        start = case["id"], original.summary["states"], len(case["pattern"])
        if export.status != 0:
            yield *start, "refused", "", f"{export.cpu_seconds:.2f}"
            continue
        pattern = export.stdout.removesuffix("\n")
        if not bench.equivalent(original.model, prove(bench, regex(pattern)).model):
            sys.exit(f"{case['id']} was exported as {pattern}, which differs from it")
        ratios.append(len(pattern) / len(case["pattern"]))
        yield *start, len(pattern), f"{ratios[-1]:.2f}", f"{export.cpu_seconds:.2f}"
    if len(ratios) == len(cases):
        yield f"**Geometric mean of {len(ratios)}**", "", "", "", f"**{geometric_mean(ratios):.2f}**", ""


def run(bench: Bench) -> None:
    patterns = read(bench, "regex/patterns")
    cases = [case for case in patterns if int(case["states"]) <= MOST_STATES]
    cases += read(bench, "systems/hard-validators")
    sets = {
        "two thirds of the patterns": [case for at, case in enumerate(cases) if at % 3 != 2],
        "every third pattern, set aside": cases[2::3],
        f"patterns of over {MOST_STATES} states": [c for c in patterns if int(c["states"]) > MOST_STATES],
    }
    for name, members in sets.items():
        table(f"Exported regexes, in characters: {name}", HEADER, rows(bench, members))
