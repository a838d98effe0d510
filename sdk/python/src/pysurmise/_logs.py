"""`mine` and `departures`: models from logs, and logs against models."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ._engine import StrPath, command, flags
from ._errors import InvalidError
from ._model import Model, as_model
from ._names import Names, unboxed
from ._run import Job
from ._scratch import Scratch
from ._tables import Table
from ._words import encode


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
        job, keys = Job(scratch, out, False, False, progress), dict(log or {})

        def spelt(word: Any, has_steps: bool) -> Any:
            if not has_steps:
                return encode(word, None, is_text=False)
            job.inputs = job.inputs or Names()
            return list(map(job.inputs.name, word))

        keys["path"] = _write(sessions, spelt, job.outputs.name, keys, scratch)
        return job.run({"pipeline": "mine", "log": keys, **options}, "log")


def departures(model: Model | StrPath, sessions: Any, **options: Any) -> dict[str, Any]:
    """Where the sessions of a log, in any form that `mine` takes, depart from the model."""
    model = as_model(model)
    with Scratch() as scratch:
        # The log's own outputs must not become the model's.
        inputs, outputs = model._inputs, model._outputs.copy()
        path = _write(sessions, lambda word, _: model._encode(word), outputs.name, {}, scratch)
        start = ["departures", *flags(json=True, plugin=model._plugins, **options)]
        found: dict[str, Any] = json.loads(command(scratch, start, model._write(scratch), path))
        for departure in found["departures"]:
            departure["file"] = scratch.translate(departure["file"])
            for key, names in (("input", inputs), ("logged", outputs), ("expected", outputs)):
                if key in departure and names is not None:
                    departure[key] = names.value(departure[key])
        return found


def _write(
    sessions: Any,
    spelt: Callable[[Any, bool], Any],
    named: Callable[[Any], str],
    keys: dict[str, Any],
    scratch: Scratch,
) -> Path:
    """`spelt` encodes a word, given whether each step has an output. `named` encodes an output or label."""
    if isinstance(sessions, str | os.PathLike):
        return Path(sessions)
    if isinstance(sessions, Iterable) and not hasattr(sessions, "__len__"):
        sessions = list(sessions)
    has_words = isinstance(sessions, list | tuple) and all(_pair(it) for it in sessions[:1])
    if not has_words:
        if (table := Table.of(sessions)) is None:
            raise InvalidError("sessions are a path, a data frame, or pairs of a word and its answer")
        keys.update(table.options | keys)
        return table.write("sessions", scratch)
    path = scratch.file("sessions.jsonl", "sessions", lambda line: f"session {line - 1}")
    with path.open("w", encoding="ascii") as file:
        for number, session in enumerate(sessions):
            if (pair := _pair(session)) is None:
                raise InvalidError(f"session {number} is not a pair of a word and its answer")
            answer = unboxed(pair[1])
            word = spelt(pair[0], isinstance(answer, list | tuple))
            if isinstance(answer, list | tuple):
                answer = list(map(named, answer))
            elif not isinstance(answer, bool):
                answer = named(answer)
            file.write(json.dumps({"word": word, "answer": answer}) + "\n")
    return path


def _pair(session: Any) -> tuple[Any, Any] | None:
    if isinstance(session, Mapping):
        return (session["word"], session["answer"]) if {"word", "answer"} <= session.keys() else None
    is_pair = isinstance(session, list | tuple) and len(session) == 2 and isinstance(session[0], Iterable)
    return (session[0], session[1]) if is_pair else None
