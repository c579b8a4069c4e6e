import contextlib
import sys

import pytest


@pytest.fixture
def python_calls():
    """Lists the calls of Python functions with these names."""

    @contextlib.contextmanager
    def watching(*names):
        calls = []

        def note(frame, event, argument):
            if frame.f_code.co_name in names:
                calls.append(frame.f_code.co_name)

        sys.settrace(note)
        try:
            yield calls
        finally:
            sys.settrace(None)

    return watching
