"""Words, between the caller's values and the engine's JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._errors import InvalidError
from ._names import Names, unboxed


def encode(word: Any, inputs: Names | None, is_text: bool) -> Any:
    """`inputs` names the letters if they are listed. A word `is_text` if its letters are characters."""
    word = unboxed(word)
    if not isinstance(word, Iterable) or isinstance(word, Mapping):
        raise InvalidError(f"a word is a string or a list of letters, not {word!r}")
    if inputs is None:
        letters = word if isinstance(word, str) else [_plain(letter) for letter in word]
    elif isinstance(word, str) and not is_text:
        raise InvalidError(f"a word is a list of inputs, not the string {word!r}")
    else:
        letters = [_with_input(letter, inputs.known_name) for letter in word]
    are_characters = is_text and all(isinstance(letter, str) and len(letter) == 1 for letter in letters)
    return "".join(letters) if are_characters else letters


def decode(word: Any, inputs: Names | None) -> Any:
    if word is None or inputs is None:
        return word
    letters = [_with_input(letter, inputs.value) for letter in word]
    return word if isinstance(word, str) and letters == list(word) else letters


def _with_input(letter: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(letter, Mapping) and letter.keys() == {"input", "arguments"}:
        return {"input": convert(letter["input"]), "arguments": _plain(letter["arguments"])}
    return convert(letter)


def _plain(value: Any) -> Any:
    value = unboxed(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(_plain, value))
    if not isinstance(value, str | int | float | None):
        raise InvalidError(f"{value!r} is no letter of an algebra")
    return value
