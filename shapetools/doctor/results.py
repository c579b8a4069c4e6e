"""What a probe comes back with."""

from typing import NamedTuple

EVERYTHING = "everything"


class Found(NamedTuple):
    name: str
    details: str


class Fault(NamedTuple):
    name: str
    needed_for: str
    remedy: str
    details: str = "not found"
    is_broken: bool = False
    """It is there, but does not work."""

    @property
    def is_fatal(self) -> bool:
        return self.needed_for == EVERYTHING


Result = Found | Fault
