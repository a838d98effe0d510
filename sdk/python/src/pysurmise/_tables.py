"""Arrays and data frames, as the CSV files that the engine reads."""

from __future__ import annotations

import csv
import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, repeat
from pathlib import Path
from typing import Any

from ._errors import InvalidError, warn
from ._names import unboxed
from ._scratch import Scratch

# As the engine finds them.
USUAL_NAMES = {
    "trace_column": ("trace", "trace_id", "run", "id"),
    "time_column": ("time", "timestamp", "t"),
    "label_column": ("label", "class"),
}


def is_frame(value: object) -> bool:
    """Whether it is pandas' or Polars'."""
    return hasattr(value, "columns") and hasattr(value, "dtypes")


def is_missing(value: object) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or value != value


@dataclass
class Table:
    """Named columns of one length. `options` are the keys of `[data]` that it takes to read them."""

    columns: dict[str, list[Any]]
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(lengths := set(map(len, self.columns.values()))) > 1:
            raise InvalidError(f"the columns differ in length: from {min(lengths)} to {max(lengths)} rows")

    @classmethod
    def of(cls, samples: Any) -> Table | None:
        """A frame, a dict of columns, or a list of either or of rows. `None` if it is none of these."""
        if hasattr(samples, "to_frame"):
            samples = samples.to_frame("x0" if samples.name in (None, "") else samples.name)
        if is_frame(samples):
            return cls.of_frame(samples)
        if isinstance(samples, Mapping):
            return cls({str(name): list(unboxed(column)) for name, column in samples.items()})
        if not isinstance(samples, list | tuple) or not samples:
            return None
        if all(isinstance(row, Mapping) and not any(map(_is_list, row.values())) for row in samples):
            names = dict.fromkeys(name for row in samples for name in row)
            return cls({str(name): [row.get(name) for row in samples] for name in names})
        if all(is_frame(part) or isinstance(part, Mapping) for part in samples):
            return cls._joined([table for table in map(cls.of, samples) if table is not None])
        return None

    @classmethod
    def of_frame(cls, frame: Any) -> Table:
        """An index is a column too, if it has a name or holds times."""
        columns = {str(name): frame[name] for name in frame.columns}
        if len(columns) < len(frame.columns):
            raise InvalidError("two columns have the same name")
        table, index = (
            cls({name: column.to_list() for name, column in columns.items()}),
            getattr(frame, "index", None),
        )
        for level in [] if index is None else map(index.get_level_values, range(index.nlevels)):
            name = None if level.name is None else str(level.name)
            if level.dtype.kind in "Mmf" and not table.column("time_column", table.options):
                name = table.options["time_column"] = name or "time"
            if name is not None:
                table.columns.setdefault(name, level.to_list())
            elif frame.index.nlevels > 1:
                raise InvalidError("a level of the index has no name\nhelp: use `rename_axis`, as in `trace`")
        return table

    @classmethod
    def _joined(cls, parts: Sequence[Table]) -> Table:
        """Each part is a trace."""
        names = parts[0].columns.keys()
        if "trace" in names:
            raise InvalidError("each table of a list is one trace, so it needs no column `trace`")
        for number, part in enumerate(parts):
            if part.columns.keys() != names:
                raise InvalidError(
                    f"trace {number} has the columns {[*part.columns]}, and trace 0 {[*names]}"
                )
        columns = {name: [cell for part in parts for cell in part.columns[name]] for name in names}
        traces = [number for number, part in enumerate(parts) for _ in range(len(part))]
        return cls({"trace": traces, **columns}, {**parts[0].options, "trace_column": "trace"})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def column(self, role: str, options: Mapping[str, Any]) -> str | None:
        """The name of the column that has this role."""
        given, ignored = options.get(role) or self.options.get(role), options.get("ignore") or ()
        for wanted in [str(given)] if given else USUAL_NAMES[role]:
            for name in self.columns:
                # `T` is as likely a temperature.
                if name not in ignored and (name == wanted or name.lower() == wanted.lower() != "t"):
                    return name
        return None

    def write(self, origin: str, scratch: Scratch) -> Path:
        path = scratch.file(f"{origin}.csv", origin, lambda line: f"{origin}, row {line - 2}")
        _write(path, list(self.columns), zip(*(map(_cell, it) for it in self.columns.values()), strict=True))
        return path


class Array:
    """Traces × signals × samples. Traces may differ in length, and one signal needs no axis of its own."""

    def __init__(self, samples: Any, signals: Sequence[str] | None, step: float) -> None:
        if not _is_list(samples) or len(samples) == 0:
            raise InvalidError("samples are an array of traces × signals × samples, a data frame, or a path")
        self._traces = [samples] if not _is_list(_first(samples)) else samples
        self._step = step
        first = self._signals_of(0, _first(self._traces))
        self.signals = [f"x{at}" for at in range(len(first))] if signals is None else list(signals)
        if taken := {"trace", "time", "label"}.intersection(self.signals):
            raise InvalidError(f"a signal of an array cannot be named `{taken.pop()}`")
        if signals is None and len(first) > len(first[0]):
            warn(
                f"each trace is read as {len(first)} signals of {len(first[0])} samples; "
                "if it is the other way round, use `samples.swapaxes(1, 2)`, and if not, name the `signals`"
            )

    def __len__(self) -> int:
        return len(self._traces)

    def write(
        self, origin: str, scratch: Scratch, labels: Callable[[int, int], Iterable[str]] | None
    ) -> Path:
        """`labels` takes a trace's number and length, and gives a label for each of its samples."""
        lengths: list[int] = []

        def rows() -> Iterator[Iterable[Any]]:
            for number, trace in enumerate(self._traces):
                signals = self._signals_of(number, trace)
                if len(signals) != len(self.signals):
                    raise InvalidError(
                        f"trace {number} has {len(signals)} signals, and should have {self.signals}\n"
                        "help: an array is traces × signals × samples"
                    )
                lengths.append(len(signals[0]))
                labelled = [] if labels is None else [labels(number, lengths[-1])]
                times = (at * self._step for at in count())
                yield from zip(repeat(number), times, *signals, *labelled, strict=False)

        def place(line: int) -> str:
            sample = line - 2
            for number, length in enumerate(lengths):
                if 0 <= sample < length:
                    return f"{origin}, trace {number}, sample {sample}"
                sample -= length
            return origin

        path = scratch.file(f"{origin}.csv", origin, place)
        _write(path, ["trace", "time", *self.signals, *["label"] * (labels is not None)], rows())
        return path

    @staticmethod
    def _signals_of(number: int, trace: Any) -> list[list[Any]]:
        trace = unboxed(trace)
        if _is_list(trace) and len(trace):
            signals = list(map(unboxed, trace)) if _is_list(trace[0]) else [trace]
            lengths = {len(it) if _is_list(it) and len(it) and not _is_list(it[0]) else 0 for it in signals}
            if len(lengths) == 1 and 0 not in lengths:
                return signals
        raise InvalidError(f"trace {number} is not signals × samples, with as many samples in each signal")


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range) or bool(getattr(value, "shape", ()))


def _first(items: Iterable[Any]) -> Any:
    return next(iter(items))


def _cell(value: Any) -> Any:
    if type(value) in (float, int, str):
        return value
    if is_missing(value):
        return None
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else value


def _write(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        # Quoted, no name can be taken for a separator.
        csv.writer(file, quoting=csv.QUOTE_ALL).writerow(header)
        csv.writer(file).writerows(rows)
