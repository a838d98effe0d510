"""Logs of random walks through a Mealy machine, and what AALpy makes of a log."""

from __future__ import annotations

import json
import random
import sys
import time
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LONGEST = 20


@dataclass(frozen=True)
class Trace:
    """`answer` is a list of outputs, or a verdict."""

    word: list[str]
    answer: Any


def walks(model: dict[str, Any], count: int, rng: random.Random) -> list[Trace]:
    """Each ends in a sink or at its longest. An input weighs m^-1.5, where m share its target and output."""
    rows = [state["transitions"] for state in model["states"]]
    alike = [Counter((step["to"], step["output"]) for step in row) for row in rows]
    weights = [[alike[at][step["to"], step["output"]] ** -1.5 for step in row] for at, row in enumerate(rows)]
    sinks = {at for at, row in enumerate(rows) if all(step["to"] == at for step in row)}
    traces = []
    for _ in range(count):
        state, trace = model["initial"], Trace([], [])
        while len(trace.word) < LONGEST and state not in sinks:
            (step,) = rng.choices(rows[state], weights[state])
            trace.word.append(step["input"])
            trace.answer.append(step["output"])
            state = step["to"]
        traces.append(trace)
    return traces


def corrupted(traces: list[Trace], share: float, rng: random.Random) -> list[Trace]:
    """Each output is replaced, with this probability, by another of the log's."""
    outputs = sorted({output for trace in traces for output in trace.answer})

    def garble(output: str) -> str:
        return rng.choice([it for it in outputs if it != output]) if rng.random() < share else output

    return [Trace(trace.word, [garble(output) for output in trace.answer]) for trace in traces]


def write(path: Path, traces: list[Trace]) -> Path:
    path.write_text("".join(json.dumps(vars(trace)) + "\n" for trace in traces), encoding="utf-8")
    return path


def read(path: Path) -> list[Trace]:
    return [Trace(**json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]


def aalpy(algorithm: str, log: list[Trace], fresh: list[Trace]) -> tuple[int, float]:
    """Its mistakes on fresh traces, and its CPU time. An acceptor rejects where it has no transition."""
    from aalpy.learning_algs import run_EDSM, run_RPNI

    warnings.simplefilter("ignore")
    is_mealy = isinstance(log[0].answer, list)
    if is_mealy:
        steps = ((trace, at) for trace in log for at in range(len(trace.word)))
        data = list({tuple(trace.word[: at + 1]): trace.answer[at] for trace, at in steps}.items())
    else:
        data = [(tuple(trace.word), trace.answer) for trace in log]
    started = time.process_time()
    model = {"edsm": run_EDSM, "rpni": run_RPNI}[algorithm](
        data, "mealy" if is_mealy else "dfa", print_info=False
    )
    seconds = time.process_time() - started

    def answer(word: list[str]) -> object:
        state, outputs = model.initial_state, []
        for letter in word:
            if letter not in state.transitions:
                return False
            outputs.append(state.output_fun[letter] if is_mealy else None)
            state = state.transitions[letter]
        return outputs if is_mealy else bool(state.is_accepting)

    return sum(answer(trace.word) != trace.answer for trace in fresh), seconds


if __name__ == "__main__":
    print(json.dumps(aalpy(sys.argv[1], read(Path(sys.argv[2])), read(Path(sys.argv[3])))))
