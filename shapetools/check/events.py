"""The progress that a worker reports during a request. The sandbox keeps it after a crash."""

from collections.abc import Callable
from dataclasses import dataclass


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
