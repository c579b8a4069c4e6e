"""Guards on the rules of tosa."""

from typing import Any

from shapetools.bridge import native
from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasDynamicResult


@guard(
    *(f"fold<tosa.{op}>" for op in ("add", "sub", "mul", "intdiv", "cast", "reciprocal")),
    *(f"fold<tosa.{op}>" for op in ("equal", "greater", "greater_equal")),
    only_if=HasDynamicResult & HasConstantOperand(0),
)
def splats_have_a_dynamic_result(op: Any) -> bool:
    """Aborts when it builds a constant of dynamic shape."""
    constants = map(native.constant_attribute, list(op.operands)[:2])  # Not the shift of `mul`.
    return all(getattr(constant, "is_splat", False) for constant in constants)
