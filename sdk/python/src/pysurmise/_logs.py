"""`mine` and `departures`: models from logs, and logs against models."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _pipeline
from ._cells import is_list, is_missing
from ._engine import StrPath, flags
from ._errors import InvalidError
from ._frames import Options, Table, table_of
from ._model import Model, as_model
from ._names import Names, unboxed
from ._run import Job
from ._scratch import Scratch
from ._words import encode

Pairs = list[tuple[Any, Any]]


def mine(
    sessions: Any,
    *,
    log: Mapping[str, Any] | None = None,
    out: StrPath | None = None,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Learn an automaton from a log, and ask the system nothing.

    `sessions` is a path, a data frame with a row for each event, or pairs of a word and its answer: a list of
    outputs, a `bool` or a label. `log` has the keys of `[log]`, and `options` are any other keys of a `mine`
    pipeline.
    """
    with Scratch() as scratch:
        job, keys, inputs = Job(scratch, out, False, False, progress), dict(log or {}), Names()
        content = _read(sessions, keys)
        if isinstance(content, Table):
            if content.column("output_column"):
                job.inputs = inputs
                _name_events(content, inputs.name, job.outputs)
            content = content.write("sessions", scratch)
        elif isinstance(content, list):
            if all(isinstance(answer, list | tuple) for _, answer in content):
                job.inputs, kind = inputs, "mealy"
            else:
                kind = "sfa" if all(isinstance(answer, bool) for _, answer in content) else "labeller"

            def spelt(word: Any) -> Any:
                return list(map(inputs.name, word)) if job.inputs else encode(word, None, is_text=False)

            content = _write_pairs(content, kind, spelt, job.outputs, scratch)
        return job.run({"pipeline": "mine", "log": {**keys, "path": content}, **options}, "log")


def departures(
    model: Model | StrPath, sessions: Any, *, log: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Where the sessions of a log depart from the model. `sessions` and `log` are as for `mine`."""
    model, keys = as_model(model), dict(log or {})
    # The log's own outputs must not become the model's.
    inputs, outputs = model._inputs, model._outputs.copy()
    with Scratch() as scratch:
        content = _read(sessions, keys)
        if isinstance(content, Table):
            if inputs is not None:
                _name_events(content, inputs.known_name, outputs)
            content = content.write("sessions", scratch)
        elif isinstance(content, list):
            content = _write_pairs(content, model.kind, model._encode, outputs, scratch)
        reading = _pipeline.write({"pipeline": "mine", "log": {**keys, "path": content}}, "log", scratch)
        start = ["departures", *flags(json=True, pipeline=reading)]
        found: dict[str, Any] = json.loads(model._command(scratch, start, content))
        for departure in found["departures"]:
            departure["file"] = scratch.translate(departure["file"])
            for key, names in (("input", inputs), ("logged", outputs), ("expected", outputs)):
                if key in departure and names is not None:
                    departure[key] = names.value(departure[key])
        return found


def _read(sessions: Any, keys: Options) -> Path | Table | Pairs:
    if isinstance(sessions, str | os.PathLike):
        return Path(sessions).absolute()
    if isinstance(sessions, Mapping) and not any(map(is_list, sessions.values())):
        sessions = sessions.items()
    if (
        isinstance(sessions, Iterable)
        and not isinstance(sessions, Mapping)
        and not hasattr(sessions, "columns")
    ):
        sessions = list(sessions)
        if not sessions or not isinstance(sessions[0], Mapping) or {"word", "answer"} <= sessions[0].keys():
            return [_pair(number, session) for number, session in enumerate(sessions)]
    if (table := table_of(sessions, keys)) is None:
        raise InvalidError("sessions are a path, a data frame, or pairs of a word and its answer")
    return table


def _pair(number: int, session: Any) -> tuple[Any, Any]:
    match session:
        case {"word": word, "answer": answer} | [word, answer] if isinstance(word, Iterable):
            return word, unboxed(answer)
    raise InvalidError(
        f"session {number} is not a pair of a word and its answer\n"
        "help: `tuple(zip(*steps))` makes one of a list of steps, each an input and its output"
    )


def _name_events(table: Table, name_input: Callable[[Any], str], outputs: Names) -> None:
    for role, name in (("input_column", name_input), ("output_column", outputs.name)):
        if column := table.column(role):
            # One missing cell turns pandas' integers into floats.
            cells = (
                int(it) if isinstance(it, float) and it.is_integer() else it for it in table.columns[column]
            )
            table.columns[column] = [None if is_missing(it) else name(it) for it in cells]


def _write_pairs(
    pairs: Pairs, kind: str, spelt: Callable[[Any], Any], outputs: Names, scratch: Scratch
) -> Path:
    path = scratch.file("sessions.jsonl", "sessions", lambda line: f"session {line - 1}")
    with path.open("w", encoding="ascii") as file:
        for word, answer in pairs:
            if kind.endswith("mealy") and isinstance(answer, list | tuple):
                answer = list(map(outputs.name, answer))
            elif kind == "labeller" or not isinstance(answer, bool):
                answer = outputs.name(answer)
            file.write(json.dumps({"word": spelt(word), "answer": answer}) + "\n")
    return path
