"""Guards on the rules of tosa."""

import math
from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasBitWidth,
    HasConstantOperand,
    HasDynamicResult,
    HasProducer,
    HasType,
)
from shapetools.upstream.queries import MAX_WIDTH, bits_of, floating, integer, producer

_HAS_FLOATS = HasType("bf16") | HasType("f16") | HasType("f32") | HasType("f64")
_HAS_CONSTANT_INPUT = HasConstantOperand(0) | HasConstantOperand(1)


def _is_zero(number: float | None, sign: int) -> bool:
    return number is not None and number == 0 and math.copysign(1, number) == sign


def _may_be_negative_zero(value: ir.Value) -> bool:
    number = floating(value)
    return number is None or _is_zero(number, -1)


def _both_orders(op: Any) -> list[tuple[ir.Value, ir.Value]]:
    return [(op.input1, op.input2), (op.input2, op.input1)]


@guard(
    *(f"fold<tosa.{op}>" for op in ("add", "sub", "mul", "intdiv", "cast", "reciprocal")),
    *(f"fold<tosa.{op}>" for op in ("equal", "greater", "greater_equal")),
    only_if=HasDynamicResult & HasConstantOperand(0),
)
def splats_have_a_dynamic_result(op: Any) -> bool:
    """Aborts when it builds a constant of dynamic shape."""
    constants = map(native.constant_attribute, list(op.operands)[:2])  # Not the shift of `mul`.
    return all(getattr(constant, "is_splat", False) for constant in constants)


@guard("fold<tosa.cast>", only_if=HasConstantOperand(0) & HasBitWidth(1) & _HAS_FLOATS)
def bool_is_cast_as_a_number(op: Any) -> bool:
    """Casts true to -1.0, and casts a float to `i1` by rounding it, not by comparing it with 0."""
    return integer(op.input) != 0 and floating(op.input) != 0


@guard("fold<tosa.add>", "fold<tosa.sub>", only_if=_HAS_FLOATS & _HAS_CONSTANT_INPUT)
def zero_term_changes_a_sign(op: Any) -> bool:
    """Drops the addition of +0.0 or the subtraction of -0.0, though either turns -0.0 into +0.0."""
    if op.operation.name == "tosa.sub":
        return _is_zero(floating(op.input2), -1) and _may_be_negative_zero(op.input1)
    return any(
        _is_zero(floating(zero), 1) and _may_be_negative_zero(other)
        for zero, other in _both_orders(op)
    )


@guard("fold<tosa.mul>", only_if=_HAS_FLOATS & _HAS_CONSTANT_INPUT)
def product_with_zero_is_not_zero(op: Any) -> bool:
    """Folds `x * 0.0` to that zero, though `x` may be NaN, infinite or negative."""
    return any(
        floating(zero) == 0 and not 0 < (floating(other) or 0) < math.inf
        for zero, other in _both_orders(op)
    )


@guard(
    "fold<tosa.mul>",
    only_if=HasConstantOperand(0)
    & HasConstantOperand(1)
    & (HasBitWidth(1, 31, position=0) | HasBitWidth(32, position=0) & HasBitWidth(33, MAX_WIDTH)),
)
def product_is_wider_than_its_factors(op: Any) -> bool:
    """Multiplies constants in the width of the operands, though the result is wider."""
    bits = bits_of(op.input1)
    product = (integer(op.input1) or 0) * (integer(op.input2) or 0)
    return bits_of(op.output) > bits and not 0 <= product < 1 << bits


@guard(
    "fold<tosa.negate>",
    only_if=HasProducer("tosa.negate", position=0) & HasBitWidth(1, MAX_WIDTH, position=0),
)
def negation_saturates(op: Any) -> bool:
    """Cancels two negations of an integer, though the first one saturates on the least value."""
    return True


@guard("ClampIsNoOp<tosa.clamp>", only_if=_HAS_FLOATS)
def clamp_replaces_nan(op: Any) -> bool:
    """Erases a clamp between the infinities, though `nan_mode = IGNORE` replaces NaN."""
    is_unbounded = (op.min_val.value, op.max_val.value) == (-math.inf, math.inf)
    return is_unbounded and "IGNORE" in str(op.nan_mode)


@guard(
    "FoldPadToTensorOp<tosa.max_pool2d>", only_if=HasProducer("tosa.pad", position=0) & _HAS_FLOATS
)
def padding_exceeds_minus_infinity(op: Any) -> bool:
    """Drops a padding with the least finite float, though that is the maximum beside -inf."""
    return floating(producer(op.input, "tosa.pad").pad_const) != -math.inf
