"""A program to try, and what came of it."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from shapetools.check.comparison import Call, Effort
from shapetools.check.faults import Fault
from shapetools.runtime.arrays import Array

_SECONDS_TO_COMPILE = 300


class Input(NamedTuple):
    """The arguments in a user's .npz file."""

    path: str
    arrays: list[Array]


class Case(NamedTuple):
    """A program, and how to compare it."""

    text: str
    effort: Effort
    calls: Sequence[Call] = ()
    """Arguments to try first."""
    inputs: Sequence[Input] = ()

    @property
    def seconds_to_compare(self) -> float:
        return self.effort.fuel / 30_000 + _SECONDS_TO_COMPILE * len(self.inputs)


class RunResult(NamedTuple):
    """The outcome of running the passes on one program. A pass counts as a rule."""

    text: str
    fault: Fault | None = None
    applied: Sequence[str] = ()
    """The name of the pattern for each application, in order."""
    python_rules: frozenset[str] = frozenset()
    """The applied rules that are written in Python or PDL. The others are upstream's."""
    reasons: Mapping[str, str] = {}
    """For each rule that was tried, why it last declined."""
    obstacles: Mapping[str, str] = {}
    """For each rule that has fired, why its work was not compared, or "" if it was."""
    lines: Mapping[str, Collection[int]] = {}
    """For each rule, the ops that it has rewritten, or else one on which it has declined."""
    converted: Mapping[str, str] = {}
    """For each op name, the conversion pattern that converted such an op."""
    rejection: str = ""
    """Which pass has failed on it without a fault, and why."""
    steps: int = 0
    input_obstacles: Mapping[str, str] = {}
    """For each input that fits the program, why it was not compared, or ""."""
