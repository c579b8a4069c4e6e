"""What a conversion tells its listener."""

from typing import Literal, NamedTuple

from mlir import ir


class ConversionEvent(NamedTuple):
    """One change that a conversion made, to an op or a block."""

    kind: Literal["inserted", "moved", "modified", "replaced", "erased"]
    """An op that is replaced is then also erased."""
    name: str | None
    """That of the op, or None for a block."""
    location: ir.Location
    op: ir.OpView | None
    """The op, if it still exists."""
