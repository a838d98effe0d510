"""A model as one of AALpy's automata."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ._automaton import Document, listed_letters, transition
from ._errors import InvalidError
from ._names import Names

_MOST_LETTERS = 1 << 16


def convert(model: Document, alphabet: Iterable[Any] | None, inputs: Names | None, outputs: Names) -> Any:
    from aalpy import automata

    kind, saved = model["kind"], model.get("states", [])
    if kind == "mealy":
        machine, states = automata.MealyMachine, [automata.MealyState(f"s{at}") for at in range(len(saved))]
    elif kind not in ("sfa", "labeller"):
        raise InvalidError(f"AALpy has no model of the kind `{kind}`")
    elif model.get("partial"):
        raise InvalidError("AALpy's acceptors cannot say that a word's answer is unknown, as this one does")
    elif kind == "sfa":
        machine = automata.Dfa
        states = [automata.DfaState(f"s{at}", state["accepting"]) for at, state in enumerate(saved)]
    else:
        machine = automata.MooreMachine
        states = [automata.MooreState(f"s{at}", outputs.value(it["label"])) for at, it in enumerate(saved)]
    for letter in _letters(model, alphabet, inputs):
        value = inputs.value(letter) if inputs else letter
        for at, state in enumerate(states):
            if (taken := transition(model, at, letter)) is not None:
                state.transitions[value] = states[taken["to"]]
                if kind == "mealy":
                    state.output_fun[value] = outputs.value(taken["output"])
            elif not model.get("partial"):
                raise InvalidError(
                    f"{value!r} is no letter of the model, or its algebra is not `intervals` or `equality`"
                )
    automaton = machine(states[model["initial"]], states)
    automaton.compute_prefixes()
    return automaton


def _letters(model: Document, alphabet: Iterable[Any] | None, inputs: Names | None) -> list[Any]:
    if alphabet is not None:
        return [inputs.known_name(letter) if inputs else letter for letter in alphabet]
    letters = model["inputs"] if "inputs" in model else listed_letters(model["algebra"], _MOST_LETTERS)
    if letters is None:
        raise InvalidError('AALpy needs its letters listed\nhelp: name some, as in `to_aalpy("0123456789.")`')
    return list(letters)
