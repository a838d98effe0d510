"""A model, held in memory: it outlives its run's folder, and leaves no process running."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _aalpy, _automaton, _samples
from ._engine import StrPath, command, flags, json_lines
from ._errors import InvalidError, warn
from ._frames import is_frame, table_of
from ._names import Names
from ._scratch import Scratch
from ._words import encode

_FORMATS = {".dot": "dot", ".gv": "dot", ".html": "html", ".htm": "html"}
# Under this key, a saved file has the values that its names stand for. The engine passes over it.
_VALUES = "python"


class Model:
    """An automaton or a classifier of signals. `learn`, `mine`, `classify`, `run` and `load` return one."""

    __module__ = "pysurmise"

    summary: dict[str, Any]
    """The run's `summary.json`. It is empty for a model that was loaded without one."""

    def __init__(self, text: str, inputs: Names | None, outputs: Names) -> None:
        self.summary = {}
        self._text, self._document = text, json.loads(text)
        has_names = inputs is not None or "inputs" in self._document
        self._inputs, self._outputs = (inputs or Names()) if has_names else None, outputs
        self._report: str | None = None
        self._plugins: list[str] = []

    @property
    def kind(self) -> str:
        """As in `model.json`: `mealy`, `sfa`, `labeller`, `stl` and so on."""
        return str(self._document["kind"])

    @property
    def states(self) -> int:
        """The number of an automaton's states."""
        if self._reads_signals:
            raise AttributeError("a model of signals has no states")
        return len(self._document["states"])

    def __call__(self, word: Any) -> Any:
        """The outputs, the verdict or the label of a word. What is unknown is `None`."""
        if self._reads_signals:
            raise InvalidError("a model of signals takes no word\nhelp: use `predict`")
        answer = _automaton.answer(self._document, self._encode(word := _once(word)))
        if answer is None:
            return self.predict([word])[0]
        self._warn_if_unfinished()
        return self._decode_answer(answer)

    def predict(self, samples: Any, **options: Any) -> list[Any]:
        """An automaton's answer to each word of a list; or the `label` of each line of `evaluate`."""
        if self._reads_signals:
            return [line["label"] for line in self.evaluate(samples, **options)]
        if isinstance(samples, str):
            raise InvalidError(f"`predict` takes a list of words\nhelp: for one, call `model({samples!r})`")
        if is_frame(samples) or isinstance(samples, Mapping):
            raise InvalidError("`predict` takes a list of words\nhelp: pass the column that has them")
        with Scratch() as scratch:
            path = scratch.file("words.jsonl", "the words", lambda line: f"word {line - 1}")
            path.write_text("".join(json.dumps(self._encode(word)) + "\n" for word in samples), "ascii")
            printed = self._command(scratch, ["eval", *flags(**options)], path)
        return list(map(self._decode_answer, json_lines(printed)))

    def evaluate(self, samples: Any, **options: Any) -> list[dict[str, Any]]:
        """The lines of `surmise eval` on signals: one for each trace, window or row.

        `options` are that command's flags, such as `window` and `time_column`.
        """
        if not self._reads_signals:
            raise InvalidError("an automaton takes no signals\nhelp: use `predict`")
        table = table_of(samples, options)
        with Scratch() as scratch:
            path = _samples.write(
                samples if table is None else table, "samples", options, scratch, trained=self._document
            )
            lines = _samples.verdicts(self._command(scratch, ["eval", *flags(**options)], path))
        if table is not None and self.kind == "stl-envelope":
            for role in ("trace", "time"):
                if (trained := self._document["columns"].get(role)) in table.columns:
                    options.setdefault(f"{role}_column", trained)
            lines = _samples.in_order_of_rows(lines, table)
        return [line | {"label": self._outputs.value(line["label"])} for line in lines]

    def export(self, to: str) -> str:
        """The model as `dot`, `compact-dot`, `mermaid`, `html`, `json`, `regex`, `stl` or `rtamt`."""
        if to == "html" and self._report is not None:
            return self._report
        with Scratch() as scratch:
            return self._command(scratch, ["export", *flags(to=to)]).removesuffix("\n")

    def save(self, path: StrPath) -> None:
        """Write a model file for `load` and the commands; or, by the extension, DOT or the report."""
        path = Path(path, "model.json") if os.path.isdir(path) else Path(path)
        to = _FORMATS.get(path.suffix.lower())
        path.write_text(self.export(to) + "\n" if to else self._with_values(), "utf-8")

    def to_aalpy(self, alphabet: Iterable[Any] | None = None) -> Any:
        """AALpy's `MealyMachine`, `Dfa` or `MooreMachine`. `alphabet` picks among many letters."""
        self._warn_if_unfinished()
        if "word_length" in self._document:
            warn(f"the model claims nothing about words longer than {self._document['word_length']}")
        return _aalpy.convert(self._document, alphabet, self._inputs, self._outputs)

    def __repr__(self) -> str:
        size = f"labels {self._document['labels']}" if self._reads_signals else f"{self.states} states"
        status = self.summary.get("status", "unfinished" * bool(self._document.get("unfinished")))
        return f"<pysurmise.Model: {', '.join(filter(None, (self.kind, size, status)))}>"

    def _repr_html_(self) -> str:
        # The frame keeps the report's script and style apart from the notebook's.
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.export("html"))}" title="Report"'
            ' style="width: 100%; height: 720px; border: 1px solid #ccc; resize: vertical"></iframe>'
        )

    @property
    def _reads_signals(self) -> bool:
        return "states" not in self._document

    def _with_values(self) -> str:
        values = {"inputs": self._inputs and self._inputs.literals(), "outputs": self._outputs.literals()}
        if not any(values.values()):
            return self._text
        # The engine's layout, a line for each state, stays.
        return f'{self._text.rstrip()[:-1].rstrip()},\n "{_VALUES}":{json.dumps(values)}\n}}\n'

    def _encode(self, word: Any) -> Any:
        if isinstance(word, str) and "inputs" in self._document:
            word = _typed_inputs(word, self._document["inputs"])
        return encode(word, self._inputs, bool(self._document.get("words_are_strings")))

    def _decode_answer(self, answer: Any) -> Any:
        return self._outputs.values(answer) if isinstance(answer, list) else self._outputs.value(answer)

    def _warn_if_unfinished(self) -> None:
        if self._document.get("unfinished"):
            warn("the model is unfinished: its run had stopped, so it may be wrong")

    def _write(self, scratch: Scratch, name: str = "model") -> Path:
        path = scratch.file(f"{name}.json", "the model" if name == "model" else f"the model `{name}`")
        path.write_text(self._text, "utf-8")
        return path

    def _command(self, scratch: Scratch, start: list[str], *arguments: StrPath) -> str:
        return command(scratch, [*start, *flags(plugin=self._plugins)], self._write(scratch), *arguments)


