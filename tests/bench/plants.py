"""Recordings as plants keep them: envelopes of healthy data, windows of long recordings, and growth."""

from __future__ import annotations

import json
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean

from harness import Bench, Run, measure, table

HEALTHY_ROWS = 400
ENVELOPE = {"kind": "stl-envelope"}

Rows = Iterator[Sequence[object]]


def classify(bench: Bench, data: dict[str, object], **keys: object) -> Run:
    return bench.run({"pipeline": "classify", "data": data, **keys})


def evaluate(bench: Bench, run: Run, path: Path) -> list[dict[str, str]]:
    lines = measure([bench.surmise, "eval", run.model, path, "-q"]).stdout.splitlines()
    return [json.loads(line) for line in lines]


def skab_envelopes(bench: Bench) -> Rows:
    """SKAB's protocol. Every third file was set aside while the margins were tuned."""
    tallies: dict[str, Counter[tuple[bool, bool]]] = {"tuning": Counter(), "set aside": Counter()}
    expected, bounds = [], []
    train, test = bench.scratch / "healthy.csv", bench.scratch / "rest.csv"
    for index, path in enumerate(sorted((bench.shared / "data/signals/SKAB").glob("*/*.csv"))):
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        train.write_text("\n".join([header, *lines[:HEALTHY_ROWS]]), encoding="utf-8")
        test.write_text("\n".join([header, *lines[HEALTHY_ROWS:]]), encoding="utf-8")
        run = classify(bench, {"train": train, "ignore": ["anomaly", "changepoint"]}, classifier=ENVELOPE)
        expected.append(run.summary["false_alarms"])
        bounds.append(run.summary["primitives"])
        for line, given in zip(lines[HEALTHY_ROWS:], evaluate(bench, run, test), strict=True):
            is_faulty = float(line.split(";")[-2]) > 0
            tallies["set aside" if index % 3 == 2 else "tuning"][is_faulty, given["label"] == "anomaly"] += 1
    tallies["all 34"] = tallies["tuning"] + tallies["set aside"]
    for name, tally in tallies.items():
        found, missed, false, quiet = (
            tally[True, True],
            tally[True, False],
            tally[False, True],
            tally[False, False],
        )
        shares = f"{false / (false + quiet):.1%}", f"{missed / (missed + found):.1%}"
        extra = (f"{mean(expected):.1%}", f"{mean(bounds):.0f}") if name == "all 34" else ("", "")
        yield name, f"{2 * found / (2 * found + missed + false):.3f}", *shares, *extra


def skab_windows(bench: Bench) -> Rows:
    data = {"train": bench.shared / "data/signals/SKAB", "label_column": "anomaly", "ignore": ["changepoint"]}
    for window in (20, 60):
        for kind in ("stl-tree", "stl-forest"):
            run = classify(bench, data | {"window": window}, classifier={"kind": kind}, evaluate={"folds": 5})
            summary = run.summary
            figures = summary["error"], summary["baseline_error"], summary["recall"]["1"]
            yield (
                window,
                kind,
                *(f"{it:.3f}" for it in figures),
                summary["primitives"],
                f"{summary['seconds']:.1f}",
            )


def oven(rng: random.Random, fault: str) -> Iterator[tuple[float, float]]:
    """One firing: a ramp, a soak and a fall, a little early or late."""
    shift, gain = rng.uniform(-2, 2), rng.gauss(1, 0.005)
    for sample in range(200):
        time = sample + shift - 25 * (fault == "late")
        heat = gain * (20 + 180 * max(0, min(time / 60, 1, (220 - time) / 80)))
        power = 80 if time < 60 else 30 if time < 140 else 0
        heat += {"dip": -25 * (90 < time < 105), "overshoot": 20 * (60 < time < 75)}.get(fault, 0)
        power += 15 * (fault == "leak" and 70 < time < 140)
        yield heat + rng.gauss(0, 1), power + rng.gauss(0, 1.5)


def write_firings(path: Path, rng: random.Random, faults: Sequence[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        print("trace,time,heat,power", file=file)
        for run, fault in enumerate(faults):
            for time, (heat, power) in enumerate(oven(rng, fault)):
                print(f"{fault}-{run},{time},{heat:.2f},{power:.2f}", file=file)


def repeated_runs(bench: Bench) -> Rows:
    train, test = bench.scratch / "firings.csv", bench.scratch / "new-firings.csv"
    faults = ["dip", "overshoot", "leak", "late"]
    for runs in (5, 20, 100):
        alarming: Counter[str] = Counter()
        for rng in map(random.Random, range(5)):
            write_firings(train, rng, ["none"] * runs)
            write_firings(test, rng, ["none"] * 100 + faults * 20)
            run = classify(bench, {"train": train}, classifier=ENVELOPE)
            names = {line["trace"] for line in evaluate(bench, run, test) if line["label"] == "anomaly"}
            alarming.update(name.split("-")[0] for name in names)
        yield runs, f"{alarming['none'] / 500:.1%}", *(f"{alarming[fault]}%" for fault in faults)


def write_long(path: Path, recordings: int, rows: int) -> None:
    """Four noisy signals, two of them related. For a fifth of the time that relation is off."""
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        print("trace,time,a,b,c,d,state", file=file)
        for trace in range(recordings):
            for time in range(rows):
                load, is_faulty = 5 * math.sin(time / 97 + trace), time % 1000 >= 800
                values = (rng.gauss(level, 0.3) for level in (load, load + is_faulty, 0, 0))
                print(trace, time, *(f"{value:.3f}" for value in values), int(is_faulty), sep=",", file=file)


def growth(bench: Bench) -> Rows:
    path = bench.scratch / "long.csv"
    windows = {"train": path, "label_column": "state", "window": 50}
    jobs: dict[str, Callable[[], Run]] = {
        "envelope": lambda: classify(bench, {"train": path, "ignore": ["state"]}, classifier=ENVELOPE),
        "tree of windows": lambda: classify(bench, windows),
        "forest of windows": lambda: classify(bench, windows, classifier={"kind": "stl-forest"}),
    }
    cells: dict[str, list[str]] = {name: [] for name in jobs}
    for recordings, rows in ((10, 10_000), (10, 100_000), (100, 10_000)):
        write_long(path, recordings, rows)
        for name, job in jobs.items():
            used = job().measured
            cells[name].append(f"{used.cpu_seconds:.1f} s, {used.peak_mib:.0f} MiB")
    for name, own in cells.items():
        yield name, *own


def run(bench: Bench) -> None:
    header = ["Files", "F1", "False alarms", "Missed", "False alarms foretold", "Bounds"]
    table("Envelopes on SKAB, by its protocol", header, skab_envelopes(bench))
    header = ["Healthy runs", "Healthy", "A dip", "An overshoot", "A leak", "Late"]
    table("Envelopes of repeated runs: new runs with an alarm, 5 seeds", header, repeated_runs(bench))
    header = ["Window", "Classifier", "Error", "Baseline", "Recall of faults", "Primitives", "Wall s"]
    table("Windows of SKAB: 5 folds of whole files", header, skab_windows(bench))
    header = ["Model", "10 × 10,000 rows", "10 × 100,000", "100 × 10,000"]
    table("Long recordings: CPU time and peak memory, reading and report included", header, growth(bench))
