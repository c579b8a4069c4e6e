"""Guards on the rules of math."""

from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasBitWidth, HasConstantOperand, HasType
from shapetools.upstream.queries import floating


@guard(
    "fold<math.ipowi>", only_if=HasBitWidth(0, 1) & HasConstantOperand(0) & HasConstantOperand(1)
)
def power_has_under_two_bits(op: Any) -> bool:
    """Aborts when it builds a signed 1 of `i1` or `i0`."""
    return True


@guard("fold<math.atan2>", only_if=HasConstantOperand(0) & HasConstantOperand(1))
def both_coordinates_are_zero(op: Any) -> bool:
    """Gives NaN for `atan2(0, 0)`, which is 0 or pi with the sign of the first operand."""
    # A constant that is no splat gives None, and may have a zero in it.
    return all(floating(operand) in (0, None) for operand in op.operands)


@guard("fold<math.absi>", only_if=HasBitWidth(0) & HasConstantOperand(0))
def magnitude_has_no_bits(op: Any) -> bool:
    """Aborts when it asks for the sign of an `i0`."""
    return True


@guard(
    "fold<math.ceil>",
    "fold<math.floor>",
    "fold<math.roundeven>",
    only_if=(HasType("!builtin.f6E2M3FN") | HasType("!builtin.f8E3M4")) & HasConstantOperand(0),
)
def rounding_addend_overflows(op: Any) -> bool:
    """Rounds by adding a power of two, and aborts where the type's range ends below that power."""
    return True
