"""Mining logs: error and time beside AALpy's EDSM and RPNI; noise, journals, priors and a million events."""

from __future__ import annotations

import json
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from harness import Bench, Run, measure, table
from live import adapted
from mealy import published
from walks import Trace, corrupted, walks, write

SEEDS = range(3)
PRIOR_SEEDS = range(100, 104)
FRESH = 2000
NOISE = 0.01
PEER_SECONDS = 300
MILLION = 1_000_000

Row = Sequence[object]


@dataclass(frozen=True)
class Subject:
    """A protocol model in JSON. Every third was set aside while the defaults were tuned."""

    name: str
    path: Path
    model: dict[str, Any]
    is_set_aside: bool

    @property
    def title(self) -> str:
        return self.name + " †" * self.is_set_aside

    def walks(self, count: int, seed: int) -> tuple[list[Trace], random.Random]:
        rng = random.Random(f"{self.name} {count} {seed}")
        return walks(self.model, count, rng), rng


def subjects(bench: Bench) -> list[Subject]:
    models = [
        it for it in published(bench) if it.states <= 50 and it.path.parent.name not in ("asml", "statechart")
    ]
    found = []
    for at, model in enumerate(models):
        path = bench.scratch / f"{model.name}.model.json"
        path.write_text(
            measure([bench.surmise, "export", model.path, "--to", "json"]).stdout, encoding="utf-8"
        )
        found.append(Subject(model.name, path, json.loads(path.read_text(encoding="utf-8")), at % 3 == 2))
    return found


def mine(bench: Bench, log: Path, name: str = "mined", **keys: object) -> Run:
    return bench.run({"pipeline": "mine", "log": {"path": log, **keys}}, name)


def mistakes(bench: Bench, run: Run, fresh: Path) -> int:
    """An unknown answer is a mistake."""
    found = json.loads(measure([bench.surmise, "departures", run.model, fresh, "--json", "-q"]).stdout)
    return len(found["departures"])


def peer(algorithm: str, log: Path, fresh: Path) -> tuple[int, float] | None:
    """AALpy's mistakes and CPU time, if it finishes."""
    command = [sys.executable, str(Path(__file__).with_name("walks.py")), algorithm, str(log), str(fresh)]
    try:
        wrong, seconds = json.loads(subprocess.check_output(command, timeout=PEER_SECONDS))
    except subprocess.TimeoutExpired:
        return None
    return wrong, seconds


def figures(bench: Bench, subject: Subject, size: int) -> list[float]:
    """Means of: our mistakes, EDSM's, RPNI's, the better's, ours with noise; our time and EDSM's."""
    fresh = write(
        bench.scratch / "fresh.jsonl", walks(subject.model, FRESH, random.Random(f"{subject.name} fresh"))
    )
    rows = []
    for seed in SEEDS:
        traces, rng = subject.walks(size, seed)
        log = write(bench.scratch / "log.jsonl", traces)
        edsm, rpni = peer("edsm", log, fresh), peer("rpni", log, fresh)
        if edsm is None or rpni is None:
            print(f"left out: {subject.name}, seed {seed}, on which AALpy did not finish", file=sys.stderr)
            continue
        clean = mine(bench, log)
        ours = mistakes(bench, clean, fresh)
        noisy = mistakes(bench, mine(bench, write(log, corrupted(traces, NOISE, rng))), fresh)
        rows.append(
            (ours, edsm[0], rpni[0], min(edsm[0], rpni[0]), noisy, clean.measured.cpu_seconds, edsm[1])
        )
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)]


def protocol_rows(bench: Bench, all_subjects: list[Subject], size: int) -> Iterator[Row]:
    def row(title: str, rows: list[list[float]]) -> Row:
        ours, edsm, rpni, better, noisy, seconds, theirs = (
            sum(it) / len(rows) for it in zip(*rows, strict=True)
        )
        shares = [f"{100 * count / FRESH:.2f}" for count in (ours, edsm, rpni, noisy)]
        speed = f"{theirs / seconds:.0f}"
        if len(rows) > 1:
            speed += f" (geometric mean {geometric_mean(it[6] / it[5] for it in rows):.0f})"
        ratio = f"{ours / better:.2f}" if better else ""
        return (title, *shares[:3], ratio, shares[3], f"{seconds:.3f}", f"{theirs:.2f}", speed)

    groups: dict[bool, list[list[float]]] = {False: [], True: []}
    for subject in all_subjects:
        groups[subject.is_set_aside].append(figures(bench, subject, size))
        yield row(subject.title, groups[subject.is_set_aside][-1:])
    yield row("**Tuned on**", groups[False])
    yield row("**Set aside †**", groups[True])
    yield row("**All**", groups[False] + groups[True])


def stamina_rows(bench: Bench) -> Iterator[Row]:
    for path in sorted((bench.shared / "data/logs").glob("*.dat"), key=lambda it: (len(it.name), it.name)):
        lines = [line.split() for line in path.read_text(encoding="utf-8").splitlines()[1:]]
        traces = [Trace(line[2:], line[0] == "1") for line in lines]
        random.Random(path.stem).shuffle(traces)
        held = len(traces) // 5
        fresh = write(bench.scratch / "fresh.jsonl", traces[:held])
        log = write(bench.scratch / "log.jsonl", traces[held:])
        run, edsm = mine(bench, log), peer("edsm", log, fresh)
        ours = (f"{100 - 100 * mistakes(bench, run, fresh) / held:.1f}", f"{run.measured.cpu_seconds:.1f}")
        theirs = (
            (f"{100 - 100 * edsm[0] / held:.1f}", f"{edsm[1]:.0f}") if edsm else ("", f"over {PEER_SECONDS}")
        )
        yield (path.stem, run.summary["states"], *ours, *theirs)


