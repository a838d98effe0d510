"""STL classification: accuracy and speed beside the baseline, and growth with the data."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from harness import Bench, Run, measure, table

SEEDS = range(5)
PAPER_SETS = {"naval": "naval/naval_preproc_data_online.mat", "fuel": "fuel/FCdata.mat"}
ARCHIVE_SETS = ["GunPoint", "ItalyPowerDemand", "Coffee", "BasicMotions", "JapaneseVowels"]

Rows = Iterator[Sequence[object]]


def classify(bench: Bench, train: Path, test: Path | None = None, **keys: object) -> Run:
    data = {"train": train} | ({"test": test} if test else {})
    return bench.run({"pipeline": "classify", "data": data, **keys})


def trees(bench: Bench) -> Rows:
    for name, file in PAPER_SETS.items():
        path = bench.shared / "data/signals" / file
        output = measure([sys.executable, bench.shared / "peers/stl_baseline.py", path]).stdout
        rows = [[float(cell) for cell in line.split("\t")[1:]] for line in output.splitlines()[1:]]
        error, primitives, baseline = map(mean, zip(*rows, strict=True))
        yield name, "baseline", f"{error:.4f}", f"{primitives:.1f}", "", f"{baseline:.2f}", ""
        for level in ("first", "second"):
            keys = {"classifier": {"primitives": level}, "evaluate": {"folds": 5}}
            runs = [classify(bench, path, None, seed=seed, **keys) for seed in SEEDS]
            folds = [fold for run in runs for fold in run.summary["folds"]]
            error, primitives, wall = (
                mean(f[key] for f in folds) for key in ("error", "primitives", "seconds")
            )
            # A run trains on five folds and once on everything; reading and reporting count too.
            cpu = mean(run.measured.cpu_seconds for run in runs) / 6
            times = f"{wall:.2f}", f"{cpu:.2f}", f"{baseline / cpu:.1f}×"
            yield name, f"{level} level", f"{error:.4f}", f"{primitives:.1f}", *times


def forests(bench: Bench) -> Rows:
    for name in ARCHIVE_SETS:
        train, test = (bench.shared / f"data/signals/{name}/{name}_{part}.csv" for part in ("TRAIN", "TEST"))
        runs = [classify(bench, train, test, seed=seed, classifier={"kind": "stl-forest"}) for seed in SEEDS]
        errors = [run.summary["error"] for run in runs]
        wall, cpu = mean(run.measured.seconds for run in runs), mean(run.measured.cpu_seconds for run in runs)
        yield name, f"{mean(errors):.3f}", f"{max(errors):.3f}", f"{wall:.2f}", f"{cpu:.2f}"


def write_tenfold(source: Path, path: Path) -> None:
    """Ten copies of naval, each trace shifted a little so that none repeats."""
    rng = random.Random(0)
    header, *lines = source.read_text(encoding="utf-8").splitlines()
    with path.open("w", encoding="utf-8") as file:
        print(header, file=file)
        for copy in range(10):
            for trace, time, x, y, label in (line.split(",") for line in lines):
                if time == "0":
                    dx, dy = rng.gauss(0, 0.2), rng.gauss(0, 0.2)
                print(f"{copy}-{trace},{time},{float(x) + dx},{float(y) + dy},{label}", file=file)


def write_noise(path: Path, traces: int, samples: int, signals: int) -> None:
    """Noise, in which every other trace has a faint bump, so that no split is easy."""
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        print("trace,time", *(f"x{signal}" for signal in range(signals)), "label", sep=",", file=file)
        for trace in range(traces):
            for time in range(samples):
                bump = 1.5 * (trace % 2) * (0.6 <= time / samples < 0.602)
                values = ",".join(f"{rng.gauss(bump * (signal == 0), 1):.3f}" for signal in range(signals))
                print(f"{trace},{time},{values},{trace % 2}", file=file)


def growth(bench: Bench) -> Rows:
    naval, tenfold, long = (
        bench.shared / "data/signals/naval/naval.csv",
        bench.scratch / "tenfold.csv",
        bench.scratch / "long.csv",
    )
    write_tenfold(naval, tenfold)
    write_noise(long, traces=200, samples=10_000, signals=5)
    for name, path in [("naval", naval), ("naval × 10", tenfold), ("200 × 10,000 samples × 5 signals", long)]:
        run = classify(bench, path)
        used = run.measured
        yield (
            name,
            f"{run.summary['training_error']:.4f}",
            f"{used.seconds:.2f}",
            f"{used.cpu_seconds:.2f}",
            round(used.peak_mib),
        )


def run(bench: Bench) -> None:
    header = ["Data", "Method", "Error", "Primitives", "Wall s a fold", "CPU s a fold", "Faster, by CPU"]
    table("STL trees: 5 folds, mean of 5 seeds", header, trees(bench))
    header = ["Data", "Mean error", "Worst error", "Wall s", "CPU s"]
    table("STL forests: test splits, 5 seeds", header, forests(bench))
    header = ["Data", "Training error", "Wall s", "CPU s", "Peak MiB"]
    table("STL trees: growth with the data, reading included", header, growth(bench))
