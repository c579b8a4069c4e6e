"""Repairs of tosa: NaN, infinities, saturation, booleans and unsigned integers."""

import enum
import math

from mlir import ir
from mlir.dialects import tosa

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    constant_ints,
    enum_value,
    fold,
    pattern,
    producer,
)
from shapetools import helpers as h


class NanPropagationMode(enum.IntEnum):
    """The bindings have none of tosa's enums."""

    PROPAGATE = 1
    IGNORE = 2


class ResizeMode(enum.IntEnum):
    NEAREST_NEIGHBOR = 1
    BILINEAR = 2


@pattern(tosa.ClampOp, replaces="ClampIsNoOp")
def drop_unbounded_clamp(op: tosa.ClampOp, rewriter: Rewriter) -> Replacement:
    """Erases a clamp to the whole range of its type.

    It stays if it replaces NaN, if its maximum is minus infinity, or if it changes the type.
    """
    if op.input.type != op.output.type:
        return rewriter.decline("the result has another type")
    low, high = op.min_val, op.max_val
    element = op.input.type.element_type
    if isinstance(low, ir.FloatAttr) and isinstance(high, ir.FloatAttr):
        if enum_value(op.nan_mode, NanPropagationMode) == NanPropagationMode.IGNORE:
            return rewriter.decline("it replaces NaN")
        if low.value == -math.inf and high.value == math.inf:
            return op.input
    first, last = h.match_constant_int(low), h.match_constant_int(high)
    if first is not None and last is not None and isinstance(element, ir.IntegerType):
        is_least = first.is_zero() if element.is_unsigned else first.is_min_signed_value()
        if is_least and last == ~first:
            return op.input
    return rewriter.decline("it may change a number")


@pattern(tosa.MaxPool2dOp, replaces="MaxPool2dIsNoOp")
def drop_pool_of_one_pixel(op: tosa.MaxPool2dOp, rewriter: Rewriter) -> Replacement:
    """Erases the pooling of one pixel into one, if the result has the type of the input."""
    type = op.input.type
    if type != op.output.type or not type.has_static_shape:
        return rewriter.decline("the two types are not the same static one")
    if type.shape[1] != 1 or type.shape[2] != 1:
        return rewriter.decline("there is more than one pixel")
    return op.input


def has_no_zero_points(op: tosa.NegateOp) -> bool:
    return h.match_any_zero_float(op.input1_zp) and h.match_any_zero_float(op.output_zp)


@fold(tosa.NegateOp, replaces=True)
def fold_double_negation(op: tosa.NegateOp, constants: Constants) -> Folded | None:
    """Cancels two negations of floats. That of the least integer saturates, and is not undone."""
    inner = producer(op.input1, tosa.NegateOp)
    if inner and has_no_zero_points(inner) and has_no_zero_points(op):
        return inner.input1 if inner.input1.type == op.output.type else None
    return None


def is_unsigned(type: ir.Type) -> bool:
    """A boolean is 0 or 1."""
    return h.is_unsigned_integer(type) or h.is_integer(type, 1)


def cast_integer(number: h.APInt, source: ir.Type, target: ir.Type) -> ir.Attribute:
    if isinstance(target, ir.FloatType):
        semantics = h.get_float_semantics(target)
        converted = h.APFloat.convert_from_ap_int(semantics, number, not is_unsigned(source))
        return h.get_float_attr(target, converted)
    width = h.get_int_or_float_bit_width(target)
    if width == 1:
        return ir.BoolAttr.get(not number.is_zero())
    resized = number.zext_or_trunc(width) if is_unsigned(source) else number.sext_or_trunc(width)
    return h.get_integer_attr(target, resized)


def cast_float(number: h.APFloat, target: ir.Type) -> ir.Attribute | None:
    if isinstance(target, ir.FloatType):
        converted, _ = number.convert(h.get_float_semantics(target))
        return h.get_float_attr(target, converted)
    width, is_signed = h.get_int_or_float_bit_width(target), not h.is_unsigned_integer(target)
    if width == 1:
        return ir.BoolAttr.get(not number.is_zero())
    if number.is_nan():
        return None
    rounded = number.round_to_integral(h.RoundingMode.NearestTiesToEven)
    if (exact := rounded.convert_to_integer(width, is_signed)) is not None:
        return h.get_integer_attr(target, exact)
    most = h.APInt.get_signed_max_value(width) if is_signed else h.APInt.get_all_ones(width)
    return h.get_integer_attr(target, ~most if number.is_negative() else most)