def recovers(bench: Bench, subject: Subject, **keys: object) -> bool:
    learned = bench.run({**adapted(subject.path), **keys}, "learned")
    mined = mine(bench, learned.folder / "journal.jsonl")
    return "partial" not in json.loads(mined.model.read_bytes()) and bench.equivalent(
        mined.model, learned.model
    )


def prior_figures(bench: Bench, subject: Subject) -> tuple[list[float], list[int]]:
    """Costs over those without a prior, by tester and size of log; and wrong models without and with."""
    priors = [
        mine(bench, write(bench.scratch / "log.jsonl", subject.walks(size, 0)[0]), f"prior{size}").model
        for size in (200, 2000)
    ]
    ratios, wrong = [], [0, 0]
    for tester in ("exact", "explore"):
        costs = [0, 0, 0]
        for at, prior in enumerate([[], priors[:1], priors[1:]]):
            for seed in PRIOR_SEEDS:
                keys = {"oracle": {"kind": "model", "path": subject.path}, "equivalence": {"kind": tester}}
                run = bench.run({"pipeline": "learn", "seed": seed, "prior": prior, **keys})
                costs[at] += run.cost
                wrong[at > 0] += not bench.equivalent(run.model, subject.path)
        ratios += [cost / costs[0] for cost in costs[1:]]
    return ratios, wrong


def active_rows(bench: Bench, all_subjects: list[Subject]) -> Iterator[Row]:
    for title, is_set_aside in (("Tuned on", False), ("Set aside †", True)):
        group = [it for it in all_subjects if it.is_set_aside == is_set_aside]
        default = sum(recovers(bench, it) for it in group)
        told = sum(recovers(bench, it, known_states=len(it.model["states"])) for it in group)
        ratios, wrong = zip(*(prior_figures(bench, it) for it in group), strict=True)
        runs = 2 * len(PRIOR_SEEDS) * len(group)
        yield (
            title,
            *(f"{count} of {len(group)}" for count in (default, told)),
            *(f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True)),
            *(f"{sum(it[side] for it in wrong)} of {runs * (side + 1)}" for side in (0, 1)),
        )


def interleaved(traces: list[Trace], form: str) -> str:
    """A hundred sessions at a time take turns."""
    events = [(at // 100, step, at) for at, trace in enumerate(traces) for step in range(len(trace.word))]
    return "".join(
        form.format(line, at, traces[at].word[step], traces[at].answer[step])
        for line, (_, step, at) in enumerate(sorted(events))
    )


def million_rows(bench: Bench, all_subjects: list[Subject]) -> Iterator[Row]:
    def row(title: str, log: Path, **keys: object) -> Row:
        run = mine(bench, log, "mined", **keys)
        sizes = [run.summary[key] for key in ("events", "states")]
        return (
            title,
            *sizes,
            f"{100 * run.summary['error']:.2f}",
            f"{run.measured.cpu_seconds:.1f}",
            round(run.measured.peak_mib),
        )

    log, rng = bench.scratch / "million", random.Random(0)
    for subject in (it for it in all_subjects if it.name.startswith("mosquitto")):
        mean = sum(len(trace.word) for trace in walks(subject.model, 2000, rng)) / 2000
        traces = walks(subject.model, int(1.01 * MILLION / mean), rng)
        yield row(f"{subject.name}, JSON Lines", write(log, traces))
        yield row("The same with 1% corrupted", write(log, corrupted(traces, NOISE, rng)))
        log.write_text(
            "time\ttrace\tinput\toutput\n" + interleaved(traces, "{}\t{}\t{}\t{}\n"), encoding="utf-8"
        )
        yield row("The same as a table", log)
        log.write_text(interleaved(traces, "{} [c{}] {} => {}\n"), encoding="utf-8")
        rule = {"pattern": r"\] (.*) => (.*)", "input": "${1}", "output": "${2}"}
        yield row("The same as raw text", log, trace_pattern=r"\[(c\d+)\]", rules=[rule])


def run(bench: Bench) -> None:
    all_subjects = subjects(bench)
    header = ("Model", "Wrong", "EDSM", "RPNI", "Ratio", "With noise", "Seconds", "EDSM's", "Times as fast")
    for size in (200, 2000):
        table(f"Logs of {size:,} traces", header, protocol_rows(bench, all_subjects, size))
    table("STAMINA", ("Set", "States", "Right", "Seconds", "EDSM", "EDSM's seconds"), stamina_rows(bench))
    costs = [f"`{tester}`, {size}" for tester in ("exact", "explore") for size in ("200", "2,000")]
    active = ("Models", "Recovered", "With `known_states`", *costs, "Wrong without", "Wrong with")
    table("Journals and priors", active, active_rows(bench, all_subjects))
    table(
        "A million events",
        ("Log", "Events", "States", "Wrong", "Seconds", "MiB"),
        million_rows(bench, all_subjects),
    )
