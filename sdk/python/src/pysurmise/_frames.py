"""Data frames and their like, as tables."""

from __future__ import annotations

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._cells import cell, holds_times, is_list, listed, write_csv
from ._errors import InvalidError
from ._scratch import Scratch

Options = dict[str, Any]

# As the engine finds them, in order of preference.
_USUAL_NAMES = {
    "trace_column": ("trace", "trace_id", "run", "id"),
    "time_column": ("time", "timestamp", "(?-i:t)", "date_?time", r"time(_[a-z]{1,3}| ?[(\[].*)", "date"),
    "label_column": ("label", "class"),
    "input_column": ("input", "request", "command", "action", "event", "activity"),
    "output_column": ("output", "response", "reply", "answer", "result", "status"),
}


def is_frame(value: object) -> bool:
    """Whether it is pandas' or Polars'."""
    return hasattr(value, "columns") and hasattr(value, "dtypes")


@dataclass
class Table:
    """Named columns of one length."""

    columns: dict[str, list[Any]]
    options: Options
    """The caller's keys of `[data]` or `[log]`, and those that it takes to read the table."""
    index: list[Any] | None = field(default=None)
    """What pandas calls the rows."""

    def __post_init__(self) -> None:
        if len(lengths := set(map(len, self.columns.values()))) > 1:
            raise InvalidError(f"the columns differ in length: from {min(lengths)} to {max(lengths)} rows")

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def column(self, role: str) -> str | None:
        """The name of the column that has this role."""
        given, ignored = self.options.get(role), self.options.get("ignore") or ()
        for pattern in [re.escape(str(given))] if given else _USUAL_NAMES[role]:
            for name in sorted(self.columns, key=lambda name: name != given):
                if name not in ignored and re.fullmatch(pattern, name, re.IGNORECASE):
                    return name
        return None

    def traces(self) -> list[Any]:
        """Each row's."""
        column = self.column("trace_column")
        return self.columns[column] if column else [0] * len(self)

    def time_order(self) -> list[int] | None:
        """The rows as the engine goes through them, if their times can be compared here."""
        traces, column = self.traces(), self.column("time_column")
        rank = {trace: at for at, trace in enumerate(dict.fromkeys(traces))}
        try:
            times = list(map(_moment, self.columns[column])) if column else [0] * len(self)
            return sorted(range(len(self)), key=lambda row: (rank[traces[row]], times[row]))
        except (TypeError, ValueError):
            return None

    def write(self, origin: str, scratch: Scratch) -> Path:
        path = scratch.file(f"{origin}.csv", origin, lambda line: origin + f", row {line - 2}" * (line > 1))
        rows = zip(*(map(cell, column) for column in self.columns.values()), strict=True)
        write_csv(path, list(self.columns), rows)
        return path


def table_of(samples: Any, options: Options) -> Table | None:
    """A frame, a dict of columns or a list of rows; or a list or dict of such traces. Otherwise `None`."""
    if _is_series(samples):
        samples = samples.to_frame("x0" if samples.name in (None, "") else samples.name)
    if is_frame(samples):
        table = _of_frame(samples, options)
    elif isinstance(samples, Mapping) and samples and all(map(is_frame, samples.values())):
        return _joined(samples, options)
    elif isinstance(samples, Mapping) and all(map(is_list, samples.values())):
        table = Table({str(name): list(listed(column)) for name, column in samples.items()}, options)
    elif not isinstance(samples, list | tuple) or not samples:
        return None
    elif all(isinstance(row, Mapping) and not any(map(is_list, row.values())) for row in samples):
        names = dict.fromkeys(name for row in samples for name in row)
        table = Table({str(name): [row.get(name) for row in samples] for name in names}, options)
    elif all(is_frame(part) or isinstance(part, Mapping) or _is_timed(part) for part in samples):
        return _joined(dict(enumerate(samples)), options)
    else:
        return None
    timed = [name for name, column in table.columns.items() if holds_times(column)]
    if len(timed) == 1 and not options.get("time_column") and timed[0] not in (options.get("ignore") or ()):
        # A column of numbers named `time` is the engine's to find. One named `t` may be a temperature.
        if table.column("time_column") in (None, "t"):
            options["time_column"] = timed[0]
    return table


def _is_series(value: Any) -> bool:
    """One that holds arrays is an array."""
    return hasattr(value, "to_frame") and not is_list(next(iter(value), None))


def _is_timed(value: Any) -> bool:
    return (
        _is_series(value)
        and hasattr(value, "index")
        and (value.index.dtype.kind == "f" or holds_times(value.index))
    )


def _of_frame(frame: Any, options: Options) -> Table:
    """An index is a column too, if it has a name or holds times. One of two levels is of traces and times."""
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise InvalidError("two columns have the same name")
    table = Table({str(name): listed(frame[name]) for name in frame.columns}, options)
    if not hasattr(frame, "index"):
        return table
    table.index, depth = frame.index.to_list(), frame.index.nlevels
    for at, level in enumerate(map(frame.index.get_level_values, range(depth))):
        name, values = None if level.name is None else str(level.name), listed(level)
        is_last_number = at == depth - 1 and level.dtype.kind in ("fiu" if depth == 2 else "f")
        if holds_times(values) or (is_last_number and not table.column("time_column")):
            # Durations are written in seconds, whatever unit their name has.
            name = (
                "time"
                if name is None or (level.dtype.kind == "m" and not options.get("time_column"))
                else name
            )
            role = "time_column"
        elif depth == 2 and not table.column("trace_column"):
            name, role = name or "trace", "trace_column"
        elif name is None:
            continue
        else:
            role = None
        if role is None or (options.get(role) or name) == name:
            table.columns.setdefault(name, values)
            options.update({role: name} if role else {})
    return table


def _joined(traces: Mapping[Any, Any], options: Options) -> Table:
    columns: dict[str, list[Any]] = {}
    for key, trace in traces.items():
        part = table_of(trace, options if not columns else dict(options))
        if part is None or len(set(part.columns.pop("trace", ()))) > 1:
            raise InvalidError(f"the table {key!r} must be just one trace")
        part.columns["trace"] = [key] * len(part)
        if columns and columns.keys() != part.columns.keys():
            raise InvalidError(f"trace {key!r} has the columns {[*part.columns]}, and the first {[*columns]}")
        for name, column in part.columns.items():
            columns.setdefault(name, []).extend(column)
    options["trace_column"] = "trace"
    return Table(columns, options)


def _moment(time: Any) -> Any:
    return datetime.datetime.fromisoformat(time) if isinstance(time, str) else time
