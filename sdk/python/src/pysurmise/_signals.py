"""`classify` and `monitor`: formulas from recordings, and on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _samples
from ._engine import StrPath, command, flags
from ._errors import InvalidError
from ._labels import label_names
from ._model import Model
from ._run import Job
from ._scratch import Scratch


def classify(
    samples: Any,
    labels: Any = None,
    *,
    signals: Sequence[str] | None = None,
    test: Any = None,
    data: Mapping[str, Any] | None = None,
    out: StrPath | None = None,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Learn a formula that tells the labels apart, or bounds on healthy recordings.

    `samples` is an array of traces × signals × samples, a data frame with a row for each sample, a list of
    frames, or a path. `labels` has one for each trace or row, or names their column. `signals` names an
    array's signals, or picks a frame's. `test` is more samples, or a tuple of samples and labels.
    `data` has the keys of `[data]`, and `options` are any other keys of a `classify` pipeline.
    """
    keys = dict(data or {})
    if signals is not None:
        keys["signals"] = list(signals)
    with Scratch() as scratch:
        job = Job(scratch, out, False, False, progress, outputs=label_names())
        keys["train"] = Path(_samples.write(samples, "samples", keys, scratch, labels, job.outputs))
        if test is not None:
            if isinstance(test, tuple) and len(test) != 2:
                raise InvalidError(
                    "`test` is samples that have their labels, or a tuple of samples and labels"
                )
            test, labels = test if isinstance(test, tuple) else (test, None)
            keys["test"] = Path(_samples.write(test, "test", keys, scratch, labels, job.outputs))
        return job.run({"pipeline": "classify", "data": keys, **options}, "signals")


def monitor(
    formula: StrPath, samples: Any, *, series: bool = False, violations: bool = False, **options: Any
) -> list[dict[str, Any]]:
    """Check a formula on samples as `classify` takes them, and return the lines of `surmise monitor`.

    There is one for each trace; with `series`, for each sample; and with `violations`, for each stretch where
    the formula fails. `options` are that command's other flags, such as `signals` and `time_column`.
    """
    with Scratch() as scratch:
        path = _samples.write(samples, "samples", options, scratch)
        start = ["monitor", *flags(series=series, violations=violations, **options)]
        lines = _samples.verdicts(command(scratch, start, formula, path))
    # A violation's first line serves a stream, and its second says all that the first does.
    return [line for line in lines if not violations or "end" in line]
