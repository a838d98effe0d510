"""STL classification: accuracy and speed beside the baseline, and growth with the data."""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

from harness import Bench, Run, measure, table

SEEDS = range(5)
PAPER_SETS = {"naval": "naval/naval_preproc_data_online.mat", "fuel": "fuel/FCdata.mat"}
ARCHIVE_SETS = ["GunPoint", "ItalyPowerDemand", "Coffee", "BasicMotions", "JapaneseVowels"]
# Every third was set aside while the forest's pool was tuned.
SHAPE_SETS = ["BirdChicken", "Car", "Lightning7", "SonyAIBORobotSurface2", "ToeSegmentation1", "TwoLeadECG"]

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
        for level in ("shapes", "first", "second"):
            keys = {"classifier": {"primitives": level}, "evaluate": {"folds": 5}}
            runs = [classify(bench, path, None, seed=seed, **keys) for seed in SEEDS]
            folds = [fold for run in runs for fold in run.summary["folds"]]
            error, primitives, wall = (
                mean(f[key] for f in folds) for key in ("error", "primitives", "seconds")
            )
            # A run trains on five folds and once on everything; reading and reporting count too.
            cpu = mean(run.measured.cpu_seconds for run in runs) / 6
            times = f"{wall:.2f}", f"{cpu:.2f}", f"{baseline / cpu:.1f}×"
            yield name, f"`{level}`", f"{error:.4f}", f"{primitives:.1f}", *times


def releases(bench: Bench) -> list[Bench | None]:
    return [bench, replace(bench, surmise=bench.earlier) if bench.earlier else None]


def splits(bench: Bench) -> Iterator[tuple[str, Path, Path]]:
    signals = bench.shared / "data/signals"
    for index, name in enumerate(SHAPE_SETS):
        train, test = (signals / f"shapes/{name}_{part}.tsv" for part in ("TRAIN", "TEST"))
        yield name + " (set aside)" * (index % 3 == 2), train, test
    for name in ARCHIVE_SETS:
        yield name, signals / f"{name}/{name}_TRAIN.csv", signals / f"{name}/{name}_TEST.csv"


def forests(bench: Bench) -> Rows:
    def figures(own: Bench | None, train: Path, test: Path) -> list[float]:
        runs = [
            classify(own, train, test, seed=seed, classifier={"kind": "stl-forest"}) for seed in SEEDS if own
        ]
        pairs = [(run.summary["error"], run.measured.cpu_seconds) for run in runs] or [(math.nan, math.nan)]
        return [mean(column) for column in zip(*pairs, strict=True)]

    def cells(
        name: str, error: float, cpu: float, earlier_error: float, earlier_cpu: float
    ) -> Sequence[object]:
        return name, f"{error:.3f}", f"{earlier_error:.3f}", f"{cpu:.2f}", f"{earlier_cpu:.2f}"

    rows = []
    for name, train, test in splits(bench):
        rows.append([figure for own in releases(bench) for figure in figures(own, train, test)])
        yield cells(name, *rows[-1])
        if len(rows) == len(SHAPE_SETS):
            yield cells("Mean of those six", *map(mean, zip(*rows, strict=True)))


def single_trees(bench: Bench) -> Rows:
    for name, train, test in splits(bench):
        summaries = [classify(own, train, test).summary if own else None for own in releases(bench)]
        yield name, *(f"{it['error']:.3f} with {it['primitives']}" if it else "" for it in summaries)


def planted(rng: random.Random, fault: str, is_faulty: bool) -> Iterator[tuple[float, float]]:
    """Two signals that wander together, with a fault at a random time."""
    level, start = rng.gauss(50, 10), rng.randrange(20, 70)
    for time in range(100):
        level += rng.gauss(0, 0.5)
        offsets = {
            "x - y": (0, 2 * (start <= time < start + 15)),
            "a jump": (6 * (time >= start),) * 2,
            "a level": (80 * (start <= time < start + 5),) * 2,
        }[fault.split(",")[0]]
        x, y = (level + is_faulty * offset + rng.gauss(0, 0.2) for offset in offsets)
        yield x, y


def planted_faults(bench: Bench) -> Rows:
    path = bench.scratch / "planted.csv"
    for fault, flipped in (
        ("x - y", 0),
        ("a jump", 0),
        ("a level, 4% of labels flipped", 0.04),
        ("a level, 15%", 0.15),
    ):
        sizes: list[list[int]] = [[], []]
        for rng in map(random.Random, range(16)):
            with path.open("w", encoding="utf-8") as file:
                print("trace,time,x,y,label", file=file)
                for trace in range(300):
                    label = (trace % 2) ^ (rng.random() < flipped)
                    for time, (x, y) in enumerate(planted(rng, fault, trace % 2 == 1)):
                        print(f"{trace},{time},{x:.3f},{y:.3f},{label}", file=file)
            for own, found in zip(releases(bench), sizes, strict=True):
                found.extend([classify(own, path).summary["primitives"]] if own else [])
        yield fault, *(found.count(1) if found else "" for found in sizes)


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
    table(
        "STL trees: error on test splits, and primitives", ["Data", "Today", "Release 1"], single_trees(bench)
    )
    header = ["The fault shows in", "Today", "Release 1"]
    table("STL trees: seeds of 16 that give one primitive", header, planted_faults(bench))
    header = ["Data", "Error", "Release 1", "CPU s", "Release 1"]
    table("STL forests: test splits, mean of 5 seeds", header, forests(bench))
    header = ["Data", "Training error", "Wall s", "CPU s", "Peak MiB"]
    table("STL trees: growth with the data, reading included", header, growth(bench))
