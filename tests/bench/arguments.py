"""Machines with arguments beside L# with the right letters, and a labeller beside its acceptors."""

from __future__ import annotations

import json
import random
import tomllib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from harness import Bench, Run, table

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
STATES, THRESHOLDS, TOP = 10, 3, 1_000_000
# The last third played no part in choosing the defaults.
TUNING_SEEDS, HELD_OUT_SEEDS = range(40), range(40, 60)
FAMILIES = (("Anywhere", 4), ("Anywhere", 2), ("Round", 4), ("Shared", 4))

Row = Sequence[object]
Machine = list[list[dict[str, Any]]]


def thresholds(family: str, rng: random.Random, pool: list[int]) -> list[int]:
    if family == "Round":
        return rng.sample(
            sorted({digit * 10**power for digit in range(1, 10) for power in range(1, 6)}), THRESHOLDS
        )
    return rng.sample(pool if family == "Shared" else range(1, TOP), THRESHOLDS)


def random_machine(family: str, outputs: int, seed: int) -> Machine:
    """NEXT goes round the states, so that each can be reached. Neighbouring ranges may behave alike."""
    rng = random.Random(seed)
    pool = rng.sample(range(1, TOP), 5)
    states = []
    for state in range(STATES):
        row: list[dict[str, Any]] = [{"input": "NEXT", "output": "o0", "to": (state + 1) % STATES}]
        for low, past in pairwise([0, *sorted(thresholds(family, rng, pool)), TOP + 1]):
            step = {"output": f"o{rng.randrange(outputs)}", "to": rng.randrange(STATES)}
            row.append({"input": "PUT", "guard": [[low, past - 1]], **step})
        states.append(row)
    return states


def with_right_letters(states: Machine) -> tuple[list[str], Machine]:
    """One plain input for each range that some state tells apart."""
    lows = sorted({step["guard"][0][0] for row in states for step in row[1:]})

    def taken(row: list[dict[str, Any]], value: int) -> dict[str, Any]:
        step = next(step for step in row[1:] if value <= step["guard"][0][1])
        return {"input": str(value), "output": step["output"], "to": step["to"]}

    return ["NEXT", *map(str, lows)], [[row[0], *(taken(row, low) for low in lows)] for row in states]


def learn(bench: Bench, head: dict[str, Any], states: Machine, seed: int) -> tuple[Run, bool]:
    target = bench.scratch / "target.json"
    body = {"format": "surmise-model", "version": 1, "initial": 0, **head}
    target.write_text(
        json.dumps({**body, "states": [{"transitions": row} for row in states]}), encoding="utf-8"
    )
    oracle = {"kind": "model", "path": target}
    run = bench.run({"pipeline": "learn", "oracle": oracle, "equivalence": {"kind": "explore"}, "seed": seed})
    return run, bench.equivalent(run.model, target)


def learning_cost(run: Run) -> int:
    return int(run.summary["learning"]["queries"] + run.summary["learning"]["symbols"])


def machine_rows(bench: Bench, seeds: range) -> Iterator[Row]:
    arguments = {"PUT": {"value": {"domain": "int", "min": 0, "max": TOP}}}
    for family, outputs in FAMILIES:
        pairs, right = [], 0
        for seed in seeds:
            states = random_machine(family, outputs, seed)
            head = {"kind": "symbolic-mealy", "inputs": ["NEXT", "PUT"], "arguments": arguments}
            ours, is_right = learn(bench, head, states, seed)
            inputs, listed = with_right_letters(states)
            pairs.append((ours, learn(bench, {"kind": "mealy", "inputs": inputs}, listed, seed)[0]))
            right += is_right
        costs = [int(median(pair[side].cost for pair in pairs)) for side in (0, 1)]
        learning = [int(median(learning_cost(pair[side]) for pair in pairs)) for side in (0, 1)]
        ratios = [f"{ours / theirs:.1f}" for ours, theirs in (costs, learning)]
        yield family, outputs, f"{right} of {len(seeds)}", *costs, ratios[0], *learning, ratios[1]


def lexer_rows(bench: Bench) -> Iterator[Row]:
    example = tomllib.loads((EXAMPLES / "lexer.toml").read_text(encoding="utf-8"))
    tokens = json.loads((EXAMPLES / "lexer/tokens.json").read_text(encoding="utf-8"))
    base = {"pipeline": "learn", "algebra": example["algebra"]}

    def cost(oracle: dict[str, Any], examples: dict[str, Any], seed: int) -> tuple[int, bool]:
        exact = bench.run({**base, "oracle": oracle}, "exact")
        tested = {"equivalence": {"kind": "explore"}, "examples": examples, "seed": seed}
        run = bench.run({**base, "oracle": oracle, **tested})
        return run.summary["queries"], bench.equivalent(run.model, exact.model)

    for seed in range(3):
        ours, is_right = cost({"kind": "regex", "patterns": tokens}, example["examples"], seed)
        kinds = zip(tokens.values(), example["examples"]["words"], strict=True)
        apart = [cost({"kind": "regex", "pattern": it}, {"accept": [word]}, seed) for it, word in kinds]
        theirs, right = (sum(column) for column in zip(*apart, strict=True))
        yield (
            seed,
            ours,
            "yes" if is_right else "no",
            theirs,
            f"{right} of {len(apart)}",
            f"{ours / theirs:.2f}",
        )


def run(bench: Bench) -> None:
    header = ("Thresholds", "Outputs", "Right", "Cost", "L#'s", "Ratio", "Learning alone", "L#'s", "Ratio")
    for title, seeds in (("two thirds of the seeds", TUNING_SEEDS), ("the third set aside", HELD_OUT_SEEDS)):
        table(f"Ten states with three thresholds each: {title} (medians)", header, machine_rows(bench, seeds))
    table(
        "The example lexer as a labeller, and as ten acceptors",
        ("Seed", "Queries", "Right", "Acceptors' queries", "Right", "Ratio"),
        lexer_rows(bench),
    )
