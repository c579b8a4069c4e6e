"""Rules on tosa: bounds that are integers or floats, and constant shapes."""

import enum

from mlir import ir
from mlir.dialects import tosa

from shapetools import Replacement, Rewriter, constant_ints, enum_value, pattern
from shapetools import helpers as h


class NanPropagationMode(enum.IntEnum):
    """The bindings have none of tosa's enums."""

    PROPAGATE = 1
    IGNORE = 2


def is_below(first: ir.Attribute, second: ir.Attribute) -> bool:
    """Compares two integers, or two floats, of one type."""
    if isinstance(first, ir.FloatAttr):
        return h.get_value(first) < h.get_value(ir.FloatAttr(second))
    a, b = h.get_value(ir.IntegerAttr(first)), h.get_value(ir.IntegerAttr(second))
    return a.ult(b) if h.is_unsigned_integer(ir.IntegerAttr(first).type) else a.slt(b)


def ignores_nan(op: tosa.ClampOp) -> bool:
    return enum_value(op.nan_mode, NanPropagationMode) == NanPropagationMode.IGNORE


@pattern(tosa.ClampOp, replaces="ClampClampOptimization")
def merge_clamps(op: tosa.ClampOp, rewriter: Rewriter) -> Replacement:
    """Replaces two clamps whose ranges overlap with one clamp to the overlap."""
    inner = rewriter.producer(op.input, tosa.ClampOp)
    if inner is None:
        return rewriter.decline("the input is not a clamp")
    if ignores_nan(op) and not ignores_nan(inner):
        return rewriter.decline("a NaN becomes the outer minimum, which may be outside the overlap")
    low = op.min_val if is_below(inner.min_val, op.min_val) else inner.min_val
    high = op.max_val if is_below(op.max_val, inner.max_val) else inner.max_val
    if is_below(high, low):
        return rewriter.decline("the ranges do not overlap")
    if not h.verify_compatible_shape(inner.input.type, op.output.type):
        return rewriter.decline("the first and the last shape contradict each other")
    return tosa.clamp(op.output.type, inner.input, low, high, nan_mode=inner.nan_mode)


@pattern(tosa.SliceOp, replaces="ConcatSliceOptimization")
def slice_one_input(op: tosa.SliceOp, rewriter: Rewriter) -> Replacement:
    """Takes a slice of a concatenation from the one input that holds all of it."""
    concat = rewriter.producer(op.input1, tosa.ConcatOp)
    if concat is None:
        return rewriter.decline("the input is not a concat")
    start, size = constant_ints(op.start), constant_ints(op.size)
    if start is None or size is None:
        return rewriter.decline("the start or the size is not constant")
    axis = concat.axis.value
    for piece in concat.input1:
        type = piece.type
        if not type.has_rank or type.rank != len(start) or type.is_dynamic_dim(axis):
            return rewriter.decline("an input has no static size along the axis")
        length = type.shape[axis]
        if start[axis] < length:
            if start[axis] < 0 or not 0 < size[axis] <= length - start[axis]:
                break
            return tosa.slice(op.output.type, piece, h.get_tosa_const_shape(start), op.size)
        start[axis] -= length
    return rewriter.decline("the slice is not within one input")


@pattern(tosa.TransposeOp, replaces="TransposeIsReshape")
def transpose_as_reshape(op: tosa.TransposeOp, rewriter: Rewriter) -> Replacement:
    """Turns a transpose that moves only dimensions of size 1, and so no data, into a reshape."""
    if rewriter.producer(op.input1, tosa.TransposeOp) or any(
        isinstance(user, tosa.TransposeOp) for user in h.get_users(op.output)
    ):
        return rewriter.decline("it is better merged with the transpose next to it")
    type = op.input1.type
    if not type.has_rank or h.get_num_dynamic_dims(type) > 1:
        return rewriter.decline("a reshape can infer only one size")
    permutation = list(op.perms)
    moved = [dim for dim in permutation if type.shape[dim] != 1]
    if moved != sorted(moved):
        return rewriter.decline("it changes the order of the elements")
    shape = [-1 if type.is_dynamic_dim(dim) else type.shape[dim] for dim in permutation]
    return tosa.reshape(op.input1, h.get_tosa_const_shape(shape), results=[op.output.type])
