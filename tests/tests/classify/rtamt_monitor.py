"""RTAMT as a monitor: prints, for each formula in a file, its robustness on each trace of a CSV file.

Usage: rtamt_monitor.py FORMULAS DATA STEP_IN_MS
"""

import csv
import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import rtamt


def read_traces(path: str) -> list[dict[str, list[float]]]:
    traces: dict[str, dict[str, list[float]]] = {}
    with open(path, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            trace = traces.setdefault(row.pop("trace"), {})
            row.pop("label", None)
            for name, value in row.items():
                trace.setdefault(name, []).append(float(value))
    return list(traces.values())


def monitor(formula: str, traces: list[dict[str, list[float]]], step_ms: int) -> dict[str, object]:
    specification = rtamt.StlDiscreteTimeOfflineSpecification()
    for name in traces[0].keys() - {"time"}:
        specification.declare_var(name, "float")
    specification.set_sampling_period(step_ms, "ms", 0.1)
    specification.spec = formula
    specification.parse()
    started = time.process_time()
    # As text, because JSON has no infinities.
    robustness = [repr(float(specification.evaluate(trace)[0][1])) for trace in traces]
    return {"robustness": robustness, "cpu_seconds": time.process_time() - started}


if __name__ == "__main__":
    data = read_traces(sys.argv[2])
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        # Its parser prints notices on stdout.
        with redirect_stdout(None):
            result = monitor(line, data, int(sys.argv[3]))
        print(json.dumps(result))
