"""`monitor` beside RTAMT's offline and online monitors, and its memory on long streams."""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from harness import Bench, measure, table
from stl import write_noise

RTAMT = Path(__file__).parents[1] / "tests/classify/rtamt_monitor.py"
SAMPLES, REPEATS = 200_000, 9
RESPONSE = "(x0 > 2) implies eventually[0,{}](x1 < 0)"
UNTIL = "(x0 < 3) until[0,30] (x1 > 1)"

Rows = Iterator[Sequence[object]]


def rtamt(bench: Bench, mode: str, formula: str, data: Path) -> tuple[float, float, float]:
    """Its robustness, and the CPU seconds of its evaluation and of its whole command."""
    formulas = bench.scratch / "formula.txt"
    formulas.write_text(formula, encoding="utf-8")
    peer = measure([sys.executable, RTAMT, mode, formulas, data, "1"])
    result = json.loads(peer.stdout)
    return float(result["robustness"][0]), result["cpu_seconds"], peer.cpu_seconds


def batch(bench: Bench, data: Path) -> Rows:
    for body in (RESPONSE.format(10), UNTIL, RESPONSE.format(1000)):
        formula = f"always({body})"
        robustness, _, theirs = rtamt(bench, "first", formula, data)
        binaries = [bench.surmise, *filter(None, [bench.earlier])]
        runs = [[measure([it, "monitor", formula, data]) for it in binaries] for _ in range(REPEATS)]
        if json.loads(runs[0][0].stdout)["robustness"] != robustness:
            sys.exit(f"RTAMT disagrees on {formula}")
        ours, *earlier = (median(run.cpu_seconds for run in column) for column in zip(*runs, strict=True))
        before = f"{earlier[0]:.3f}" if earlier else ""
        yield f"`{formula}`", f"{ours:.3f}", before, f"{theirs:.2f}", f"{theirs / ours:.0f}×"


def stream(bench: Bench, formula: str, flag: str, data: Path) -> tuple[float, float]:
    """CPU seconds, and the peak MiB once all but a pipeful has been read. The lines go to a file."""
    with (bench.scratch / "lines").open("wb") as lines, data.open("rb") as rows:
        command = [str(bench.surmise), "monitor", formula, "-", flag, "-q"]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=lines)
        assert child.stdin
        while chunk := rows.read(1 << 16):
            child.stdin.write(chunk)
        # The peak that `wait4` gives would count this script's memory, from before the `exec`.
        status = Path(f"/proc/{child.pid}/status").read_text(encoding="utf-8")
        child.stdin.close()
        _, code, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(code)
    if child.returncode not in (0, 3):
        sys.exit(f"cannot monitor {formula}")
    return usage.ru_utime + usage.ru_stime, int(status.split("VmHWM:")[1].split()[0]) / 1024


def online(bench: Bench, data: Path) -> Rows:
    """No comparison stands beside a future window, as RTAMT's `pastify` would delay it twice."""
    for formula, horizon in (
        ("x0 < 3", 0),
        ("(x0 > 2) implies once[0,10](x1 < 0)", 0),
        ("eventually[0,10]((x0 > 2) and (x1 < 0))", 10),
        ("eventually[0,1000]((x0 > 2) and (x1 < 0))", 1000),
        (UNTIL, 30),
    ):
        robustness, updates, whole = rtamt(bench, "online", formula, data)
        violations, series = (
            median(stream(bench, formula, flag, data)[0] for _ in range(REPEATS))
            for flag in ("--violations", "--series")
        )
        last = (bench.scratch / "lines").read_text(encoding="utf-8").splitlines()[-1 - horizon]
        if json.loads(last)["robustness"] != robustness:
            sys.exit(f"RTAMT disagrees on {formula}")
        times = f"{series:.3f}", f"{violations:.3f}", f"{updates:.2f}", f"{whole:.2f}"
        yield f"`{formula}`", *times, f"{updates / series:.0f}×", f"{whole / series:.0f}×"


def growth(bench: Bench) -> Rows:
    rng, data = random.Random(0), bench.scratch / "long.csv"
    cells = [f"{rng.gauss(0, 1):.3f},{rng.gauss(0, 1):.3f}" for _ in range(100_003)]
    for rows in (1_000_000, 10_000_000):
        with data.open("w", encoding="utf-8") as file:
            file.write("time,x0,x1\n")
            file.writelines(f"{time},{cells[time % len(cells)]}\n" for time in range(rows))
        for window in (10, 10_000):
            body = RESPONSE.format(window)
            runs = (
                stream(bench, body, "--series", data),
                stream(bench, f"always({body})", "--violations", data),
            )
            yield rows, window, *(cell for cpu, peak in runs for cell in (f"{cpu:.2f}", f"{peak:.1f}"))


def run(bench: Bench) -> None:
    data = bench.scratch / "trace.csv"
    write_noise(data, traces=1, samples=SAMPLES, signals=2)
    header = ["Formula", "Surmise", "Release 1", "RTAMT", "Faster"]
    table(f"A file of {SAMPLES:,} samples: CPU seconds of the whole command", header, batch(bench, data))
    header = [
        "Formula",
        "`--series`",
        "`--violations`",
        "RTAMT's updates",
        "With its reading",
        "Faster",
        "Whole",
    ]
    table(f"A stream of {SAMPLES:,} samples: CPU seconds", header, online(bench, data))
    header = ["Rows", "Window", "`--series`: CPU s", "MiB", "`--violations`: CPU s", "MiB"]
    table("Long streams", header, growth(bench))
