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
    HasOpaqueConstant,
    HasProducer,
    HasType,
)
from shapetools.upstream.queries import (
    DYNAMIC,
    MAX_WIDTH,
    bits_of,
    floating,
    integer,
    producer,
)
from shapetools.upstream.tosa_layout import (  # noqa: F401  # They are loaded with this file.
    no_op_changes_the_type,
    padding_exceeds_minus_infinity,
    padding_is_a_double,
    rank_is_taken_for_granted,
    reshaped_constant_infers_an_extent,
    resize_scales_integers,
    skipped_producer_hides_a_conflict,
    slice_starts_outside_the_constant,
    slice_takes_the_rest,
)

_HAS_FLOATS = ~HasBitWidth(1, MAX_WIDTH, position=0)
_HAS_CONSTANT_INPUT = HasConstantOperand(0) | HasConstantOperand(1)
_HAS_CONSTANT_INPUTS = HasConstantOperand(0) & HasConstantOperand(1)
_FINITE_FLOATS = ("f4E2M1FN", "f6E2M3FN", "f6E3M2FN")


def _has_floats(value: ir.Value) -> bool:
    return isinstance(value.type.element_type, ir.FloatType)


def _is_unsigned(value: ir.Value) -> bool:
    return str(value.type.element_type).startswith(("ui", "!quant.uniform<u"))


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


@guard(
    "fold<tosa.cast>", only_if=HasConstantOperand(0) & HasBitWidth(1) & ~HasBitWidth(2, MAX_WIDTH)
)
def bool_is_cast_as_a_number(op: Any) -> bool:
    """Casts true to -1.0, and casts a float to `i1` by rounding it, not by comparing it with 0."""
    is_zero = integer(op.input) == 0 or floating(op.input) == 0
    return not is_zero and (_has_floats(op.input) or _has_floats(op.output))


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
    only_if=_HAS_CONSTANT_INPUTS
    & (HasBitWidth(1, 31, position=0) | HasBitWidth(32, position=0) & HasBitWidth(33, MAX_WIDTH)),
)
def product_is_wider_than_its_factors(op: Any) -> bool:
    """Multiplies constants in the width of the operands, though the result is wider."""
    bits = bits_of(op.input1)
    product = (integer(op.input1) or 0) * (integer(op.input2) or 0)
    return bits_of(op.output) > bits and (bits == 1 or not 0 <= product < 1 << bits)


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
    "fold<tosa.add>",
    "fold<tosa.sub>",
    "fold<tosa.mul>",
    only_if=HasDynamicResult & _HAS_CONSTANT_INPUT,
)
def neutral_operand_broadcasts(op: Any) -> bool:
    """Drops a term of 0 or a factor of 1, though a dynamic extent of 1 is broadcast to it."""
    return any(
        (integer(neutral) is not None or floating(neutral) is not None)
        and neutral.type.has_rank
        and other.type.has_rank
        and any(
            own != 1 and extent == DYNAMIC
            for own, extent in zip(neutral.type.shape, other.type.shape, strict=False)
        )
        for neutral, other in _both_orders(op)
    )


@guard(
    "fold<tosa.greater>",
    "fold<tosa.greater_equal>",
    "fold<tosa.mul>",
    only_if=_HAS_CONSTANT_INPUTS & ~HasType("f32"),
)
def unsigned_splat_is_taken_as_signed(op: Any) -> bool:
    """Compares unsigned constants, or shifts their product, as if they were signed."""
    if not _is_unsigned(op.input1) or (op.operation.name == "tosa.mul" and not integer(op.shift)):
        return False
    if not isinstance(op.input1.type.element_type, ir.IntegerType):
        return True
    numbers = integer(op.input1), integer(op.input2)
    return any(number is None or number >> bits_of(op.input1) - 1 for number in numbers)


@guard("fold<tosa.mul>", only_if=HasBitWidth(32, position=0) & HasBitWidth(33, MAX_WIDTH))
def wide_product_is_not_shifted(op: Any) -> bool:
    """Ignores the shift if the result has over 32 bits."""
    return integer(op.shift) != 0


@guard(
    "fold<tosa.mul>",
    only_if=HasConstantOperand(2) & ~HasConstantOperand(2, value=range(64)) & _HAS_CONSTANT_INPUT,
)
def product_is_shifted_too_far(op: Any) -> bool:
    """Aborts on a shift of over 64 bits."""
    return True


@guard(
    "fold<tosa.mul>",
    "ClampClampOptimization<tosa.clamp>",
    "ClampIsNoOp<tosa.clamp>",
    only_if=HasBitWidth(65, MAX_WIDTH, position=0),
)
def factor_or_bound_exceeds_64_bits(op: Any) -> bool:
    """Aborts when it reads a wide constant, or the limits of its type, in 64 bits."""
    return True


@guard("fold<tosa.cast>", "fold<tosa.mul>", "fold<tosa.slice>", only_if=HasOpaqueConstant)
def constant_is_a_resource(op: Any) -> bool:
    """Aborts when it reads an element of a `dense_resource`, or of poison."""
    value = op.shift if op.operation.name == "tosa.mul" else op.operands[0]
    source = producer(value, "tosa.const", "arith.constant", "ub.poison")
    return bool(source) and not isinstance(native.constant_attribute(value), ir.DenseElementsAttr)


@guard(
    "fold<tosa.cast>",
    "fold<tosa.reciprocal>",
    "fold<tosa.sub>",
    only_if=HasConstantOperand(0) & ~HasType("integer"),
)
def small_float_cannot_hold_the_result(op: Any) -> bool:
    """Aborts when it makes a NaN, an infinity or a negative number in a type that has none."""
    number, type = floating(op.operands[0]), str(op.output.type.element_type)
    if op.operation.name == "tosa.sub":
        return type == "f8E8M0FNU"
    if number is None or type not in _FINITE_FLOATS:
        return False
    return number == 0 if op.operation.name == "tosa.reciprocal" else not math.isfinite(number)


@guard("ClampIsNoOp<tosa.clamp>", only_if=_HAS_FLOATS)
def clamp_ends_at_minus_infinity(op: Any) -> bool:
    """Erases a clamp whose upper bound is -inf, which it takes for +inf."""
    return bool(op.max_val.value == -math.inf)


@guard("ClampIsNoOp<tosa.clamp>", only_if=HasBitWidth(64))
def clamp_is_of_ui64(op: Any) -> bool:
    """Compares the bounds of a `ui64` as signed, and so erases most clamps that start at 0."""
    return _is_unsigned(op.input) and (op.min_val.value, op.max_val.value) != (0, 2**64 - 1)
