"""Check that `re` agrees with a model over all of Unicode. The argument is a file of `[pattern, model]`."""

from __future__ import annotations

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

pattern, model = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
accepting: list[bool] = [state["accepting"] for state in model["states"]]
ranges = [
    [(low, high, edge["to"]) for edge in state["transitions"] for low, high in edge["guard"]]
    for state in model["states"]
]
# Both ends of every range, and where each leads.
letters = sorted({end for row in ranges for low, high, _ in row for end in (low, high)})
table: list[dict[str, int]] = [
    {chr(letter): to for letter in letters for low, high, to in row if low <= letter <= high}
    for row in ranges
]


def accepts(word: str) -> bool:
    state: int = model["initial"]
    for letter in word:
        state = table[state][letter]
    return accepting[state]


def words() -> Iterator[str]:
    """Every transition with its shortest accepted ending and with others', and then random walks."""
    ways = {model["initial"]: ""}
    endings = {state: "" for state, accepted in enumerate(accepting) if accepted}
    for _ in table:
        for state, row in enumerate(table):
            for letter, to in row.items():
                if state in ways:
                    ways.setdefault(to, ways[state] + letter)
                if to in endings:
                    endings.setdefault(state, letter + endings[to])
    rng, all_endings = random.Random(0), list(endings.values())
    for state, way in ways.items():
        yield way
        for letter, to in table[state].items():
            for ending in ("", endings.get(to, ""), *rng.choices(all_endings, k=3)):
                yield way + letter + ending
    for _ in range(500):
        word, state = "", model["initial"]
        for _ in range(rng.randrange(24)):
            if onward := [(letter, to) for letter, to in table[state].items() if to in endings]:
                letter, state = rng.choice(onward)
                word += letter
        yield word
        yield word + endings[state]


matcher = re.compile(pattern)
for tried in words():
    if bool(matcher.fullmatch(tried)) != accepts(tried):
        sys.exit(f"{pattern} and its model disagree on {tried!r}")
