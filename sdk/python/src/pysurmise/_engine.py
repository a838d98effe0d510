"""One run of the `surmise` binary: its start, its log and its end."""

from __future__ import annotations

import datetime
import json
import logging
import os
import re
import selectors
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ._errors import Error, InvalidError, warn
from ._progress import Progress
from ._scratch import Scratch

DONE, INVALID, FOUND, STOPPED = 0, 2, 3, 4

log = logging.getLogger("pysurmise")
StrPath = str | os.PathLike[str]


def binary() -> Path:
    """The binary that was installed with this package, even if another comes first in PATH."""
    if chosen := os.environ.get("SURMISE_BINARY"):
        return Path(chosen)
    # Under `pip install --target`, and then under a prefix such as a virtual environment.
    above = list(Path(__file__).parents)
    folders = [*(root / "bin" for root in above[1:2] + above[4:5]), Path(sysconfig.get_path("scripts"))]
    for folder in folders:
        if (folder / "surmise").is_file():
            return folder / "surmise"
    raise Error("cannot find the `surmise` binary: install pysurmise again, or name one in SURMISE_BINARY")


class Engine:
    """Leaving its `with` block ends the process. It ends by itself if a supervised run loses its stdin."""

    def __init__(self, arguments: Iterable[StrPath], scratch: Scratch, progress: bool = False) -> None:
        self._scratch = scratch
        self._progress = Progress() if progress else None
        self._unread = b""
        self._complaints: list[str] = []
        self._is_logging = True
        self.warns = True
        # A pipe would fill up while the caller's code runs.
        self._stdout = tempfile.TemporaryFile(dir=scratch.folder)
        try:
            self._process = subprocess.Popen(
                [binary(), "--log-format=json", *arguments],
                stdin=subprocess.PIPE,
                stdout=self._stdout,
                stderr=subprocess.PIPE,
                # Ctrl-C is for Python to handle: the engine takes a second one as "exit at once".
                start_new_session=True,
            )
        except BaseException:
            self._stdout.close()
            raise
        assert self._process.stderr is not None
        self._log = self._process.stderr.fileno()

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process, self._stdout:
            self._process.kill()
        self._process.wait()
        self._clear_progress()

    def wait(self, selector: selectors.BaseSelector | None = None) -> None:
        """Follow the log to its end. Meanwhile, call the `data` of each ready file of the selector."""
        if selector is not None:
            selector.register(self._log, selectors.EVENT_READ, self._read_log)
        while self._is_logging:
            for handle in [key.data for key, _ in selector.select()] if selector else [self._read_log]:
                handle()
        self._process.wait()
        self._clear_progress()

    def stop(self) -> None:
        """Ask it to save what it has. Any thread may call this."""
        self._process.terminate()

    def result(self, *expected: int) -> str:
        """What it printed, if it ended with one of these codes."""
        if self.status not in expected:
            raise self.error()
        self._stdout.seek(0)
        return self._stdout.read().decode()

    @property
    def status(self) -> int:
        return self._process.returncode

    def error(self) -> Error:
        message = "\n".join(self._complaints) or f"surmise ended with status {self.status}"
        return InvalidError(message) if self.status == INVALID else Error(message)

    def _read_log(self) -> None:
        chunk = os.read(self._log, 1 << 16)
        self._is_logging = bool(chunk)
        *lines, self._unread = (self._unread + (chunk or b"\n")).split(b"\n")
        for line in filter(None, lines):
            try:
                event = json.loads(line)
                level, fields = event["level"], event["fields"]
            except (ValueError, TypeError, KeyError):
                # The parser of the command line, and a plugin, may write plain text.
                self._complaints.append(self._reworded(line.decode(errors="replace")))
            else:
                self._take(level, fields)

    def _take(self, level: str, fields: dict[str, Any]) -> None:
        message = self._reworded(str(fields.pop("message", "")))
        if level == "ERROR":
            self._complaints.append(message)
            for key, lead in (("place", " -->"), ("help", "help:")):
                if key in fields:
                    self._complaints.append(f"{lead} {self._reworded(fields[key])}")
        elif level == "WARN" and self.warns:
            self._clear_progress()
            warn(message)
        elif message != "progress":
            log.info("%s%s", message, "".join(f" {key}={value}" for key, value in fields.items()))
        elif self._progress:
            self._progress.show(fields["status"])

    def _reworded(self, text: str) -> str:
        text = re.sub(r"`--(resume|fresh)`", r"`\1=True`", text).replace("`--out`", "`out`")
        return self._scratch.translate(text)

    def _clear_progress(self) -> None:
        if self._progress:
            self._progress.clear()


def command(scratch: Scratch, start: Sequence[str], *arguments: StrPath) -> str:
    """Run a command to its end, and return what it printed. A finding is no failure."""
    with Engine([*start, "--", *arguments], scratch) as engine:
        engine.wait()
        if engine.status == INVALID:
            _refuse_unknown(start)
        return engine.result(DONE, FOUND)


def _refuse_unknown(start: Sequence[str]) -> None:
    """The engine would take a misspelt flag for a formula, and complain of something else."""
    manual = subprocess.run([binary(), start[0], "--help"], capture_output=True, check=False).stdout.decode()
    known = [flag.replace("-", "_") for flag in re.findall(r"^ +(?:-\w, )?--([\w-]+)", manual, re.MULTILINE)]
    for key in (flag[2:].partition("=")[0].replace("-", "_") for flag in start if flag.startswith("--")):
        if key not in known:
            raise InvalidError(f"unknown option `{key}`\nhelp: `{start[0]}` has {', '.join(known)}")


def flags(**options: object) -> list[str]:
    """`time_column="ms"` is `--time-column=ms`. A list repeats its flag."""
    spelt = []
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if value is True:
            spelt.append(flag)
        elif isinstance(value, list | tuple):
            spelt += [f"{flag}={item}" for item in value]
        elif value is not None and value is not False:
            spelt.append(f"{flag}={span(value)}")
    return spelt


def span(value: Any) -> Any:
    """A duration as the engine reads one. Anything else stays as it is."""
    return f"{value.total_seconds():f}s" if isinstance(value, datetime.timedelta) else value


def json_lines(text: str) -> list[Any]:
    # `splitlines` would also split at U+2028, which JSON does not escape.
    return [json.loads(line) for line in text.split("\n") if line]