@fold(tosa.CastOp, replaces=True)
def fold_cast_of_splat(op: tosa.CastOp, constants: Constants) -> Folded | None:
    """Casts a splat. True becomes 1, and a number becomes a boolean by a comparison with 0."""
    type, splat = op.output.type, constants.input
    if op.input.type == type:
        return op.input
    if not isinstance(splat, ir.DenseElementsAttr) or not splat.is_splat:
        return None
    source, target = op.input.type.element_type, type.element_type
    if not type.has_static_shape or not h.is_int_or_float(source) or not h.is_int_or_float(target):
        return None
    if isinstance(source, ir.FloatType):
        element = cast_float(h.get_splat_value(h.APFloat, splat), target)
    else:
        element = cast_integer(h.get_splat_value(h.APInt, splat), source, target)
    return None if element is None else h.get_dense_elements_attr(type, [element])


def compare_splats(
    op: ir.OpView, lhs: ir.Attribute | None, rhs: ir.Attribute | None, or_equal: bool
) -> ir.Attribute | None:
    if not isinstance(lhs, ir.DenseElementsAttr) or not isinstance(rhs, ir.DenseElementsAttr):
        return None
    type, element = op.output.type, lhs.type.element_type
    if not (lhs.is_splat and rhs.is_splat and type.has_static_shape):
        return None
    if element != rhs.type.element_type:
        return None
    if isinstance(element, ir.FloatType):
        x, y = h.get_splat_value(h.APFloat, lhs), h.get_splat_value(h.APFloat, rhs)
        holds = x >= y if or_equal else x > y
    elif isinstance(element, ir.IntegerType):
        a, b = h.get_splat_value(h.APInt, lhs), h.get_splat_value(h.APInt, rhs)
        holds = (or_equal and a == b) or (a.ugt(b) if element.is_unsigned else a.sgt(b))
    else:
        return None
    return h.get_dense_elements_attr(type, [ir.BoolAttr.get(holds)])


@fold(tosa.GreaterOp, replaces=True)
def fold_greater(op: tosa.GreaterOp, constants: Constants) -> Folded | None:
    """Compares two splats, as unsigned numbers if their type is unsigned."""
    return compare_splats(op, constants.input1, constants.input2, False)


@fold(tosa.GreaterEqualOp, replaces=True)
def fold_greater_equal(op: tosa.GreaterEqualOp, constants: Constants) -> Folded | None:
    """Compares two splats, as unsigned numbers if their type is unsigned."""
    return compare_splats(op, constants.input1, constants.input2, True)


@fold(tosa.ResizeOp, replaces=True)
def fold_resize_by_one(op: tosa.ResizeOp, constants: Constants) -> Folded | None:
    """Erases a resize by n/n, unless it is bilinear on integers, which it multiplies by n."""
    scale, offset, border = (
        constant_ints(op.scale),
        constant_ints(op.offset),
        constant_ints(op.border),
    )
    if scale is None or offset is None or border is None or op.input.type != op.output.type:
        return None
    if (
        len(scale) != 4
        or scale[0] != scale[1]
        or scale[2] != scale[3]
        or any(offset)
        or any(border)
    ):
        return None
    is_bilinear = enum_value(op.mode, ResizeMode) == ResizeMode.BILINEAR
    is_scaled = is_bilinear and not isinstance(op.input.type.element_type, ir.FloatType)
    return None if is_scaled and (scale[0] != 1 or scale[2] != 1) else op.input


RULES = PatternSet(
    fold_resize_by_one,
    drop_unbounded_clamp,
    drop_pool_of_one_pixel,
    fold_double_negation,
    fold_cast_of_splat,
    fold_greater,
    fold_greater_equal,
)
