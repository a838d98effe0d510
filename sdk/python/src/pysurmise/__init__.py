"""Surmise turns a black box into a model that a person can read.

Each function writes a pipeline or a command line, and runs the `surmise` binary that came with this package.
"""

from ._errors import Error, InvalidError, SurmiseWarning
from ._learn import learn
from ._logs import departures, mine
from ._model import Model, load
from ._questions import audit, diff, find, sample
from ._run import run
from ._signals import classify, monitor

__all__ = [
    "Error",
    "InvalidError",
    "Model",
    "SurmiseWarning",
    "audit",
    "classify",
    "departures",
    "diff",
    "find",
    "learn",
    "load",
    "mine",
    "monitor",
    "run",
    "sample",
]
