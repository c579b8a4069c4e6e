"""The records in which the bridge reports on a run. It builds them by their names."""

from typing import NamedTuple

from mlir import ir


class RuleCount(NamedTuple):
    rule: int
    """Its number. Python's rules come first, in the order in which they were given."""
    name: str
    tried: int
    applied: int
    seconds: float


class OpSummary(NamedTuple):
    """What a message needs of an op, which may be gone by then."""

    name: str
    location: ir.Location
    operand_types: str
    result_types: str


class FailedAttempt(NamedTuple):
    rule: int
    reason: str
    """Why the rule declined."""
    cause: "LegalizationFailure | None"
    """If the rule applied, the new op for which it was rolled back."""


class LegalizationFailure(NamedTuple):
    op: OpSummary
    legality: str
    """What the target says of the op, such as "is marked illegal"."""
    attempts: list[FailedAttempt]


class Note(NamedTuple):
    location: ir.Location
    text: str
