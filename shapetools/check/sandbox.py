"""A forked process in which a call may abort, hang or eat memory without harm."""

import os
import resource
import tempfile
import time
import traceback
import weakref
from concurrent.futures import CancelledError
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

from shapetools.errors import ShapetoolsError
from shapetools.system.processes import end_fork, fork
from shapetools.system.signals import clean_up, own, undisturbed

_MORE_MEMORY = 2 << 30
_MOST_CALLS = 20_000
"""A context never frees its types and attributes."""
_GLANCE = 0.1
_abandoned: weakref.WeakSet[object] = weakref.WeakSet()


def abandon(worker: object) -> None:
    """Every call of it ends soon, with a `CancelledError`."""
    _abandoned.add(worker)


class Death(NamedTuple):
    timed_out: bool
    crash_handler: str


class Sandbox:
    """It calls methods of `worker`, each with a function to send notes as its first argument."""

    def __init__(self, worker: object) -> None:
        self._worker = worker
        self._pid = self._calls = 0
        self.notes: list[Any] = []
        """What the last call has sent."""

    def call(self, seconds: float, method: str, *arguments: Any) -> Any:
        """Gives the result, or a `Death`."""
        self._calls += 1
        if self._calls % _MOST_CALLS == 0:
            self.close()
        if not self._pid:
            self._start()
        self.notes, deadline = [], time.monotonic() + seconds
        self._log.truncate(0)
        try:
            self._pipe.send((method, arguments))
            while self._has_message_before(deadline):
                tag, content = self._pipe.recv()
                if tag == "raised":
                    raise content
                if tag == "returned":
                    return content
                self.notes.append(content)
            timed_out = True
        except (EOFError, ConnectionError):
            timed_out = False
        self._log.seek(0)
        words = self._log.read(1 << 16).decode(errors="replace")
        self.close()
        return Death(timed_out, words)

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
            if self._pipe.poll(min(left, _GLANCE)):
                return True
        return False

    def _start(self) -> None:
        def work() -> None:
            self._confine(theirs)
            self._serve(theirs)

        # One thread at a time, or another's fork would hold this pipe open.
        with undisturbed():
            self._pipe, theirs = Pipe()
            self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            self._pid = own(fork(work), end_fork)
            theirs.close()

    def _confine(self, pipe: Connection) -> None:
        os.setsid()  # Ctrl-C is for the parent.
        os.dup2(self._log.fileno(), 2)
        for stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        # The parent's end too, so that this process ends when the parent does.
        os.closerange(3, pipe.fileno())
        os.closerange(pipe.fileno() + 1, 1 << 16)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with open("/proc/self/statm") as sizes:
            used = int(sizes.read().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        wanted = used + _MORE_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (wanted if hard < 0 else min(wanted, hard), hard))

    def _serve(self, pipe: Connection) -> None:
        while True:
            method, arguments = pipe.recv()
            try:
                result = getattr(self._worker, method)(
                    lambda note: pipe.send(("note", note)), *arguments
                )
            except ShapetoolsError as error:
                pipe.send(("raised", error))
            except Exception:
                pipe.send(("raised", RuntimeError(f"in a worker:\n{traceback.format_exc()}")))
            else:
                pipe.send(("returned", result))
