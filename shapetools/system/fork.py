"""Does what may abort, or cannot be undone, in a fork of this process."""

import contextlib
import faulthandler
import os
import traceback
from collections.abc import Callable
from typing import IO, NoReturn, TypeVar

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.system.signals import owning

T = TypeVar("T")


class Crash(Exception):
    """The fork died, having printed `output`."""

    def __init__(self, output: str) -> None:
        super().__init__("".join(f"\n  {line}" for line in output.splitlines()[-4:]))
        self.output = output


def dry_run(action: Callable[[], object], name: str) -> None:
    """Raises what `action` would raise, or an error if it would die. `name` is what it loads."""

    def without_result() -> None:
        action()

    try:
        in_a_fork(without_result)
    except Crash as crash:
        raise UsageError(f"cannot load '{name}': MLIR would crash on it{crash}") from None


def in_a_fork(action: Callable[[], T]) -> T:
    """Gives what `action` returns there, or raises what it raises, or a `Crash`."""
    import pickle
    import tempfile

    from shapetools.system.processes import end_fork, fork

    with tempfile.TemporaryFile() as outcome, tempfile.TemporaryFile() as log:
        with (
            owning(lambda: fork(lambda: _act(action, outcome, log)), end_fork) as child,
            contextlib.suppress(ChildProcessError),  # Where SIGCHLD is ignored.
        ):
            os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        outcome.seek(0)
        log.seek(0)
        try:
            result, error = pickle.load(outcome)
        except (EOFError, pickle.UnpicklingError):
            raise Crash(log.read().decode(errors="replace").strip()) from None
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def _act(action: Callable[[], object], outcome: IO[bytes], log: IO[bytes]) -> NoReturn:
    try:
        import pickle
        import resource

        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
        result = None
        failure: Exception | None = None
        try:
            result = action()
        except ShapetoolsError as error:
            # With tblib, which Dask installs, the chain would be pickled too, and may not be.
            error.__cause__ = error.__context__ = None
            failure = error
        except Exception:  # A bug of ours. Its own class might not survive pickling.
            failure = RuntimeError(f"in a fork:\n{traceback.format_exc()}")
        pickle.dump((result, failure), outcome)
        outcome.flush()
    finally:
        os._exit(0)
