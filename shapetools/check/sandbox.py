"""A forked process in which a call may abort, hang or eat memory without harm."""

import os
import resource
import select
import signal
import tempfile
import traceback
import weakref
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import Generic, TypeVar, TypeVarTuple, cast

from shapetools.check.events import Event, Finished, Journal, Send
from shapetools.errors import UsageError
from shapetools.system.cpu_time import own_seconds, usage_of_session
from shapetools.system.processes import end_fork, fork
from shapetools.system.signals import clean_up, own, undisturbed

_MAX_EXTRA_MEMORY = 2 << 30
_MAX_GROWTH = 1 << 29
"""Then the process is replaced, since a context never frees its types and attributes."""
_POLL_INTERVAL = 0.1
_SECONDS_TO_RESTART = 0.01
_PATIENCE_WITH_SLEEP = 4
_MAX_LOG = 1 << 16
_abandoned: weakref.WeakSet[object] = weakref.WeakSet()

W = TypeVar("W")
Ts = TypeVarTuple("Ts")
T = TypeVar("T")


def abandon(worker: object) -> None:
    """Makes every call of this worker end soon, with a `CancelledError`."""
    _abandoned.add(worker)


@dataclass(frozen=True)
class Crash:
    """The process has died, or was killed after a timeout."""

    timed_out: bool
    stderr: str


class WorkerBug(RuntimeError):
    """An unexpected exception in shapetools' own code. The message has the worker's traceback."""


@dataclass(frozen=True)
class _Request:
    method: Callable[..., object]
    calls: Sequence[tuple[object, ...]]


@dataclass(frozen=True)
class _Reply:
    value: object
    error: UsageError | None
    cpu_seconds: float
    """Of the process so far."""


class Sandbox(Generic[W]):
    """Calls methods of `worker` in a forked process, which is started again after a crash.

    A time limit counts the CPU time of the process and its children, and a quarter of the time
    in which they all sleep. So it does not depend on how busy the machine is.
    """

    def __init__(self, worker: W) -> None:
        self._worker = worker
        self._pid = self._first_size = 0
        self._cpu_seconds = 0.0
        self.seconds = 0.0
        """The time that all calls have taken."""
        self._journal = Journal()

    @property
    def events(self) -> list[Event]:
        """Those of the last `call`, or of the call in a `map` that has just crashed."""
        return self._journal.read()

    def call(
        self, seconds: float, method: Callable[[W, Send, *Ts], T], *arguments: *Ts
    ) -> T | Crash:
        """`method` is unbound. Before `arguments`, it is given a function that sends an event."""
        (outcome,) = self.map([seconds], method, [arguments])
        if isinstance(outcome, WorkerBug):
            raise outcome
        return outcome

    def map(
        self,
        limits: Sequence[float],
        method: Callable[[W, Send, *Ts], T],
        calls: Sequence[tuple[*Ts]],
    ) -> Generator[T | Crash | WorkerBug, None, None]:
        """Sends all calls at once. Close the generator before the next call."""
        if self._pid and _size_of(self._pid) > self._first_size + _MAX_GROWTH:
            self.close()
        is_running = False
        try:
            for at, seconds in enumerate(limits):
                reply = self._exchange(
                    None if is_running else _Request(method, calls[at:]), seconds
                )
                is_running = not isinstance(reply, Crash) and at + 1 < len(calls)
                if not isinstance(reply, Crash) and reply.error:
                    raise reply.error
                yield reply if isinstance(reply, Crash) else cast(T, reply.value)
        finally:
            if is_running:
                self.close()

    def _exchange(self, request: _Request | None, seconds: float) -> _Reply | Crash:
        if not self._pid:
            self._start()
        asleep, used, limit = 0.0, 0.0, seconds
        try:
            if request:
                self._log.truncate(0)
                self._journal.clear()
                self._pipe.send(request)
            while used < limit:
                if self._worker in _abandoned:
                    self.close()
                    raise CancelledError
                if self._poll.poll(1000 * _POLL_INTERVAL):
                    reply: _Reply = self._pipe.recv()
                    self.seconds += reply.cpu_seconds - self._cpu_seconds + asleep
                    self._cpu_seconds = reply.cpu_seconds
                    return reply
                usage = usage_of_session(self._pid)
                asleep += _POLL_INTERVAL if usage.is_asleep else 0
                used = usage.seconds - self._cpu_seconds + asleep / _PATIENCE_WITH_SLEEP
                if used >= limit == seconds:
                    limit += sum(one.seconds for one in self.events if isinstance(one, Finished))
        except (EOFError, ConnectionError):
            pass
        self.seconds += max(used, asleep, _SECONDS_TO_RESTART)
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _MAX_LOG, 0))
        stderr = self._log.read().decode(errors="replace")
        self.close()
        return Crash(used >= limit, stderr)

    def close(self) -> None:
        with undisturbed():
            if self._pid:
                clean_up(self._pid)
                self._pipe.close()
                self._log.close()
                self._pid = 0
                self._cpu_seconds = 0.0

    def _start(self) -> None:
        def work() -> None:
            self._confine(child_end)
            self._serve(child_end)

        # One thread at a time, or the fork of another thread would hold this pipe open.
        with undisturbed():
            self._pipe, child_end = Pipe()
            self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            self._first_size = _size_of(os.getpid())
            self._pid = own(fork(work), end_fork)
            child_end.close()
            self._poll = select.poll()
            self._poll.register(self._pipe, select.POLLIN)

    def _confine(self, pipe: Connection) -> None:
        os.setsid()  # Ctrl-C is for the parent.
        signal.signal(signal.SIGFPE, signal.SIG_DFL)  # GMP would take any for one of its own.
        os.dup2(self._log.fileno(), 2)
        for stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        # This closes the parent's end of the pipe too, so that this process ends with the parent.
        os.closerange(3, pipe.fileno())
        os.closerange(pipe.fileno() + 1, 1 << 16)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        wanted = self._first_size + _MAX_EXTRA_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (wanted if hard < 0 else min(wanted, hard), hard))

    def _serve(self, pipe: Connection) -> None:
        while True:
            request: _Request = pipe.recv()
            for arguments in request.calls:
                value, mistake = None, None
                self._journal.clear()
                try:
                    value = request.method(self._worker, self._journal.send, *arguments)
                except UsageError as error:
                    mistake = error
                except Exception:
                    value = _describe_bug(request.method, arguments)
                pipe.send(_Reply(value, mistake, own_seconds()))


def _size_of(process: int) -> int:
    """Its virtual memory, in bytes."""
    with open(f"/proc/{process}/statm") as sizes:
        return int(sizes.read().split()[0]) * resource.getpagesize()


def _describe_bug(method: Callable[..., object], arguments: Sequence[object]) -> WorkerBug:
    """For the exception that is being handled."""
    listed = "\n".join(map(str, arguments))
    return WorkerBug(
        f"{traceback.format_exc()}The arguments of {method.__qualname__} were:\n{listed}"
    )
