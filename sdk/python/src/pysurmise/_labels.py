"""Which label goes with which sample. What could be read in two ways is refused."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import repeat
from typing import Any

from ._cells import is_missing, listed
from ._errors import InvalidError
from ._frames import Table
from ._names import Names, spell, unboxed


def label_names() -> Names:
    """One missing label turns pandas' integers into floats, so labels that are equal are the same."""
    return Names(_spell, tells_types_apart=False)


def put_in(table: Table, labels: Any, names: Names) -> None:
    """`labels` is `None` if the table has them."""
    if labels is not None:
        table.columns[table.options.setdefault("label_column", "label")] = _of_rows(table, labels)
    if column := table.column("label_column"):
        table.columns[column] = [_name(label, names) for label in table.columns[column]]


def of_array(traces: int, labels: Any, names: Names) -> Callable[[int, int], Iterable[str]]:
    if isinstance(labels, str | Mapping):
        raise InvalidError("an array's `labels` are a list, with one for each trace")
    labels = _flat(labels)
    if len(labels) != traces:
        raise InvalidError(f"there are {len(labels)} labels for {traces} traces")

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


def _of_rows(table: Table, labels: Any) -> list[Any]:
    traces = table.traces()
    order = list(dict.fromkeys(traces))
    if isinstance(labels, Mapping):
        return _look_up(labels, traces)
    values = _flat(labels)
    if hasattr(labels, "keys") and (keys := list(labels.index)) != table.index:
        by_key, is_plain = dict(zip(keys, values, strict=True)), keys == list(range(len(keys)))
        is_unique, column = len(by_key) == len(keys), table.column("trace_column")
        if is_unique and column and (labels.index.name == column or by_key.keys() == set(order)):
            return _look_up(by_key, traces)
        has_each_row = is_unique and table.index is not None and by_key.keys() >= set(table.index)
        # A Series that was made for a sorted frame looks just like one that was made before the sorting.
        if has_each_row and not (is_plain and len(keys) == len(table)):
            return [by_key[row] for row in table.index or ()]
        if table.index is not None and (has_each_row or not is_plain):
            raise InvalidError(
                "the index of `labels` is neither the frame's, in its order, nor its traces\n"
                "help: pass `labels.loc[samples.index]`, a dict by trace, or `labels.to_numpy()`"
            )
    if len(values) == len(order):
        return _look_up(dict(zip(order, values, strict=True)), traces)
    if len(values) != len(table):
        raise InvalidError(
            f"there are {len(values)} labels, for {len(order)} traces of {len(table)} rows in all\n"
            "help: if a column says which trace a row is of, name it: `data={'trace_column': …}`"
        )
    if len(order) == 1 and not table.options.get("window") and all(map(str.isdigit, table.columns)):
        raise InvalidError("the table's rows seem to be traces\nhelp: pass `samples.to_numpy()`")
    return values


def _look_up(by_trace: Mapping[Any, Any], traces: list[Any]) -> list[Any]:
    for trace in dict.fromkeys(traces):
        if trace not in by_trace:
            raise InvalidError(f"`labels` lacks the trace {trace!r}")
    return [by_trace[trace] for trace in traces]


def _flat(labels: Any) -> list[Any]:
    """A column of shape (n, 1) is a list too."""
    if getattr(labels, "shape", ())[1:] == (1,):
        labels = labels.squeeze(axis=1)
    return list(listed(labels))


def _name(label: Any, names: Names) -> str:
    return "" if is_missing(unboxed(label)) else names.name(label)


def _spell(label: object) -> str:
    """A name that the engine reads back unchanged: it trims and composes labels, and makes `1.0` into `1`."""
    text = str(label).lower() if isinstance(label, bool) else spell(label)
    text = unicodedata.normalize("NFC", " ".join(text.split())) or repr(label)
    with suppress(ValueError):
        if ("." in text or "+" in text) and float(text).is_integer():
            return str(int(float(text)))
    return text
