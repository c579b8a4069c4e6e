"""If the process dies in C++, it says which pass, pattern and Python line were running."""

import faulthandler
from collections.abc import Iterator
from contextlib import contextmanager

from shapetools.bridge import native

_STANDARD_ERROR = 2


@contextmanager
def last_words() -> Iterator[None]:
    # Each handler calls the one before it, so the bridge's summary is printed last.
    native.arm_last_words()
    enable = not faulthandler.is_enabled()
    if enable:
        faulthandler.enable(_STANDARD_ERROR, all_threads=False)
    try:
        yield
    finally:
        if enable:
            faulthandler.disable()
        native.disarm_last_words()
