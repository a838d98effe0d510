"""Keyword arguments, as a pipeline file."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ._engine import span
from ._errors import InvalidError
from ._frames import is_frame, table_of
from ._model import Model
from ._names import unboxed
from ._scratch import Scratch


def write(pipeline: Mapping[str, Any], name: str, scratch: Scratch) -> Path:
    """`name` becomes the title of the report."""
    text = json.dumps(as_json(pipeline, scratch), indent=1)
    stem = re.sub(r"[^A-Za-z0-9_-]", "", name)[:60] or "model"
    path = scratch.file(f"{stem}.json", "the options", partial(_option_at, text))
    path.write_text(text, "ascii")
    return path


def as_json(value: Any, scratch: Scratch, key: str = "") -> Any:
    """A model or a table is written to a file, and stands for its path. `None` leaves an option out."""
    if isinstance(value, Model):
        return str(value._write(scratch))
    if is_frame(value) and (table := table_of(value, {})) is not None:
        return str(table.write(key, scratch))
    if isinstance(value, os.PathLike):
        return verbatim(os.fspath(value))
    value = span(unboxed(value))
    if isinstance(value, Mapping):
        named = ((unboxed(name), item) for name, item in value.items() if item is not None)
        return {name: as_json(item, scratch, f"{key}.{name}".lstrip(".")) for name, item in named}
    if isinstance(value, list | tuple | range):
        return [as_json(item, scratch, key) for item in value]
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise InvalidError(f"a pipeline cannot hold {value!r}\n --> the option `{key}`")


def verbatim(value: Any) -> Any:
    """The caller's own text, in which `${env:` names no secret."""
    if isinstance(value, list):
        return list(map(verbatim, value))
    return value.replace("${env:", "$${env:") if isinstance(value, str) else value


def _option_at(text: str, line: int) -> str:
    keys, depth = [], math.inf
    for earlier in reversed(text.split("\n")[:line]):
        indent = len(earlier) - len(earlier.lstrip())
        if indent < depth:
            depth = indent
            keys += re.findall(r'^ *("(?:[^"\\]|\\.)*"): ', earlier)
    return f"the option `{'.'.join(map(json.loads, reversed(keys)))}`" if keys else "the options"
