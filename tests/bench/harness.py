"""What the benchmark's sections share: running Surmise, and printing tables."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Measured:
    """A finished command."""

    status: int
    stdout: str
    seconds: float
    cpu_seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Run:
    """A finished pipeline. The next run into the same folder replaces its files."""

    summary: dict[str, Any]
    folder: Path
    measured: Measured

    @property
    def cost(self) -> int:
        return int(self.summary["queries"] + self.summary["symbols"])

    @property
    def model(self) -> Path:
        return self.folder / "model.json"


def measure(command: Sequence[str | Path]) -> Measured:
    """Run a command, whose stderr passes through, and take its time and peak memory."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as stdout:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measured(child.returncode, stdout.read(), seconds, cpu_seconds, usage.ru_maxrss / 1024)


@dataclass(frozen=True)
class Bench:
    """`shared` holds `data` and `peers`; `scratch` is an empty folder."""

    shared: Path
    surmise: Path
    scratch: Path
    earlier: Path | None = None

    def run(self, pipeline: dict[str, Any], name: str = "run") -> Run:
        """Run a pipeline, whose paths must be absolute. Runs with different names may overlap."""
        file, folder = self.scratch / f"{name}.json", self.scratch / name
        file.write_text(json.dumps(pipeline, default=str), encoding="utf-8")
        measured = measure([self.surmise, "run", file, "--out", folder, "--json", "--fresh", "-q"])
        if measured.status not in (0, 3, 4):
            sys.exit(f"this pipeline failed: {pipeline}")
        return Run(json.loads(measured.stdout), folder, measured)

    def equivalent(self, a: Path, b: Path) -> bool:
        """Whether two saved automata behave alike."""
        measured = measure([self.surmise, "diff", a, b, "--json", "-q"])
        if measured.status not in (0, 3):
            sys.exit(f"cannot compare {a} with {b}")
        return measured.status == 0


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table under a heading, each row as soon as it is ready."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
