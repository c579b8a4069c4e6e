"""Shows on a terminal how far a long compilation has come."""

import shutil
import sys
import time

_QUIET_SECONDS = 0.5


class Progress:
    def __init__(self) -> None:
        self._start = time.monotonic()
        self._is_shown = False

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_shown:
            self._write("")

    def show(self, step: str) -> None:
        seconds = time.monotonic() - self._start
        if seconds > _QUIET_SECONDS and sys.stderr is not None and sys.stderr.isatty():
            self._is_shown = True
            line = f"shapetools: {seconds:.0f} s, {' '.join(step.split())}"
            self._write(line[: shutil.get_terminal_size().columns - 1])

    def _write(self, line: str) -> None:
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
