"""A saved automaton's states and transitions. Following them here saves starting the engine for each word.

It knows only listed inputs and the guards of `intervals` and `equality`. All else is the engine's to answer.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

Document = dict[str, Any]
_KNOWN = ("intervals", "equality")


def transition(model: Document, state: int, letter: Any) -> Document | None:
    """The transition that takes the letter, if that can be told here."""
    candidates: list[Document] = model["states"][state]["transitions"]
    for candidate in candidates:
        if model["kind"] == "mealy":
            if candidate["input"] == letter:
                return candidate
        elif "algebra" in model and _holds(model["algebra"], candidate["guard"], letter):
            return candidate
    return None


def answer(model: Document, word: Any) -> Any:
    """The answer as `eval` prints it, or `None` if that cannot be told here."""
    is_text = bool(model.get("words_are_strings"))
    if len(word) > model.get("word_length", len(word)) or isinstance(word, str) != is_text:
        return None
    state, outputs = model["initial"], []
    for letter in word:
        if (taken := transition(model, state, letter)) is None:
            return None
        state = taken["to"]
        outputs.append(taken.get("output"))
    if model["kind"] == "mealy":
        return outputs
    return model["states"][state].get("accepting" if model["kind"] == "sfa" else "label")


def renamed(model: Document, inputs: Callable[[str], str], outputs: Callable[[str], str]) -> Document:
    model = copy.deepcopy(model)
    if "inputs" in model:
        model["inputs"] = list(map(inputs, model["inputs"]))
    if "arguments" in model:
        model["arguments"] = {inputs(name): algebras for name, algebras in model["arguments"].items()}
    for state in model.get("states", ()):
        for part in [state, *state["transitions"]]:
            for key, rename in (("input", inputs), ("output", outputs), ("label", outputs)):
                if part.get(key) is not None:
                    part[key] = rename(part[key])
    return model


def listed_letters(algebra: Document, most: int) -> list[Any] | None:
    """The whole alphabet, if it is no larger."""
    if "values" in algebra:
        return list(algebra["values"])
    is_char = algebra.get("domain", "char") == "char"
    low, high = algebra.get("min", 0 if is_char else None), algebra.get("max")
    if algebra["kind"] not in _KNOWN or low is None or high is None or high - low >= most:
        return None
    return [chr(number) if is_char else number for number in range(low, high + 1)]


def _holds(algebra: Document, guard: Any, letter: Any) -> bool:
    if algebra["kind"] not in _KNOWN or type(letter) not in (str, int):
        return False
    if "values" in algebra:
        is_letter, number = letter in algebra["values"], None
    elif algebra.get("domain") == "string":
        is_letter, number = isinstance(letter, str), None
    elif (number := _number(algebra, letter)) is None:
        return False
    else:
        is_letter = algebra.get("min", number) <= number <= algebra.get("max", number)
    if not is_letter or algebra["kind"] == "intervals":
        return is_letter and any(low <= number <= high for low, high in guard)
    return letter in guard["in"] if "in" in guard else letter not in guard["not_in"]


def _number(algebra: Document, letter: str | int) -> int | None:
    if algebra.get("domain", "char") == "int":
        return letter if isinstance(letter, int) and -(2**63) <= letter < 2**63 else None
    is_character = isinstance(letter, str) and len(letter) == 1 and not "\ud800" <= letter <= "\udfff"
    return ord(str(letter)) if is_character else None
