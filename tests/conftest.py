import contextlib
import fcntl
import gc
import os
import signal
import sys

import pytest

from support.plugins import build_toy

pytest_plugins = ["support.skips"]


def pytest_collection_finish():
    gc.freeze()  # Or else every full collection, also in a fork, goes through all the tests.


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """Compiled code is not taken from the user's cache, nor left in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell's background job starts with SIGINT ignored, and its children would inherit that."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(scope="session")
def toy_plugin(tmp_path_factory):
    """The ODS dialect in support/toy, built: see `support.plugins.ToyPlugin`."""
    base = tmp_path_factory.getbasetemp()
    # The folders of xdist's workers share a parent, so that one of them can build it for all.
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "toy"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return build_toy(folder)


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
