"""An array of recordings, as a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, repeat
from pathlib import Path
from typing import Any

from ._cells import is_list, listed, write_csv
from ._errors import InvalidError, warn
from ._scratch import Scratch

# A last axis that is shorter than this is more likely one of signals.
_FEW_SAMPLES = 10


class Array:
    """Traces × signals × samples. Traces may differ in length, and one signal needs no axis of its own."""

    def __init__(self, samples: Any, signals: Sequence[str] | None, step: float) -> None:
        if not is_list(samples) or len(samples) == 0:
            raise InvalidError("samples are an array of traces × signals × samples, a data frame, or a path")
        self._traces = [samples] if not is_list(next(iter(samples))) else samples
        self._step = step
        first = self._signals_of(0, next(iter(self._traces)))
        self.signals = [f"x{at}" for at in range(len(first))] if signals is None else list(signals)
        if taken := {"trace", "time", "label"}.intersection(self.signals):
            raise InvalidError(f"a signal of an array cannot be named `{taken.pop()}`")
        shape = len(self._traces), len(first), len(first[0])
        if signals is None and (shape[1] > shape[2] or shape[2] < min(shape[0], _FEW_SAMPLES)):
            warn(
                f"the array is read as {shape[0]} traces × {shape[1]} signals × {shape[2]} samples. If "
                "that is right, name the `signals`. If not, use `swapaxes`, or for one recording a data frame"
            )

    def __len__(self) -> int:
        return len(self._traces)

    def write(
        self, origin: str, scratch: Scratch, labels: Callable[[int, int], Iterable[str]] | None
    ) -> Path:
        """`labels` takes a trace's number and length, and gives a label for each of its samples."""
        lengths: list[int] = []

        def rows() -> Iterator[Iterable[Any]]:
            for number, trace in enumerate(self._traces):
                signals = self._signals_of(number, trace)
                if len(signals) != len(self.signals):
                    raise InvalidError(
                        f"trace {number} has {len(signals)} signals, and should have {self.signals}\n"
                        "help: an array is traces × signals × samples"
                    )
                lengths.append(len(signals[0]))
                labelled = [] if labels is None else [labels(number, lengths[-1])]
                times = (at * self._step for at in count())
                yield from zip(repeat(number), times, *signals, *labelled, strict=False)

        def place(line: int) -> str:
            sample = line - 2
            for number, length in enumerate(lengths):
                if 0 <= sample < length:
                    return f"{origin}, trace {number}, sample {sample}"
                sample -= length
            return origin

        path = scratch.file(f"{origin}.csv", origin, place)
        write_csv(path, ["trace", "time", *self.signals, *["label"] * (labels is not None)], rows())
        return path

    @staticmethod
    def _signals_of(number: int, trace: Any) -> list[list[Any]]:
        trace = listed(trace)
        if is_list(trace) and len(trace):
            signals = list(map(listed, trace)) if is_list(trace[0]) else [trace]
            lengths = {len(it) if is_list(it) and len(it) and not is_list(it[0]) else 0 for it in signals}
            if len(lengths) == 1 and 0 not in lengths:
                return signals
        raise InvalidError(f"trace {number} is not signals × samples, with as many samples in each signal")
