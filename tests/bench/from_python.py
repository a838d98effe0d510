"""`pysurmise.learn` beside AALpy's L#, on the same `SUL` object and in the same process."""

from __future__ import annotations

import os
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from aalpy.automata import MealyMachine
from aalpy.learning_algs import run_Lsharp
from aalpy.oracles import RandomWpMethodEqOracle
from aalpy.SULs import AutomatonSUL
from aalpy.utils import bisimilar
from harness import Bench, table

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "sdk/python/src"))
import pysurmise

SEEDS = range(9000, 9005)
MODEL = "data/mealy/tcp/TCP_Linux_Server.dot"


class UntilRight(RandomWpMethodEqOracle):  # type: ignore[misc]
    """As with `known_states`, it tests until it finds a counterexample or the hypothesis has every state."""

    def __init__(self, sul: AutomatonSUL) -> None:
        super().__init__(sul.automaton.get_input_alphabet(), sul, num_tests=sys.maxsize)
        self.states = sul.automaton.size

    def find_cex(self, hypothesis: MealyMachine) -> object:
        return None if hypothesis.size >= self.states else super().find_cex(hypothesis)


def by_aalpy(separation: str, sul: AutomatonSUL, seed: int) -> MealyMachine:
    random.seed(seed)
    inputs = sul.automaton.get_input_alphabet()
    return run_Lsharp(inputs, sul, UntilRight(sul), "mealy", separation_rule=separation, print_level=0)


def by_surmise(is_told: bool, sul: AutomatonSUL, seed: int) -> MealyMachine:
    inputs, states = sul.automaton.get_input_alphabet(), sul.automaton.size if is_told else None
    return pysurmise.learn(sul, inputs, known_states=states, seed=seed, progress=False).to_aalpy()


def rows(target: MealyMachine) -> Iterator[Sequence[object]]:
    learners: dict[str, Callable[[AutomatonSUL, int], MealyMachine]] = {
        "`pysurmise.learn` with `known_states`": partial(by_surmise, True),
        "`pysurmise.learn`, which tests on": partial(by_surmise, False),
        "AALpy's L# by default": partial(by_aalpy, "ADS"),
        'AALpy\'s L# with `separation_rule="SepSeq"`': partial(by_aalpy, "SepSeq"),
    }
    sul = AutomatonSUL(target)
    results: dict[str, list[tuple[float, bool]]] = {name: [] for name in learners}
    # In turns, so that a busy spell slows them all.
    for seed in SEEDS:
        for name, learner in learners.items():
            started = time.perf_counter()
            learned = learner(sul, seed)
            results[name].append((time.perf_counter() - started, bisimilar(learned, target)))
    ours = median(seconds for seconds, _ in next(iter(results.values())))
    for name, runs in results.items():
        times, right = [seconds for seconds, _ in runs], sum(is_right for _, is_right in runs)
        spread = f"{min(times):.1f} to {max(times):.1f}"
        yield name, f"{right} of {len(runs)}", f"{median(times):.1f}", spread, f"{median(times) / ours:.1f}"


def run(bench: Bench) -> None:
    os.environ["SURMISE_BINARY"] = str(bench.surmise)
    table(
        f"From Python: TCP_Linux_Server as an AALpy `SUL` ({len(SEEDS)} seeds)",
        ("Learner", "Right", "Median seconds", "Range", "Ratio"),
        rows(pysurmise.load(bench.shared / MODEL).to_aalpy()),
    )
