"""Runs a pipeline, however it ends, and returns its model."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _pipeline
from ._engine import DONE, FOUND, STOPPED, Engine, StrPath, flags, log
from ._errors import Error, InvalidError, warn
from ._model import Model, read
from ._names import Names
from ._scratch import Scratch
from ._server import Server
from ._systems import Adapter

# A run that ends early and has no `out` keeps its files, unless it is this quick to repeat.
_SECONDS_WORTH_KEEPING = 10


def run(
    pipeline: StrPath | Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    *,
    plugins: Iterable[StrPath] = (),
    out: StrPath | None = None,
    resume: bool = False,
    fresh: bool = False,
    progress: bool = True,
) -> Model:
    """Run a pipeline file, or a dict of its keys. `overrides` is as `--set`: `{"limits.queries": 500}`.

    `plugins` are loaded for the run, and for the model if it needs one's algebra.
    """
    with Scratch() as scratch:
        job = Job(scratch, out, resume, fresh, progress)
        changes = {key: _pipeline.as_json(value, scratch, key) for key, value in (overrides or {}).items()}
        extra = flags(set=[f"{key}={json.dumps(value)}" for key, value in changes.items()])
        libraries = [os.path.abspath(plugin) for plugin in plugins]
        extra += flags(plugin=libraries)
        model = (
            job.run(pipeline, "model", extra)
            if isinstance(pipeline, Mapping)
            else job.run_file(pipeline, extra)
        )
        model._plugins += libraries
        return model


@dataclass
class Job:
    scratch: Scratch
    out: StrPath | None
    resume: bool
    fresh: bool
    progress: bool
    inputs: Names | None = None
    outputs: Names = field(default_factory=Names)
    adapters: Sequence[Adapter] = ()

    def run(self, pipeline: Mapping[str, Any], name: str, extra: Sequence[str] = ()) -> Model:
        """Its paths are relative to the working folder, as any others in a program are."""
        plugins = pipeline.get("plugins") or []
        model = self.run_file(_pipeline.write(pipeline, name, self.scratch), [*extra, "--base", os.getcwd()])
        model._plugins = [os.path.abspath(plugin) for plugin in plugins]
        return model

    def run_file(self, path: StrPath, extra: Sequence[str]) -> Model:
        if self.resume and self.out is None:
            raise InvalidError("`resume` needs `out`, the folder of the run to go on with")
        # The system may change the working folder.
        folder = self.scratch.folder / "out" if self.out is None else Path(self.out).absolute()
        if self.adapters:
            self.outputs.keep_in(folder / "python-names.jsonl", self.resume)
        options = flags(out=folder, resume=self.resume, fresh=self.fresh, json=True, supervised=True)
        started, is_finished = time.monotonic(), False
        try:
            with ExitStack() as resources:
                server = Server(self.scratch.folder, self.adapters, resources)
                arguments = ["run", *options, *extra, "--", path]
                engine = resources.enter_context(Engine(arguments, self.scratch, self.progress))
                interrupt = _attend(engine, server)
                model = self._model(engine, folder, interrupt)
                is_finished = model.summary["status"] != "stopped"
                return model
        finally:
            if not is_finished and self.out is None and time.monotonic() - started > _SECONDS_WORTH_KEEPING:
                _keep(folder)

    def _model(self, engine: Engine, folder: Path, interrupt: KeyboardInterrupt | None) -> Model:
        try:
            summary = json.loads(engine.result(DONE, FOUND, STOPPED) or "null")
        except Error as error:
            raise interrupt or error from None
        if summary is None:
            raise interrupt or engine.error()
        if summary.get("states") == 0:
            raise interrupt or Error(f"the run stopped before it had a model: {summary['statement']}")
        if summary["status"] == "stopped":
            warn(f"the run stopped early, and this is its best model so far: {summary['statement']}")
            # A finished model of an earlier run stays in place.
            if (folder / "unfinished" / "model.json").exists():
                folder /= "unfinished"
        elif interrupt:
            raise interrupt
        model = read(folder / "model.json", self.inputs, self.outputs)
        model.summary = summary
        return model


def _attend(engine: Engine, server: Server) -> KeyboardInterrupt | None:
    """Whatever is raised meanwhile, the engine first saves what it has, unless a second Ctrl-C comes."""
    try:
        server.serve(engine)
    except BaseException as cause:
        engine.warns = isinstance(cause, KeyboardInterrupt)
        engine.stop()
        try:
            engine.wait()
        finally:
            # What the clean-up raises is most likely an effect of the first failure.
            with suppress(Exception):
                server.finish()
        if not isinstance(cause, KeyboardInterrupt):
            raise
        return cause
    return None


def _keep(folder: Path) -> None:
    if (folder / "journal.jsonl").exists():
        with suppress(OSError):
            kept = shutil.move(folder, tempfile.mkdtemp(prefix="surmise-"))
            log.warning("The answers so far are kept. To go on, pass out=%r, resume=True", str(kept))
