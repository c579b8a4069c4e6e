"""Repairs of memref: layouts that equal types hide, and a load that is moved past its guard."""

from mlir import ir
from mlir.dialects import arith, memref

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    dominates,
    fold,
    pattern,
    producer,
)
from shapetools import helpers as h


@fold(memref.ReinterpretCastOp, replaces=True)
def fold_reinterpret_cast(op: memref.ReinterpretCastOp, constants: Constants) -> Folded | None:
    """Looks through other views, and drops a cast to the source's type if that is all static.

    Two memrefs of one type may still differ in a dynamic stride or offset.
    """
    if cast := producer(op.source, (memref.ReinterpretCastOp, memref.CastOp)):
        op.operands[0] = cast.operands[0]
        return op
    if (view := producer(op.source, memref.SubViewOp)) and h.has_zero_offset(view):
        op.operands[0] = view.source
        return op
    type = op.result.type
    if op.source.type != type or not type.has_static_shape or op.static_offsets[0] != 0:
        return None
    strides, offset = type.get_strides_and_offset()
    is_static = ir.ShapedType.get_dynamic_stride_or_offset() not in strides
    return op.source if is_static and offset == 0 else None


@pattern(memref.DimOp, replaces="DimOfMemRefReshape")
def dim_of_reshape(op: memref.DimOp, rewriter: Rewriter) -> Replacement:
    """Loads the size from the shape, right after the reshape, as the shape may change later.

    If the dim is in another block, a branch may be all that keeps its index in range. The load is
    then moved only for a constant index that is in range.
    """
    reshape = rewriter.producer(op.source, memref.ReshapeOp)
    if reshape is None or not dominates(op.index, reshape):
        return rewriter.decline("the source is not reshaped after the index is defined")
    axis = h.get_constant_int_value(op.index)
    is_in_range = axis is not None and 0 <= axis < reshape.shape.type.shape[0]
    if not is_in_range and reshape.operation.block != op.operation.block:
        return rewriter.decline("the load might be out of bounds")
    with rewriter.after(reshape):
        size = memref.load(reshape.shape, [op.index])
        return size if size.type == op.result.type else arith.index_cast(op.result.type, size)


RULES = PatternSet(fold_reinterpret_cast, dim_of_reshape)
