"""The results of a probe."""

from typing import NamedTuple

EVERYTHING = "everything"


class Found(NamedTuple):
    name: str
    details: str


class Problem(NamedTuple):
    name: str
    needed_for: str
    remedy: str
    details: str = "not found"
    is_broken: bool = False
    """Whether the component is installed, but does not work."""

    @property
    def is_fatal(self) -> bool:
        return self.needed_for == EVERYTHING


ProbeResult = Found | Problem
