"""Serve a Mealy machine's `model.json` over the `process` protocol, slowly or unreliably."""

from __future__ import annotations

import argparse
import json
import random
import sys
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--sleep", type=float, default=0, help="seconds for each step")
    parser.add_argument("--corrupt", type=float, default=0, help="the share of replies that are wrong")
    parser.add_argument("--crash", type=int, help="exit in the middle of the query of this number")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    model = json.loads(arguments.model.read_text(encoding="utf-8"))
    rows = [{step["input"]: step for step in state["transitions"]} for state in model["states"]]
    outputs = sorted({step["output"] for row in rows for step in row.values()})
    rng = random.Random(arguments.seed)
    state, queries = model["initial"], 0
    for line in sys.stdin:
        request = json.loads(line)
        if request["op"] == "reset":
            state, queries = model["initial"], queries + 1
            print("{}", flush=True)
            continue
        if queries == arguments.crash:
            sys.exit(70)
        if arguments.sleep:
            time.sleep(arguments.sleep)
        step = rows[state][request["input"]]
        state, output = step["to"], step["output"]
        if rng.random() < arguments.corrupt:
            plausible = rng.choice([other for other in outputs if other != output])
            output = rng.choice([plausible, f"noise {rng.getrandbits(32)}"])
        print(json.dumps({"output": output}), flush=True)


if __name__ == "__main__":
    main()
