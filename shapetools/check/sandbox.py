"""A forked process in which a call may abort, hang or eat memory without harm."""

import os
import resource
import tempfile
import time
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import Concatenate, Generic, ParamSpec, TypeVar, cast

from shapetools.check.events import Event, Send
from shapetools.errors import ShapetoolsError
from shapetools.system.processes import end_fork, fork
from shapetools.system.signals import clean_up, own, undisturbed

_MAX_EXTRA_MEMORY = 2 << 30
_MAX_CALLS = 20_000
"""Then the process is replaced, since a context never frees its types and attributes."""
_POLL_INTERVAL = 0.1
_abandoned: weakref.WeakSet[object] = weakref.WeakSet()

W = TypeVar("W")
P = ParamSpec("P")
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
    arguments: tuple[object, ...]
    keywords: dict[str, object]


@dataclass(frozen=True)
class _Returned:
    value: object


@dataclass(frozen=True)
class _Raised:
    error: ShapetoolsError | WorkerBug


class Sandbox(Generic[W]):
    """Calls methods of `worker` in a forked process, which is started again after a crash."""

    def __init__(self, worker: W) -> None:
        self._worker = worker
        self._pid = self._calls = 0
        self.events: list[Event] = []
        """The events of the last call."""

    def call(
        self,
        seconds: float,
        method: Callable[Concatenate[W, Send, P], T],
        *arguments: P.args,
        **keywords: P.kwargs,
    ) -> T | Crash:
        """`method` is unbound. Before `arguments`, it is given a function that sends an event."""
        self._calls += 1
        if self._calls % _MAX_CALLS == 0:
            self.close()
        if not self._pid:
            self._start()
        self.events = []
        self._log.truncate(0)
        reply = self._exchange(_Request(method, arguments, keywords), time.monotonic() + seconds)
        if isinstance(reply, _Raised):
            raise reply.error
        return reply if isinstance(reply, Crash) else cast(T, reply.value)

    def _exchange(self, request: _Request, deadline: float) -> _Returned | _Raised | Crash:
        try:
            self._pipe.send(request)
            while self._has_message_before(deadline):
                message: _Returned | _Raised | Event = self._pipe.recv()
                if isinstance(message, _Returned | _Raised):
                    return message
                self.events.append(message)
            timed_out = True
        except (EOFError, ConnectionError):
            timed_out = False
        self._log.seek(0)
        stderr = self._log.read(1 << 16).decode(errors="replace")
        self.close()
        return Crash(timed_out, stderr)

    def close(self) -> None:
        with undisturbed():
            if self._pid:
                clean_up(self._pid)
                self._pipe.close()
                self._log.close()
                self._pid = 0

    def _has_message_before(self, deadline: float) -> bool:
        while (left := deadline - time.monotonic()) > 0:
            if self._worker in _abandoned:
                self.close()
                raise CancelledError
            if self._pipe.poll(min(left, _POLL_INTERVAL)):
                return True
        return False

    def _start(self) -> None:
        def work() -> None:
            self._confine(child_end)
            self._serve(child_end)

        # One thread at a time, or the fork of another thread would hold this pipe open.
        with undisturbed():
            self._pipe, child_end = Pipe()
            self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            self._pid = own(fork(work), end_fork)
            child_end.close()

    def _confine(self, pipe: Connection) -> None:
        os.setsid()  # Ctrl-C is for the parent.
        os.dup2(self._log.fileno(), 2)
        for stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        # This closes the parent's end of the pipe too, so that this process ends with the parent.
        os.closerange(3, pipe.fileno())
        os.closerange(pipe.fileno() + 1, 1 << 16)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with open("/proc/self/statm") as sizes:
            used = int(sizes.read().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        wanted = used + _MAX_EXTRA_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (wanted if hard < 0 else min(wanted, hard), hard))

    def _serve(self, pipe: Connection) -> None:
        while True:
            request: _Request = pipe.recv()
            try:
                value = request.method(
                    self._worker, pipe.send, *request.arguments, **request.keywords
                )
            except ShapetoolsError as error:
                pipe.send(_Raised(error))
            except Exception:
                pipe.send(_Raised(_describe_bug(request)))
            else:
                pipe.send(_Returned(value))


def _describe_bug(request: _Request) -> WorkerBug:
    """For the exception that is being handled."""
    arguments = "\n".join(map(str, request.arguments))
    return WorkerBug(
        f"{traceback.format_exc()}The arguments of {request.method.__qualname__} were:\n{arguments}"
    )
