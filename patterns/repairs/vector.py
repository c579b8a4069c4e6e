"""Repairs of vector: masks, scalable dimensions, and the order of lanes."""

from mlir import ir
from mlir.dialects import vector

from shapetools import PatternSet, Replacement, Rewriter, pattern
from shapetools import helpers as h


@pattern(vector.ExtractStridedSliceOp, replaces="StridedSliceBroadcast")
def slice_of_broadcast(op: vector.ExtractStridedSliceOp, rewriter: Rewriter) -> Replacement:
    """Slices before broadcasting. A dimension that the slice does not list is taken whole."""
    broadcast = rewriter.producer(op.operands[0], vector.BroadcastOp)
    if broadcast is None:
        return rewriter.decline("the source is not a broadcast")
    source, type = broadcast.source, op.result.type
    source_type = source.type
    if not isinstance(source_type, ir.VectorType) or h.is_broadcastable_to(source_type, type):
        return vector.broadcast(type, source)
    added = type.rank - source_type.rank
    listed = h.get_i64_sub_array(op.offsets)
    offsets, sizes = [], []
    for dim, size in enumerate(source_type.shape):
        is_repeated = size == 1 and not source_type.scalable_dims[dim]
        offsets.append(0 if is_repeated or added + dim >= len(listed) else listed[added + dim])
        sizes.append(1 if is_repeated else type.shape[added + dim])
    part = ir.VectorType.get(sizes, type.element_type, scalable=source_type.scalable_dims)
    sliced = vector.extract_strided_slice(part, source, offsets, sizes, [1] * len(sizes))
    return vector.broadcast(type, sliced)


def keeps_lanes(source: ir.VectorType, wide: ir.VectorType, target: ir.VectorType) -> bool:
    """Whether each dimension of `source` has the same stride in both broadcasts."""
    first, second = h.compute_strides(wide.shape), h.compute_strides(target.shape)
    return all(
        size == 1 or first[dim - source.rank] == second[dim - source.rank]
        for dim, size in enumerate(source.shape)
    )


@pattern(vector.ShapeCastOp, replaces="ShapeCastBroadcastFolder")
def shape_cast_of_broadcast(op: vector.ShapeCastOp, rewriter: Rewriter) -> Replacement:
    """Merges the two into one of them, but into a broadcast only if that repeats the same lanes."""
    broadcast = rewriter.producer(op.source, vector.BroadcastOp)
    if broadcast is None:
        return rewriter.decline("the source is not a broadcast")
    source, type = broadcast.source, op.result.type
    source_type = source.type
    if not isinstance(source_type, ir.VectorType):
        return vector.broadcast(type, source)
    is_as_scalable = sum(source_type.scalable_dims) == sum(type.scalable_dims)
    if is_as_scalable and h.get_num_elements(source_type) == h.get_num_elements(type):
        return vector.shape_cast(type, source)
    if not h.is_broadcastable_to(source_type, type):
        return rewriter.decline("the source cannot be broadcast to the result")
    if not keeps_lanes(source_type, op.source.type, type):
        return rewriter.decline("one broadcast would repeat other lanes")
    if type.scalable and h.get_num_elements(source_type) > 1:
        return rewriter.decline("the strides depend on vscale")
    return vector.broadcast(type, source)


RULES = PatternSet(slice_of_broadcast, shape_cast_of_broadcast)
