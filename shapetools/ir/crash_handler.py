"""If the process dies in C++, it says which pass, pattern and Python line were running."""

import faulthandler
from collections.abc import Iterator
from contextlib import contextmanager

from shapetools.bridge import native

_STANDARD_ERROR = 2


@contextmanager
def crash_handler() -> Iterator[None]:
    # Each handler calls the one before it, so the bridge's summary is printed last.
    native.arm_crash_handler()
    enable = not faulthandler.is_enabled()
    if enable:
        faulthandler.enable(_STANDARD_ERROR, all_threads=False)
    try:
        yield
    finally:
        if enable:
            faulthandler.disable()
        native.disarm_crash_handler()
