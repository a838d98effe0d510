"""Values as the cells of the CSV files that the engine reads."""

from __future__ import annotations

import csv
import datetime
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ._names import unboxed


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range) or bool(getattr(value, "shape", ()))


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def listed(values: Any) -> Any:
    """An array or a column as lists."""
    # Widened as it is, a `float32` of 0.1 would be above 0.1.
    if str(getattr(values, "dtype", "")) in ("float16", "float32") and hasattr(values, "astype"):
        values = values.astype(str).astype(float)
    return values.to_list() if hasattr(values, "to_list") else unboxed(values)


def holds_times(column: Iterable[Any]) -> bool:
    first = next((value for value in column if not is_missing(value)), None)
    return isinstance(first, datetime.date | datetime.timedelta) or type(first).__name__ == "Period"


def cell(value: Any) -> Any:
    if type(value) in (float, int, str):
        return value
    value = unboxed(getattr(value, "start_time", value))
    if is_missing(value):
        return None
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else value


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        # Quoted, no name can be taken for a separator.
        csv.writer(file, quoting=csv.QUOTE_ALL).writerow(header)
        csv.writer(file).writerows(rows)
