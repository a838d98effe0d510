"""Recordings of any form, as a data file and the options that read it; and the engine's verdicts on them."""

from __future__ import annotations

import os
from typing import Any

from . import _labels
from ._arrays import Array
from ._engine import StrPath, json_lines
from ._errors import InvalidError, warn
from ._frames import Options, Table, table_of
from ._names import Names
from ._scratch import Scratch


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
    is_file = isinstance(samples, str | os.PathLike)
    table = samples if isinstance(samples, Table) else None if is_file else table_of(samples, options)
    if isinstance(labels, str) and (is_file or table is not None):
        options["label_column"], labels = labels, None
    if is_file:
        if os.fspath(samples).lower().endswith(".parquet"):
            raise InvalidError("the engine reads no Parquet\nhelp: pass `pandas.read_parquet(path)`")
        if labels is not None:
            raise InvalidError("a file has its own labels\nhelp: leave `labels` out, or name their column")
        return str(os.fspath(samples))
    if table is None:
        known = {"step": 1, **(trained or {}), **{key: it for key, it in options.items() if it is not None}}
        array = Array(samples, known.get("signals"), known["step"])
        options["signals"] = array.signals
        of_trace = None if labels is None or names is None else _labels.of_array(len(array), labels, names)
        return array.write(origin, scratch, of_trace)
    if names is not None:
        _labels.put_in(table, labels, names)
    return table.write(origin, scratch)


def verdicts(printed: str) -> list[dict[str, Any]]:
    """The lines of `eval` or `monitor`. JSON has no infinite number, so the engine writes one as a string."""
    lines = json_lines(printed)
    for line in lines:
        for key in ("robustness", "value", "against"):
            if line.get(key) in ("inf", "-inf"):
                line[key] = float(line[key])
    return lines


def in_order_of_rows(lines: list[dict[str, Any]], table: Table) -> list[dict[str, Any]]:
    """An envelope's lines come by trace and time, and the caller will set them beside the table's rows."""
    order = table.time_order()
    if len(lines) != len(table):
        warn(f"there are {len(lines)} results for {len(table)} rows, in order of trace and time")
    elif order is None:
        warn(
            "the results are in order of trace and time; for the order of the rows, use `pandas.to_datetime`"
        )
    else:
        return [line for _, line in sorted(zip(order, lines, strict=True), key=lambda pair: pair[0])]
    return lines
