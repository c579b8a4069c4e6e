"""The progress that a worker reports during a request. The sandbox keeps it after a crash."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Started:
    """The pipeline is about to run."""


@dataclass(frozen=True)
class Finished:
    """The rewriting is over, so a later crash is not the fault of a rule."""


@dataclass(frozen=True)
class Restarted:
    """The worker starts again on another form of the program. The earlier events do not count."""

    text: str


@dataclass(frozen=True)
class Attempt:
    """A rule is about to be tried."""

    rule: str


@dataclass(frozen=True)
class State:
    """The IR after an application of `rule`, or after a step in which no rule was observed."""

    rule: str | None
    text: str


Event = Started | Finished | Restarted | Attempt | State
Send = Callable[[Event], None]