def load(path: StrPath, *, plugins: Iterable[StrPath] = ()) -> Model:
    """Open a `model.json`, an automaton in DOT, or a run's folder. `plugins` are those of its algebra."""
    path = Path(path, "model.json") if os.path.isdir(path) else Path(path)
    with Scratch() as scratch:
        # The engine checks the file, and knows all its forms.
        model = Model(command(scratch, ["export", "--to=json"], path), None, Names())
    model._plugins = [os.path.abspath(plugin) for plugin in plugins]
    saved = _json_object(path)
    try:
        values = saved.get(_VALUES, {})
        model._inputs = Names.from_literals(values["inputs"]) if values.get("inputs") else model._inputs
        model._outputs = Names.from_literals(values.get("outputs") or {})
    except (AttributeError, TypeError, ValueError, SyntaxError, MemoryError, RecursionError):
        raise InvalidError(f"`{_VALUES}` does not map names to Python's literals\n --> {path}") from None
    if path.name == "model.json":
        _add_run(model, path.parent)
    return model


def read(path: Path, inputs: Names | None, outputs: Names) -> Model:
    """The model that a run has just written. Its file gains the values, for `load` to give back."""
    model = Model(path.read_text("utf-8"), inputs, outputs)
    _add_run(model, path.parent)
    if (text := model._with_values()) != model._text:
        draft = path.with_name(".python-model.json")
        draft.write_text(text, "utf-8")
        draft.replace(path)
    return model


def as_model(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)


def _add_run(model: Model, folder: Path) -> None:
    summary = _json_object(folder / "summary.json")
    if summary.get("format") == "surmise-summary" and summary.get("states") == getattr(model, "states", None):
        model.summary = summary
        if (folder / "report.html").is_file():
            model._report = (folder / "report.html").read_text("utf-8")


def _json_object(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or is something else, such as DOT."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _typed_inputs(text: str, inputs: list[str]) -> list[str]:
    """One input; a letter for each input, if all are single letters; or else inputs between spaces."""
    if text in inputs:
        return [text]
    return list(text) if max(map(len, inputs), default=0) == 1 and set(text) <= set(inputs) else text.split()


def _once(word: Any) -> Any:
    """An iterator can be read only once."""
    return list(word) if hasattr(word, "__next__") else word
