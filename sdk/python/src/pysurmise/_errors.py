"""What the package raises and warns with."""

import inspect
import warnings


class Error(Exception):
    """The system, a plugin or the disk failed, or a limit ended a run before it had a model."""

    __module__ = "pysurmise"


class InvalidError(Error, ValueError):
    """An option, a word or the data is at fault."""

    __module__ = "pysurmise"


class SurmiseWarning(UserWarning):
    """A reason to doubt a result, or a guess that was made about the data."""

    __module__ = "pysurmise"


def warn(message: str) -> None:
    """Warn at the caller's own line, however deep in the package this is."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, SurmiseWarning, stacklevel=level)
