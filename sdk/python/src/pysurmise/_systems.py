"""The caller's object or function, as an adapter that answers the engine's requests."""

from __future__ import annotations

import inspect
import reprlib
import sys
import threading
from typing import Any

from ._errors import InvalidError, warn
from ._names import Names, unboxed


def has_steps(system: object) -> bool:
    return hasattr(system, "step")


def warn_of_own_query(system: object) -> None:
    """A `SUL` may retry or clean its answers in `query`, which AALpy's learners call."""
    owners = [kind.__module__.partition(".")[0] for kind in type(system).__mro__ if "query" in vars(kind)]
    if "aalpy" in owners and owners[0] != "aalpy":
        warn(f"`{type(system).__name__}.query` is not called: only `pre`, `step` and `post` are")


class Adapter:
    """One copy of the system. All its calls come from one thread."""

    # The copies share their outputs' names.
    _naming = threading.Lock()

    def __init__(self, system: Any, inputs: Names | None, outputs: Names, takes_text: bool) -> None:
        """`inputs` names the letters if they are listed. A function that `takes_text` gets them joined."""
        if isinstance(system, type) and has_steps(system):
            raise InvalidError(f"`{system.__name__}` is a class\nhelp: pass `{system.__name__}()`")
        if has_steps(system) and not (hasattr(system, "pre") or hasattr(system, "reset")):
            raise InvalidError("the system has `step`, but neither `reset` nor AALpy's `pre`")
        if not has_steps(system) and not callable(system):
            raise InvalidError(
                f"cannot learn a `{type(system).__name__}`\nhelp: pass a function, an object with "
                "`reset` and `step`, or an oracle's table; `pysurmise.run` takes a pipeline"
            )
        methods = [getattr(system, name, None) for name in ("reset", "pre", "step", "post")]
        if any(map(inspect.iscoroutinefunction, [system, *methods])):
            raise InvalidError(
                "the system is asynchronous\nhelp: wrap its calls in `loop.run_until_complete`"
            )
        self._system, self._inputs, self._outputs, self._takes_text = system, inputs, outputs, takes_text
        self._needs_post = False
        self._word: Any = []

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            match request["op"]:
                case "script":
                    return {"outputs": self._play(request["reset"], request["inputs"], request["expected"])}
                case "reset":
                    self._reset()
                    return {}
                case "step":
                    return {"output": self._name(self._step(request))}
                case "accepts":
                    return {"accepts": _verdict(self._judge(request["word"]))}
                case _:
                    return {"label": self._name(self._judge(request["word"]))}
        except Exception as error:
            if sys.version_info >= (3, 11):
                error.add_note(f"Surmise was asking {_excerpt(self._word)}")
            raise

    def finish(self) -> None:
        """AALpy follows each `pre` with one `post`."""
        if self._needs_post:
            self._needs_post = False
            self._system.post()

    def _reset(self) -> None:
        self.finish()
        self._word = []
        if hasattr(self._system, "pre"):
            self._system.pre()
            self._needs_post = hasattr(self._system, "post")
        else:
            self._system.reset()

    def _step(self, letter: Any) -> Any:
        name, arguments = (letter, {}) if type(letter) is str else (letter["input"], letter.get("arguments"))
        value = self._inputs.value(name) if self._inputs else name
        self._word.append({"input": value, "arguments": arguments} if arguments else value)
        return self._system.step(value, **arguments) if arguments else self._system.step(value)

    def _play(self, reset: bool, inputs: list[Any], expected: list[str]) -> list[str]:
        if reset:
            self._reset()
        outputs = []
        for letter, wanted in zip(inputs, [None] * (len(inputs) - len(expected)) + expected, strict=True):
            outputs.append(self._name(self._step(letter)))
            if wanted is not None and wanted != outputs[-1]:
                break
        return outputs

    def _judge(self, word: Any) -> Any:
        """A function's result, or the last output of a system with steps."""
        if self._inputs and not self._takes_text:
            word = self._inputs.values(word)
        if not has_steps(self._system):
            self._word = word
            return self._system(word)
        self._reset()
        self._word = word
        # As in AALpy, `None` asks for the output of the initial state.
        return [self._system.step(letter) for letter in word or [None]][-1]

    def _name(self, output: Any) -> str:
        with self._naming:
            return self._outputs.name(output)


def _verdict(result: Any) -> bool:
    """Anything false rejects. But to take a label or `(False, reason)` for true would give a wrong model."""
    result = unboxed(result)
    is_plain = type(result) in (bool, int) and result == 1
    if result and not is_plain and type(result).__name__ != "Match":
        raise TypeError(
            f"the system returned {_excerpt(result)}, which is neither true nor false: "
            'return a `bool`, or pass `machine="labeller"` to learn its answers as labels'
        )
    return bool(result)


def _excerpt(value: object) -> str:
    shortener = reprlib.Repr()
    shortener.maxlist, shortener.maxstring, shortener.maxother = 60, 300, 100
    return shortener.repr(value)
