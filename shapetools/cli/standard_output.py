"""Makes a full or closed standard output an ordinary error, whoever prints."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from shapetools.errors import ShapetoolsError

_DESCRIPTOR = 1


class _Descriptor(io.FileIO):
    failure: Exception | None = None

    def write(self, data: Any) -> int:
        if self.failure:  # The buffer tries again, at the latest when Python exits.
            return len(data)
        try:
            return super().write(data)
        except BrokenPipeError as error:
            self.failure = error
        except OSError as error:
            self.failure = ShapetoolsError(f"cannot write to standard output: {error.strerror}")
        raise self.failure


@contextmanager
def checked_standard_output() -> Iterator[None]:
    original = sys.stdout
    if original is not sys.__stdout__:  # Whoever has redirected it is in charge.
        yield
        return
    if original is None:
        # Writes then fail, and do not land in the next file that is opened.
        os.dup2(os.open(os.devnull, os.O_RDONLY), _DESCRIPTOR)
    descriptor = _Descriptor(_DESCRIPTOR, "w", closefd=False)
    sys.stdout = stream = io.TextIOWrapper(
        io.BufferedWriter(descriptor),
        encoding=getattr(original, "encoding", None),
        errors=getattr(original, "errors", None),
        line_buffering=descriptor.isatty() or getattr(original, "write_through", False),
    )
    try:
        yield
    finally:
        sys.stdout = original
        stream.flush()
    if descriptor.failure:
        raise descriptor.failure
