"""RTAMT as a monitor: prints, for each formula in a file, its robustness on each trace of a CSV file.

Usage: rtamt_monitor.py MODE FORMULAS DATA STEP_IN_SECONDS

`first` gives each trace's first sample, `series` all, and `online` the online monitor's last update.
"""

import csv
import json
import math
import sys
import time
from contextlib import redirect_stdout
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

import rtamt

Trace = dict[str, list[float]]
Specification: TypeAlias = rtamt.spec.abstract_specification.AbstractSpecification


def read_traces(path: str) -> list[Trace]:
    traces: dict[str, Trace] = {}
    with open(path, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            trace = traces.setdefault(row.pop("trace", ""), {})
            row.pop("label", None)
            for name, value in row.items():
                trace.setdefault(name, []).append(float(value))
    return list(traces.values())


# Robustness is given as text, because JSON has no infinities.
def first(specification: Specification, trace: Trace) -> str:
    return repr(float(specification.evaluate(trace)[0][1]))


def series(specification: Specification, trace: Trace) -> list[str] | None:
    """None where RTAMT met an undefined value, after which its minima depend on their operands' order."""
    samples = specification.evaluate(trace)
    if any(math.isnan(value) for part in specification.ast.offline_results.values() for value in part):
        return None
    return [repr(float(robustness)) for _, robustness in samples]


def online(specification: Specification, trace: Trace) -> str:
    specification.pastify()
    names = [name for name in trace if name != "time"]
    for at, *values in zip(trace["time"], *(trace[name] for name in names), strict=True):
        robustness = specification.update(at, list(zip(names, values, strict=True)))
    return repr(float(robustness))


def monitor(mode: str, formula: str, traces: list[Trace], step: Fraction) -> dict[str, object]:
    is_online = mode == "online"
    kind = rtamt.StlDiscreteTimeSpecification if is_online else rtamt.StlDiscreteTimeOfflineSpecification
    specification = kind()
    for name in traces[0].keys() - {"time"}:
        specification.declare_var(name, "float")
    specification.set_sampling_period(int(step) if step.denominator == 1 else step)
    specification.spec = formula
    specification.parse()
    judge = {"first": first, "series": series, "online": online}[mode]
    started = time.process_time()
    robustness = [judge(specification, trace) for trace in traces]
    return {"robustness": robustness, "cpu_seconds": time.process_time() - started}


if __name__ == "__main__":
    data = read_traces(sys.argv[3])
    for line in Path(sys.argv[2]).read_text(encoding="utf-8").splitlines():
        # Its parser prints notices on stdout.
        with redirect_stdout(None):
            result = monitor(sys.argv[1], line, data, Fraction(sys.argv[4]))
        print(json.dumps(result))
