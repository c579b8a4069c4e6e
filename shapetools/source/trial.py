"""Tries what may abort, or cannot be undone, in a copy of this process first."""

import contextlib
import faulthandler
import os
import warnings
from collections.abc import Callable
from typing import IO, NoReturn

from shapetools.errors import ShapetoolsError, UsageError


def rehearse(action: Callable[[], object], name: str) -> None:
    """Raises what `action` would raise, or an error if it would die. `name` is what it loads."""
    import pickle
    import tempfile

    with tempfile.TemporaryFile() as outcome, tempfile.TemporaryFile() as log:
        with warnings.catch_warnings():
            # The copy starts no thread and waits for none.
            warnings.simplefilter("ignore", DeprecationWarning)
            child = os.fork()
        if not child:
            _act(action, outcome, log)
        with contextlib.suppress(ChildProcessError):  # Where SIGCHLD is ignored.
            os.waitpid(child, 0)
        outcome.seek(0)
        log.seek(0)
        verdict, words = outcome.read(), log.read().decode(errors="replace").strip()
    if not verdict:
        said = "".join(f"\n  {line}" for line in words.splitlines()[-4:])
        raise UsageError(f"cannot load '{name}': MLIR would crash on it{said}")
    if error := pickle.loads(verdict):
        raise error


def _act(action: Callable[[], object], outcome: IO[bytes], log: IO[bytes]) -> NoReturn:
    try:
        import pickle
        import resource

        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
        failure = None
        try:
            action()
        except ShapetoolsError as error:
            failure = error
        except Exception as error:
            failure = ShapetoolsError(f"{type(error).__name__}: {error}")
        os.write(outcome.fileno(), pickle.dumps(failure))
    finally:
        os._exit(0)
