"""The progress that a worker reports during a request, in memory that outlasts a crash."""

import io
import mmap
import pickle
from collections.abc import Callable
from dataclasses import dataclass

_JOURNAL_SIZE, _HEADER = 1 << 28, 8


@dataclass(frozen=True)
class Started:
    """This pass is about to run."""

    name: str


@dataclass(frozen=True)
class Finished:
    """The rewriting is over, so a later crash is not the fault of a rule."""

    fired: tuple[str, ...] = ()
    seconds: float = 0
    """What the rest of the request may take, beyond its time limit."""


@dataclass(frozen=True)
class Restarted:
    """The worker starts again on another form of the program. The earlier events do not count."""

    text: str


@dataclass(frozen=True)
class Attempt:
    """A rule is about to be tried."""

    rule: str
    tick: int
    """Names this moment of the run, for `Worker.state_at`."""


@dataclass(frozen=True)
class Step:
    """The IR may have changed by this tick: by `rule`, or else by the pass or its folders."""

    rule: str | None
    tick: int
    line: int = 0
    """Where the function of a Python rule has returned."""
    root: str = ""
    """The name of the op to which the rule has applied."""


@dataclass(frozen=True)
class State:
    """The IR as text, after the folder `rule` if there is one."""

    text: str
    rule: str | None = None


Event = Started | Finished | Restarted | Attempt | Step | State
Send = Callable[[Event], None]


class Journal:
    """The events of one request. A fork writes it, which unlike a pipe takes no system call."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _JOURNAL_SIZE)
        self._end = memoryview(self._memory)[:_HEADER].cast("Q")
        self.clear()

    def clear(self) -> None:
        self._end[0] = _HEADER

    def send(self, event: Event) -> None:
        data, start = pickle.dumps(event), self._end[0]
        self._memory[start : start + len(data)] = data
        self._end[0] = start + len(data)

    def read(self) -> list[Event]:
        stream, events = io.BytesIO(data := self._memory[_HEADER : self._end[0]]), []
        while stream.tell() < len(data):
            events.append(pickle.load(stream))
        return events
