"""The notifications that a conversion's listener receives."""

from typing import Literal, NamedTuple

from mlir import ir


class ConversionEvent(NamedTuple):
    """One change that a conversion made, to an op or a block."""

    kind: Literal["inserted", "moved", "modified", "replaced", "erased"]
    """The kind of change. An op that is "replaced" is then also "erased"."""
    name: str | None
    """The name of the op, or None for a block."""
    location: ir.Location
    """The location of the op. For a block it is unknown."""
    op: ir.OpView | None
    """The op, if it still exists."""
