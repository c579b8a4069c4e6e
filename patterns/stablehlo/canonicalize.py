"""What `shape-canonicalize` does to StableHLO's own ops."""

from typing import Any

from mlir import ir

from shapetools import PatternSet, Replacement, Rewriter, pattern, shapes_at
from shapetools.patterns.equal_extents import LAST
from shapetools.patterns.stablehlo.assumptions import assume_in_stablehlo
from shapetools.patterns.stablehlo.attributes import integers
from shapetools.patterns.stablehlo.control import CustomCallOp, asserted_by
from shapetools.patterns.stablehlo.data_movement import DynamicBroadcastInDimOp, DynamicReshapeOp
from shapetools.patterns.stablehlo.elementwise import ConvertOp


@pattern(DynamicBroadcastInDimOp, benefit=LAST)
def drop_needless_broadcast(op: DynamicBroadcastInDimOp, rewriter: Rewriter) -> Replacement:
    """dynamic_broadcast_in_dim(%x, %s), dims = [0, 1]  ->  %x, if no axis expands"""
    axes = list(range(op.result.type.rank))
    if integers(op.broadcast_dimensions) != axes or not can_stand_for_result(op):
        return rewriter.decline("it adds or moves an axis, or changes more than the extents")
    shapes = shapes_at(op)
    pairs = zip(shapes.shape_of(op.operand) or [], shapes.shape_of(op.result) or [], strict=True)
    promised = integers(op.known_nonexpanding_dimensions)
    if not all(axis in promised or shapes.equal(*pair) for axis, pair in enumerate(pairs)):
        return rewriter.decline("an axis may expand")
    return operand_as_result(op)


@pattern(DynamicReshapeOp, benefit=LAST)
def drop_needless_reshape(op: DynamicReshapeOp, rewriter: Rewriter) -> Replacement:
    """dynamic_reshape(%x, %s)  ->  %x, if that is its shape"""
    if op.operand.type.rank != op.result.type.rank or not can_stand_for_result(op):
        return rewriter.decline("it changes the rank, or more than the extents")
    shapes = shapes_at(op)
    if not shapes.equal(shapes.shape_of(op.operand), shapes.shape_of(op.result)):
        return rewriter.decline("the shape may change")
    return operand_as_result(op)


def can_stand_for_result(op: Any) -> bool:
    given, wanted = op.operand.type, op.result.type
    pairs = zip(given.shape, wanted.shape, strict=False)
    return (given.element_type, given.encoding) == (wanted.element_type, wanted.encoding) and all(
        lhs == rhs or min(lhs, rhs) < 0 for lhs, rhs in pairs
    )


def operand_as_result(op: Any) -> ir.Value:
    """A `convert` is StableHLO's cast between static and dynamic extents."""
    is_same = op.operand.type == op.result.type
    return op.operand if is_same else ConvertOp(op.result.type, op.operand).result


@pattern(DynamicBroadcastInDimOp, benefit=LAST)
def mark_expansions(op: DynamicBroadcastInDimOp, rewriter: Rewriter) -> Replacement:
    """dynamic_broadcast_in_dim  ->  the same, with the axes that are known to expand, or not to"""
    expanding = integers(op.known_expanding_dimensions)
    kept = integers(op.known_nonexpanding_dimensions)
    count, targets = len(expanding) + len(kept), integers(op.broadcast_dimensions)
    if count == len(targets):
        return rewriter.decline("every axis is marked")
    shapes = shapes_at(op)
    given, wanted = shapes.shape_of(op.operand) or [], shapes.shape_of(op.result) or []
    for axis, (extent, target) in enumerate(zip(given, targets, strict=True)):
        if axis in expanding or axis in kept:
            continue
        if shapes.equal(extent, wanted[target]):
            kept.append(axis)
        elif shapes.equal(extent, 1):
            expanding.append(axis)
        # Any other extent than these two would be undefined.
        elif shapes.is_not_one(extent) or shapes.equal(wanted[target], 1):
            kept.append(axis)
    if count == len(expanding) + len(kept):
        return rewriter.decline("an axis that is not marked may expand or not")
    with rewriter.modify(op):
        if expanding:
            op.known_expanding_dimensions = ir.DenseI64ArrayAttr.get(sorted(expanding))
        if kept:
            op.known_nonexpanding_dimensions = ir.DenseI64ArrayAttr.get(sorted(kept))
    return None


@pattern(CustomCallOp, benefit=LAST)
def prove_shape_assertion(op: CustomCallOp, rewriter: Rewriter) -> Replacement:
    """shape_assertion(%c)  ->  nothing, if it always holds or an earlier check implies it"""
    condition = asserted_by(op)
    if condition is None or not shapes_at(op).decide(condition):
        return rewriter.decline("it is another call, or it can fail")
    rewriter.erase(op)
    return None


RULES = PatternSet(
    drop_needless_broadcast,
    drop_needless_reshape,
    mark_expansions,
    prove_shape_assertion,
    assume_in_stablehlo,
)
