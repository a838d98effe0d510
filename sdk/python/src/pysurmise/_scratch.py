"""The private folder through which one command gets its files."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

# A socket's whole path must fit in about a hundred bytes.
_LONGEST_PARENT = 60


class Scratch:
    """Only its owner can enter it. Messages speak of the caller's values, and never of its files."""

    def __init__(self) -> None:
        parent = tempfile.gettempdir()
        fits = len(parent.encode(errors="replace")) <= _LONGEST_PARENT
        self.folder = Path(tempfile.mkdtemp(prefix="surmise-", dir=parent if fits else "/tmp"))
        self._origins: dict[str, tuple[str, Callable[[int], str] | None]] = {}

    def __enter__(self) -> Scratch:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def file(self, name: str, origin: str, place: Callable[[int], str] | None = None) -> Path:
        """A new path for what the caller knows as `origin`. `place` says where a line of it came from."""
        path = self.folder / f"file{len(self._origins)}" / name
        path.parent.mkdir()
        self._origins[str(path)] = origin, place
        return path

    def translate(self, message: str) -> str:
        def origin_of(found: re.Match[str]) -> str:
            origin, place = self._origins[found[1]]
            return place(int(found[2])) if place and found[2] else origin

        paths = "|".join(map(re.escape, self._origins))
        return re.sub(rf"({paths})(?::(\d+)(?::\d+)?)?", origin_of, message) if paths else message
