"""The engine knows inputs, outputs and labels by name, and the caller by value.

Invariant: two values share a name only if they are equal and of one type. An object that has a `repr`
but no equality of its own, such as an exception, is known by that `repr`.
"""

from __future__ import annotations

import ast
import copy
import json
import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from pathlib import Path
from typing import Any

from ._errors import InvalidError

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def unboxed(value: Any) -> Any:
    """NumPy's scalars and arrays, and their like, as Python's own."""
    if not hasattr(type(value), "tolist"):
        return value
    # In nanoseconds, times would become plain integers.
    if type(value).__module__ == "numpy" and value.dtype.kind in "Mm":
        value = value.astype(f"{value.dtype.kind}8[us]")
    return value.tolist()


def spell(value: object) -> str:
    if isinstance(value, Enum) and value.name:
        return value.name
    text = str(value) if isinstance(value, str) else _ADDRESS.sub("", repr(value))
    # The engine takes no lone surrogate.
    return text.encode(errors="backslashreplace").decode()


class Names:
    def __init__(self, spelling: Callable[[Any], str] = spell, tells_types_apart: bool = True) -> None:
        self._spelling = spelling
        self._key: Callable[[Any], object] = _key if tells_types_apart else _untyped_key
        self._names: dict[object, str] = {}
        self._unhashable: list[str] = []
        self._values: dict[str, Any] = {}
        # Names from before the run was resumed whose values have not come again, by type and spelling.
        self._earlier: dict[tuple[str, str], str] = {}
        self._file: tuple[Path, str] | None = None

    @classmethod
    def from_literals(cls, literals: Mapping[str, str]) -> Names:
        names = cls()
        for name, literal in literals.items():
            names._bind(name, ast.literal_eval(literal))
        return names

    def copy(self) -> Names:
        names = Names(self._spelling)
        for name, value in self._values.items():
            names._bind(name, value)
        return names

    def literals(self) -> dict[str, str]:
        """The values that are not their own names, as far as Python can write them."""
        written = {name: _literal(value) for name, value in self._values.items()}
        return {name: text for name, text in written.items() if text and text != repr(name)}

    def keep_in(self, path: Path, resume: bool) -> None:
        """Write each new name to this file, so that a resumed run means by it what its journal does."""
        self._file = path, "a" if resume else "w"
        if not (resume and path.exists()):
            return
        try:
            for name, kind, text, literal in map(json.loads, path.read_text("ascii").splitlines()):
                if literal:
                    self._bind(name, ast.literal_eval(literal))
                elif self._earlier.setdefault((kind, text), name) == name:
                    self._values[name] = name
                else:
                    raise ValueError(f"several outputs are written {text}, so give `{kind}` a `__repr__`")
        except (ValueError, TypeError, SyntaxError) as cause:
            raise InvalidError(
                f"cannot resume: {cause}\n --> {path}\nhelp: start anew with `fresh=True`"
            ) from None

    def name(self, value: Any) -> str:
        """The value's name, which it is given if it has none yet."""
        known = self._names.get((type(value), value)) if type(value) in (str, int) else None
        if known is None and (known := self._find(value)) is None:
            return self._add(value)
        return known

    def known_name(self, value: Any) -> str:
        """The value's name, or else its spelling: a model from a file has only those."""
        known = self._find(value)
        return self._spelling(unboxed(value)) if known is None else known

    def value(self, name: Any) -> Any:
        return self._values.get(name, name) if isinstance(name, str) else name

    def has_value(self, name: str) -> bool:
        return name in self._values

    def values(self, names: Iterable[Any]) -> list[Any]:
        return list(map(self.value, names))

    def _find(self, value: Any) -> str | None:
        value = unboxed(value)
        try:
            return self._names.get(self._key(value))
        except TypeError:
            alike = (name for name in self._unhashable if type(self._values[name]) is type(value))
            return next((name for name in alike if self._values[name] == value), None)

    def _add(self, value: Any) -> str:
        value = unboxed(value)
        kind, text = type(value).__name__, self._spelling(value)
        name = self._earlier.pop((kind, text), None)
        if name is None:
            name, number = text, 1
            while name in self._values:
                name = f"{text} ({kind}{f' {number}' * (number > 1)})"
                number += 1
            self._write(json.dumps([name, kind, text, _literal(value)]))
        self._bind(name, value)
        return name

    def _bind(self, name: str, value: Any) -> None:
        try:
            self._names[self._key(value)] = name
        except TypeError:
            self._unhashable.append(name)
        try:
            hash(value)
        except TypeError:
            # The system may go on to change the list that it returned.
            value = copy.deepcopy(value)
        self._values[name] = value

    def _write(self, line: str) -> None:
        if self._file is not None:
            path, mode = self._file
            with path.open(mode, encoding="ascii") as file:
                file.write(line + "\n")
            self._file = path, "a"


def _untyped_key(value: object) -> object:
    return (int, int(value)) if isinstance(value, int | float) and value % 1 == 0 else _key(value)


def _key(value: Any) -> tuple[type, object]:
    value = unboxed(value)
    kind: Any = type(value)
    if isinstance(value, list | tuple):
        return kind, tuple(map(_key, value))
    if isinstance(value, dict | set):
        return kind, frozenset(map(_key, value.items() if isinstance(value, dict) else value))
    has_only_a_repr = kind.__eq__ is object.__eq__ and kind.__repr__ is not object.__repr__
    if value is None or isinstance(value, Enum):
        return kind, value
    # NaN equals nothing, itself included.
    return kind, repr(value) if has_only_a_repr or (kind is float and value != value) else value


def _literal(value: object) -> str | None:
    try:
        again = ast.literal_eval(repr(value))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return repr(value) if type(again) is type(value) and again == value else None
