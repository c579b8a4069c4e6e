"""Programs, forks and scratch folders, none of which outlives a stop."""

import errno
import os
import shutil
import signal
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from shapetools.errors import ShapetoolsError
from shapetools.system.signals import owning

_SECONDS_TO_DIE = 2


@contextmanager
def scratch_folder() -> Iterator[Path]:
    def make() -> str:
        try:
            return tempfile.mkdtemp(prefix="shapetools-")
        except OSError as error:
            raise ShapetoolsError(f"cannot make a temporary folder: {error.strerror}") from None

    with owning(make, lambda folder: shutil.rmtree(folder, ignore_errors=True)) as folder:
        try:
            yield Path(folder).resolve()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise ShapetoolsError(
                f"cannot write a temporary file in '{os.path.dirname(folder)}': {error.strerror}"
            ) from None


def run_program(
    command: Sequence[str | Path],
    *,
    input: str | bytes | None = None,
    timeout: float | None = None,
    env: Mapping[str, str] = os.environ,
    **options: Any,
) -> subprocess.CompletedProcess[Any]:
    """As `subprocess.run` with `capture_output`, which would leave a compiler's own children."""

    def start() -> subprocess.Popen[Any]:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Killed, it cannot remove its temporary files.
            env={**env, "TMPDIR": str(folder)},
            **options,
        )

    with scratch_folder() as folder, owning(start, _end_program) as process:
        output, errors = process.communicate(input, timeout)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def fork(action: Callable[[], object]) -> int:
    """Gives the id of a copy of this process that does only this. `end_fork` cleans it up."""
    with warnings.catch_warnings():
        # The copy waits for no other thread, whatever Python and JAX fear.
        warnings.simplefilter("ignore")
        child = os.fork()
    if not child:
        try:
            action()
        finally:
            os._exit(1)
    return child


def end_fork(child: int) -> None:
    _kill_tree(child)
    with suppress(ChildProcessError):  # Where SIGCHLD is ignored.
        os.waitpid(child, 0)


def _end_program(process: subprocess.Popen[Any]) -> None:
    if process.returncode is None:
        end_fork(process.pid)  # `wait` has a lock, which the code that a signal stopped may hold.
        process.returncode = -signal.SIGKILL
    for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
        with suppress(OSError):
            pipe.close()


def _kill_tree(child: int) -> None:
    """A process group of its own would be simpler, but would cut it off from the terminal."""
    tree: set[int] = set()
    generation = {child} if _parent_of(child) == os.getpid() else set()
    while generation:
        _send(signal.SIGSTOP, generation)  # So that they start no more.
        tree |= generation
        running = (int(name) for name in os.listdir("/proc") if name.isdigit())
        generation = {one for one in running if _parent_of(one) in tree} - tree
    _send(signal.SIGKILL, tree)
    deadline = time.monotonic() + _SECONDS_TO_DIE
    while any(map(_parent_of, tree - {child})) and time.monotonic() < deadline:
        time.sleep(0.002)


def _send(number: int, processes: set[int]) -> None:
    for process in processes:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(process, number)


def _parent_of(process: int) -> int | None:
    """None if it has ended."""
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            state, parent, *_ = file.read().rpartition(b")")[2].split()
    except (OSError, ValueError):
        return None
    return None if state in b"ZX" else int(parent)
