"""Print Surmise's costs and times beside its peers', as the tables of docs/benchmarks.md."""

from __future__ import annotations

import argparse
import importlib
import subprocess
import tempfile
from pathlib import Path

from harness import Bench

SECTIONS = (
    "mealy",
    "symbolic",
    "regex_export",
    "acceptors",
    "arguments",
    "live",
    "web",
    "questions",
    "noise",
    "mining",
    "stl",
    "plants",
    "monitor",
    "from_python",
)
REPOSITORY = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds `data` and `peers`")
    parser.add_argument("--only", choices=SECTIONS, action="append", help="run just this section")
    parser.add_argument("--surmise", type=Path, help="the binary to measure (default: a release build)")
    parser.add_argument(
        "--earlier", type=Path, help="an earlier release's binary, to set beside `stl` and `monitor`"
    )
    arguments = parser.parse_args()
    if not (arguments.folder / "data").is_dir():
        parser.error(f"{arguments.folder} has no folder `data`")
    if arguments.surmise is None:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=REPOSITORY, check=True)
    surmise = (arguments.surmise or REPOSITORY / "target/release/surmise").resolve()
    for section in arguments.only or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(arguments.folder.resolve(), surmise, Path(scratch), arguments.earlier)
            importlib.import_module(section).run(bench)


if __name__ == "__main__":
    main()
