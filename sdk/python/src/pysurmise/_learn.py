"""`learn`: questions the caller's object or function."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ._engine import StrPath
from ._errors import InvalidError
from ._model import Model
from ._names import Names, spell
from ._pipeline import verbatim
from ._run import Job
from ._scratch import Scratch
from ._server import socket_path
from ._systems import Adapter, has_steps, warn_of_own_query
from ._words import encode

# A call of the caller's own may take as long as it likes: Ctrl-C reaches it. These are the oracle's utmost.
_PATIENCE = {"timeout_ms": 86_400_000, "max_reply_bytes": 1 << 28}
_EXAMPLES = ("accept", "reject", "words", "tokens")


def learn(
    system: Any,
    inputs: Iterable[Any] | None = None,
    *,
    machine: Literal["mealy", "acceptor", "labeller"] | None = None,
    accept: Iterable[Any] | None = None,
    reject: Iterable[Any] | None = None,
    out: StrPath | None = None,
    resume: bool = False,
    fresh: bool = False,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Question a system, and return its automaton.

    `system` is an object with `reset` and `step`, or an AALpy `SUL`; a list of such copies; a function of a
    word; or a dict with the keys of `[oracle]`. `inputs` lists the letters, which may be any values.
    `accept` and `reject` are examples of words. `options` are any other keys of a `learn` pipeline.

    `out` is a folder for the run's files, from whose journal `resume` goes on. Ctrl-C returns the best
    model so far, with a warning.
    """
    examples = dict(options.pop("examples", None) or {})
    for key, words in (("accept", accept), ("reject", reject)):
        if words is not None:
            examples[key] = [*_listed(examples.get(key, ()), key), *_listed(words, key)]
    with Scratch() as scratch:
        job = Job(scratch, out, resume, fresh, progress)
        if isinstance(system, Mapping):
            stated = {"inputs": None if inputs is None else list(inputs), "machine": machine}
            name, options["oracle"] = (
                str(system.get("kind")),
                {**stated, **system, **options.get("oracle", {})},
            )
            is_text = False
        else:
            name, is_text = _connect(system, inputs, machine, job, options)
        for key in examples.keys() & _EXAMPLES:
            words = _listed(examples[key], key)
            examples[key] = [verbatim(encode(word, job.inputs, is_text)) for word in words]
        return job.run({"pipeline": "learn", **options, "examples": examples or None}, name)


def _connect(
    system: Any, inputs: Iterable[Any] | None, machine: str | None, job: Job, options: dict[str, Any]
) -> tuple[str, bool]:
    """Fill in the job and the options. Return the system's name, and whether its words are text."""
    copies = _copies(system, options)
    warn_of_own_query(copies[0])
    machine = machine or ("mealy" if has_steps(copies[0]) else "acceptor")
    name = getattr(copies[0], "__name__", type(copies[0]).__name__)
    oracle = {"kind": "socket", "path": socket_path(job.scratch.folder, "{worker}"), "name": name}
    oracle |= {"machine": machine, "scripts": True, **_PATIENCE}
    is_text = takes_text = False
    if inputs is not None:
        job.inputs, letters = Names(_input_name), list(inputs)
        names = list(map(job.inputs.name, letters))
        if machine == "mealy":
            oracle["inputs"] = verbatim(names)
        elif options.get("algebra") is not None:
            raise InvalidError("`inputs` and `algebra` both say what the letters are\nhelp: leave one out")
        else:
            is_text = all(len(name) == 1 for name in names)
            takes_text = is_text and names == letters
            domain = "char" if is_text else "string"
            options["algebra"] = {"kind": "equality", "domain": domain, "values": names}
    job.adapters = [Adapter(copy, job.inputs, job.outputs, takes_text) for copy in copies]
    if machine == "mealy" and not has_steps(copies[0]):
        raise InvalidError('a function has no steps\nhelp: learn it as an "acceptor" or a "labeller"')
    options["oracle"], options["workers"] = {**oracle, **options.get("oracle", {})}, len(copies)
    return name, is_text


def _copies(system: Any, options: Mapping[str, Any]) -> list[Any]:
    workers = options.get("workers")
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= 1024):
        raise InvalidError(f"`workers` is a number from 1 to 1024, not {workers!r}")
    copies = list(system) if isinstance(system, list | tuple) else [system] * (workers or 1)
    if not copies or workers not in (None, len(copies)):
        raise InvalidError(f"the list has {len(copies)} copies of the system, and needs one for each worker")
    if has_steps(copies[0]) and len(set(map(id, copies))) < len(copies):
        raise InvalidError(
            "workers that share one system would reset each other\nhelp: pass a list of copies"
        )
    return copies


def _input_name(value: object) -> str:
    return spell(value) or repr(value)


def _listed(words: Iterable[Any], key: str) -> list[Any]:
    if isinstance(words, str):
        raise InvalidError(f"`{key}` is a list of words\nhelp: write `{key}=[{words!r}]`")
    return list(words)
