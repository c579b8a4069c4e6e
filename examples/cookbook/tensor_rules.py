"""Rules on tensor: casts, reassociations, and amounts that are static or dynamic."""

from mlir import ir
from mlir.dialects import tensor

from shapetools import Replacement, Rewriter, pattern
from shapetools import helpers as h


def has_static_size(type: ir.ShapedType, dim: int) -> bool:
    return type.has_rank and not type.is_dynamic_dim(dim)


@pattern(tensor.CastOp, replaces="ChainedTensorCast")
def skip_middle_cast(op: tensor.CastOp, rewriter: Rewriter) -> Replacement:
    """Replaces two casts with one, if the type between them adds nothing to the other two."""
    inner = rewriter.producer(op.source, tensor.CastOp)
    if inner is None:
        return rewriter.decline("the source is not a cast")
    first, middle, last = inner.source.type, op.source.type, op.dest.type
    if not h.are_cast_compatible(tensor.CastOp, first, last):
        return rewriter.decline("the first and the last type contradict each other")
    if middle.has_rank:
        if not first.has_rank and not last.has_rank:
            return rewriter.decline("only the middle type has a rank")
        for dim in range(middle.rank):
            is_known = has_static_size(first, dim) or has_static_size(last, dim)
            if has_static_size(middle, dim) and not is_known:
                return rewriter.decline("only the middle type has one of the sizes")
    return tensor.cast(last, inner.source)


@pattern(tensor.CollapseShapeOp, replaces="FoldCollapseOfCastOp")
def collapse_before_cast(op: tensor.CollapseShapeOp, rewriter: Rewriter) -> Replacement:
    """Moves a cast that forgets sizes below a collapse, whose type can then keep them."""
    cast = rewriter.producer(op.src, tensor.CastOp)
    if cast is None or not h.can_fold_into_consumer_op(cast):
        return rewriter.decline("the source is not a cast that forgets sizes")
    groups = h.get_reassociation_indices(op)
    type = h.infer_collapsed_type(tensor.CollapseShapeOp, cast.source.type, groups)
    if not h.are_cast_compatible(tensor.CastOp, type, op.result.type):
        return rewriter.decline("the collapsed sizes contradict the result type")
    collapsed = h.create(tensor.CollapseShapeOp, cast.source, groups)
    return rewriter.create_or_fold(tensor.cast, op.result.type, collapsed.result)


def add_amounts(first: list[h.OpFoldResult], second: list[h.OpFoldResult]) -> list[h.OpFoldResult]:
    """Adds two paddings. A sum is static only if both terms are, so the padded type holds."""
    total = ir.AffineDimExpr.get(0) + ir.AffineDimExpr.get(1)
    sums: list[h.OpFoldResult] = []
    for a, b in zip(first, second, strict=True):
        if isinstance(a, int) and isinstance(b, int):
            sums.append(h.make_composed_folded_affine_apply(total, [a, b]))
        else:
            sums.append(h.make_composed_affine_apply(total, [a, b]).result)
    return sums


@pattern(tensor.PadOp, replaces="FoldConsecutiveConstantPadding")
def merge_pads(op: tensor.PadOp, rewriter: Rewriter) -> Replacement:
    """Merges two pads with the same value into one, which adds the amounts of both."""
    inner = rewriter.producer(op.source, tensor.PadOp)
    if inner is None:
        return rewriter.decline("the source is not a pad")
    if op.nofold or inner.nofold:
        return rewriter.decline("one of the pads is nofold")
    value, inner_value = h.get_constant_padding_value(op), h.get_constant_padding_value(inner)
    if value is None or inner_value is None or value != inner_value:
        return rewriter.decline("the pads do not have one value throughout")
    # A constant operand stays an operand, as the result type takes it for dynamic.
    low = add_amounts(
        h.get_mixed_values(op.static_low, op.low), h.get_mixed_values(inner.static_low, inner.low)
    )
    high = add_amounts(
        h.get_mixed_values(op.static_high, op.high),
        h.get_mixed_values(inner.static_high, inner.high),
    )
    merged = h.create(tensor.PadOp, op.result.type, inner.source, low, high, value)
    h.set_discardable_attrs(merged, h.get_discardable_attr_dictionary(op))
    return merged
