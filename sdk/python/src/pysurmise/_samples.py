"""Recordings of any form, with their labels, as a data file and the options that read it."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import repeat
from typing import Any

from ._engine import StrPath, json_lines
from ._errors import InvalidError
from ._names import Names, spell, unboxed
from ._scratch import Scratch
from ._tables import Array, Table, is_missing

Options = dict[str, Any]


def label_names() -> Names:
    return Names(_spell_label)


def write(
    samples: Any,
    origin: str,
    options: Options,
    scratch: Scratch,
    labels: Any = None,
    names: Names | None = None,
    trained: Options | None = None,
) -> StrPath:
    """Add to `options`, which are keys of `[data]`, what the file needs.

    Labels are written only with `names`. An array has the signals and the step of a `trained` model.
    """
    if isinstance(samples, str | os.PathLike):
        _name_label_column(labels, options, must=True)
        return samples
    table = Table.of(samples)
    if table is None:
        known = {"step": 1, **(trained or {}), **{key: it for key, it in options.items() if it is not None}}
        array = Array(samples, known.get("signals"), known["step"])
        options["signals"] = array.signals
        of_trace = None if labels is None or names is None else _array_labels(array, labels, names)
        return array.write(origin, scratch, of_trace)
    if names is not None:
        _label(table, labels, options, names)
    for key, value in table.options.items():
        options.setdefault(key, value)
    return table.write(origin, scratch)


def verdicts(printed: str) -> list[dict[str, Any]]:
    """The lines of `eval` or `monitor`. JSON has no infinite number, so the engine writes one as a string."""
    lines = json_lines(printed)
    for line in lines:
        for key in ("robustness", "value", "against"):
            if line.get(key) in ("inf", "-inf"):
                line[key] = float(line[key])
    return lines


def _name_label_column(labels: Any, options: Options, must: bool) -> bool:
    if isinstance(labels, str):
        options["label_column"] = labels
    elif labels is not None and must:
        raise InvalidError("a file has its own labels\nhelp: leave `labels` out, or name their column")
    return labels is None or isinstance(labels, str)


def _label(table: Table, labels: Any, options: Options, names: Names) -> None:
    is_in_table = _name_label_column(labels, options, must=False)
    column = table.column("label_column", options)
    if not is_in_table:
        column = column or options.get("label_column") or "label"
        table.columns[column] = _row_labels(table, labels, options)
    if column is not None:
        table.columns[column] = [_name(label, names) for label in table.columns[column]]


def _row_labels(table: Table, labels: Any, options: Options) -> list[Any]:
    column = table.column("trace_column", options)
    traces = table.columns[column] if column else [0] * len(table)
    order = list(dict.fromkeys(traces))
    # A Series may be in any order, as after `groupby`, which sorts.
    is_keyed = hasattr(labels, "keys") and len(labels) != len(table) and set(order) <= set(labels.keys())
    if isinstance(labels, Mapping) or (is_keyed and "trace_column" not in table.options):
        if lacking := [trace for trace in order if trace not in labels]:
            raise InvalidError(f"`labels` lacks the trace {lacking[0]!r}")
        by_trace = {trace: labels[trace] for trace in order}
    elif len(labels := list(unboxed(labels))) == len(order):
        by_trace = dict(zip(order, labels, strict=True))
    elif len(labels) != len(table):
        raise InvalidError(
            f"there are {len(labels)} labels, for {len(order)} traces of {len(table)} rows in all"
        )
    elif not column and not options.get("window") and all(map(str.isdigit, table.columns)):
        raise InvalidError("the table's rows seem to be traces\nhelp: pass `samples.to_numpy()`")
    else:
        return list(labels)
    return [by_trace[trace] for trace in traces]


def _array_labels(array: Array, labels: Any, names: Names) -> Callable[[int, int], Iterable[str]]:
    if isinstance(labels, str | Mapping):
        raise InvalidError("an array's `labels` are a list, with one for each trace")
    labels = list(unboxed(labels))
    if len(labels) != len(array):
        raise InvalidError(f"there are {len(labels)} labels for {len(array)} traces")

    def of_trace(number: int, length: int) -> Iterable[str]:
        label = unboxed(labels[number])
        if not isinstance(label, list):
            return repeat(_name(label, names))
        if len(label) != length:
            raise InvalidError(
                f"trace {number} has {length} samples, and a list of {len(label)} labels\n"
                "help: give a label for each trace, or for each of its samples"
            )
        return [_name(it, names) for it in label]

    return of_trace


def _name(label: Any, names: Names) -> str:
    return "" if is_missing(label) else names.name(label)


def _spell_label(label: object) -> str:
    """A name that the engine reads back unchanged: it trims and composes labels, and makes `1.0` into `1`."""
    text = str(label).lower() if isinstance(label, bool) else spell(label)
    text = unicodedata.normalize("NFC", " ".join(text.split())) or repr(label)
    with suppress(ValueError):
        if ("." in text or "+" in text) and float(text).is_integer():
            return str(int(float(text)))
    return text
