"""`audit`, `find`, `sample` and `diff`: each returns its command's JSON, in the caller's own values."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _automaton
from ._engine import StrPath, command, flags, json_lines
from ._model import Model, as_model
from ._names import Names
from ._scratch import Scratch
from ._words import decode


def audit(
    model: Model | StrPath,
    properties: str | Iterable[str] | Mapping[str, str] = (),
    *,
    flows: Iterable[Any] = (),
) -> dict[str, Any]:
    """Check `properties`, a formula or several, perhaps by name, and look for shortcuts in normal `flows`."""
    model = as_model(model)
    with Scratch() as scratch:
        if isinstance(properties, Mapping):
            path = scratch.file("properties.json", "the properties")
            path.write_text(json.dumps({"properties": dict(properties)}), "ascii")
            asked = flags(properties=path)
        else:
            asked = flags(property=[properties] if isinstance(properties, str) else list(properties))
        asked += flags(flow=[json.dumps(model._encode(flow)) for flow in flows])
        found: dict[str, Any] = json.loads(model._command(scratch, ["audit", "--json", *asked]))
    for finding in found["properties"] + found["shortcuts"]:
        for key in finding.keys() & {"word", "inputs", "flow", "unknown"}:
            finding[key] = decode(finding[key], model._inputs)
        if finding.get("outputs"):
            finding["outputs"] = model._decode_answer(finding["outputs"])
    return found


def find(model: Model | StrPath, query: str = "", *, rejected: bool = False, label: Any = None) -> Any:
    """A shortest word at whose last step the formula holds, or for an acceptor one that the regex matches.

    It is `None` if there is none.
    """
    model = as_model(model)
    with Scratch() as scratch:
        printed = model._command(scratch, ["find", "--json", *_wanted(model, rejected, label)], query)
    return decode(json.loads(printed)["word"], model._inputs)


def sample(
    model: Model | StrPath,
    count: int | None = None,
    *,
    cover: bool = False,
    rejected: bool = False,
    label: Any = None,
    seed: int = 0,
) -> list[tuple[Any, Any]]:
    """Pairs of a word and the model's answer: `count` random ones, or a `cover` of every transition."""
    model = as_model(model)
    with Scratch() as scratch:
        start = ["sample", *flags(count=count, cover=cover, seed=seed), *_wanted(model, rejected, label)]
        lines = json_lines(model._command(scratch, start))
    return [(decode(line["word"], model._inputs), model._decode_answer(line["answer"])) for line in lines]


def diff(
    a: Model | StrPath,
    b: Model | StrPath,
    *,
    all: bool = False,
    confirm: tuple[StrPath, StrPath] | None = None,
) -> dict[str, Any]:
    """Compare two automata by behaviour. `confirm` is two pipeline files, whose systems are then asked."""
    a, b = as_model(a), as_model(b)
    inputs, outputs = a._inputs and a._inputs.copy(), a._outputs.copy()
    # The engine compares names, so a value must have the same one in both. The systems go by their own.
    if confirm is None:
        renamed = _automaton.renamed(
            b._document, _renaming(b._inputs, inputs), _renaming(b._outputs, outputs)
        )
        plugins, b = b._plugins, Model(json.dumps(renamed), inputs, outputs)
        b._plugins = plugins
    start = ["diff", *flags(json=True, all=all, plugin=list(dict.fromkeys(a._plugins + b._plugins)))]
    if confirm is not None:
        start += ["--confirm", *map(os.path.abspath, confirm)]
    with Scratch() as scratch:
        found: dict[str, Any] = json.loads(
            command(scratch, start, a._write(scratch, "a"), b._write(scratch, "b"))
        )
    for difference in found["differences"]:
        difference["word"] = decode(difference["word"], a._inputs)
        difference["a"], difference["b"] = (
            a._outputs.value(difference["a"]),
            b._outputs.value(difference["b"]),
        )
        if "words" in difference:
            difference["words"] = [decode(word, a._inputs) for word in difference["words"]]
    return found


def _renaming(old: Names | None, new: Names | None) -> Callable[[str], str]:
    return lambda name: new.name(old.value(name)) if old and new and old.has_value(name) else name


def _wanted(model: Model, rejected: bool, label: Any) -> list[str]:
    return flags(rejected=rejected, label=None if label is None else model._outputs.known_name(label))
