"""Guards on the rules of math."""

from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasBitWidth, HasConstantOperand


@guard(
    "fold<math.ipowi>", only_if=HasBitWidth(0, 1) & HasConstantOperand(0) & HasConstantOperand(1)
)
def power_has_under_two_bits(op: Any) -> bool:
    """Aborts when it builds a signed 1 of `i1` or `i0`."""
    return True
