"""The progress of a long run, on stderr."""

import sys
import time

# Seconds until the first line, and between lines.
_REDRAWN = (1.0, 0.0)
_APPENDED = (5.0, 30.0)


class Progress:
    """One line that is redrawn, in a terminal or a notebook. Anywhere else, a line now and then."""

    def __init__(self) -> None:
        self._redraws = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        patience, self._interval = _REDRAWN if self._redraws else _APPENDED
        self._started = time.monotonic()
        self._due = self._started + patience
        self._width = 0

    def show(self, status: str) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + self._interval
        line = f"surmise: {status} [{now - self._started:.0f} s]"
        if self._redraws:
            _write("\r" + line.ljust(self._width))
            self._width = len(line)
        else:
            _write(line + "\n")

    def clear(self) -> None:
        if self._width:
            _write("\r" + " " * self._width + "\r")
            self._width = 0


def _write(text: str) -> None:
    # A closed stderr must not end the run.
    try:
        if sys.stderr is not None:
            print(text, end="", file=sys.stderr, flush=True)
    except (OSError, ValueError):
        pass
