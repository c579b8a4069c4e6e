"""`shape.broadcast`, and the operands that it shares with the two tests for broadcastability."""

from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import (
    PatternSet,
    Replacement,
    Rewriter,
    ShapeType,
    constant_ints,
    pattern,
    producer,
)
from shapetools.patterns.support.builders import can_hold, can_read, read_extent, shape_from
from shapetools.patterns.support.extents import (
    MAX_COMPARED,
    MAX_RANK,
    ONE,
    SHORT_REACH,
    Extent,
    any_may_be_error,
    candidates_for,
    extents_of,
    may_be_error,
    ranked_extents,
    static_length,
    surviving,
    uncast,
)
from shapetools.patterns.support.facts import (
    assumed_constraints,
    assumed_equal,
    broadcast_sources,
    is_broadcast,
    same_extents,
    same_source,
)


@pattern(
    shape.BroadcastOp,
    shape.CstrBroadcastableOp,
    shape.IsBroadcastableOp,
    replaces=[
        "CstrBroadcastableEqOps",
        "RemoveDuplicateOperandsPattern<shape.cstr_broadcastable>",
        "RemoveEmptyShapeOperandsPattern",
    ],
)
def drop_absorbed_operands(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """broadcast(%a, %a), broadcast(%a, [1]), broadcast(broadcast(%a, %b), %b)  ->  one operand"""
    operands = list(op.operands)
    shapes = [extents_of(operand) for operand in operands]
    assumed = assumed_constraints(op)
    rank_matters = isinstance(op, shape.BroadcastOp)
    remaining = list(range(len(operands)))
    for one in reversed(range(len(operands))):
        for other in absorbers_of(one, op, remaining):
            if other != one and (
                (
                    covers(shapes[other], shapes[one], rank_matters)
                    and not may_be_error(operands[one])
                )
                or includes(operands[other], operands[one], assumed)
            ):
                remaining.remove(one)
                break
    kept = [operands[position] for position in remaining]

    if isinstance(op, shape.CstrBroadcastableOp) and len(kept) == 1:
        if not may_be_error(kept[0]):
            return shape.const_witness(True)
        # The constraint still fails on an error shape, and its verifier requires two operands.
        kept = [kept[0], kept[0]]
    if kept == operands:
        return rewriter.decline("every operand can affect the result")
    rewriter.set_operands(op, kept)
    return None


def absorbers_of(one: int, op: ir.OpView, remaining: list[int]) -> list[int]:
    """The operands that may absorb operand `one`. If there are many: the first, and its copies."""
    if len(remaining) <= MAX_COMPARED:
        return list(remaining)
    copies = [use.operand_number for use in op.operands[one].uses if use.owner == op]
    return [other for other in [0, *copies] if other < one]


def includes(other: ir.Value, value: ir.Value, assumed: list[ir.OpView]) -> bool:
    """Whether `other` is `value`, or a broadcast in which `value` took part."""
    if same_source(other, value) or assumed_equal(other, value, assumed):
        return True
    return takes_part(value, other, SHORT_REACH) or is_regrouped_in(value, other)


def is_regrouped_in(value: ir.Value, result: ir.Value) -> bool:
    """Whether `value` is a broadcast of shapes that all took part in `result`."""
    if not is_broadcast(value):
        return False
    sources = broadcast_sources(result)
    # An inner broadcast that can fail with a message of its own counts as one shape.
    return all(source in sources for source in broadcast_sources(value, may_be_error(value)))


def takes_part(value: ir.Value, result: ir.Value, reach: int) -> bool:
    inner = producer(uncast(result), shape.BroadcastOp)
    if inner is None or len(inner.shapes) > MAX_COMPARED:
        return False
    if any(same_source(value, other) or same_extents(value, other) for other in inner.shapes):
        return True
    return reach > 0 and any(takes_part(value, operand, reach - 1) for operand in inner.shapes)


def covers(other: list[Extent] | None, extents: list[Extent] | None, rank_matters: bool) -> bool:
    """Whether each of `extents` is 1, or equals the extent of `other` at the same axis."""
    known = other or []
    if extents is None or (rank_matters and len(extents) > len(known)):
        return False
    for back in range(1, len(extents) + 1):
        is_shared = back <= len(known) and extents[-back] == known[-back]
        if extents[-back] != ONE and not is_shared:
            return False
    return True


@pattern(
    shape.BroadcastOp,
    shape.CstrBroadcastableOp,
    shape.IsBroadcastableOp,
    replaces="CanonicalizeCastExtentTensorOperandsPattern",
)
def drop_operand_casts(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """broadcast(cast(%a : tensor<3xindex> to tensor<?xindex>), %b)  ->  broadcast(%a, %b)"""
    operands = [without_forgetful_cast(operand) for operand in op.operands]
    if operands == list(op.operands):
        return rewriter.decline("no operand is a cast that forgets the length")
    rewriter.set_operands(op, operands)
    return None


def without_forgetful_cast(value: ir.Value) -> ir.Value:
    cast = producer(value, tensor.CastOp)
    if cast is None or static_length(value.type) is not None:
        return value
    return cast.source if isinstance(cast.source.type, ir.RankedTensorType) else value


@pattern(shape.BroadcastOp, replaces="BroadcastFoldConstantOperandsPattern")
def merge_constant_operands(op: shape.BroadcastOp, rewriter: Rewriter) -> Replacement:
    """broadcast([2, 1], %a, [3])  ->  broadcast(%a, [2, 3]), keeping the error message"""
    merged: list[int] = []
    others = []
    for operand in op.shapes:
        is_short = (static_length(operand.type) or 0) <= MAX_RANK
        sizes = constant_ints(operand) if is_short else None
        result = None if sizes is None or min([0, *sizes]) < 0 else broadcast_sizes(merged, sizes)
        if result is None:
            others.append(operand)
        else:
            merged = result
    if len(op.shapes) - len(others) < 2:
        return rewriter.decline("no two constant operands broadcast")
    rewriter.set_operands(op, [*others, shape.const_shape(merged)])
    return None


def broadcast_sizes(lhs: list[int], rhs: list[int]) -> list[int] | None:
    rank = max(len(lhs), len(rhs))
    result = []
    for a, b in zip([1] * (rank - len(lhs)) + lhs, [1] * (rank - len(rhs)) + rhs, strict=True):
        if a != b and a != 1 and b != 1:
            return None
        result.append(b if a == 1 else a)
    return result


@pattern(shape.BroadcastOp)
def broadcast_decided_extents(op: shape.BroadcastOp, rewriter: Rewriter) -> Replacement:
    """broadcast([%m, 1], [1, %n])  ->  [%m, %n]"""
    operands = list(op.shapes)
    shapes = ranked_extents(operands)
    if len(operands) < 2 or len(shapes) < len(operands) or any_may_be_error(operands):
        return rewriter.decline("an operand has an unknown rank, or may be an error")
    rank = max(len(extents) for extents in shapes)
    if not can_hold(op.result.type, rank):
        return rewriter.decline("the result has another length than the rank")

    # For each position from the right, which operand supplies it; -1 where all have 1.
    suppliers = []
    for back in range(rank):
        candidates = candidates_for(shapes, back)
        # An extent tensor cannot hold an error, so a mismatch is undefined and may be ruled out.
        if not isinstance(op.result.type, ShapeType):
            candidates = surviving(candidates)
        if len(candidates) > 1:
            return rewriter.decline("two extents meet of which either may be 1")
        supplier = supplier_of(candidates[0], back, operands, shapes) if candidates else -1
        if supplier is None:
            return rewriter.decline("an extent is known only as an element of its shape")
        suppliers.append(supplier)

    index = ir.IndexType.get()
    result = []
    for back in reversed(range(rank)):
        supplier = suppliers[back]
        if supplier < 0:
            result.append(arith.constant(index, 1))
        else:
            position = len(shapes[supplier]) - 1 - back
            extent = shapes[supplier][position]
            result.append(read_extent(operands[supplier], position, extent, index))
    return shape_from(result, op.result.type)


def supplier_of(
    extent: Extent, back: int, operands: list[ir.Value], shapes: list[list[Extent]]
) -> int | None:
    for number, extents in enumerate(shapes):
        has_it = back < len(extents) and extents[-1 - back] == extent
        if has_it and can_read(operands[number], extent):
            return number
    return None


RULES = PatternSet(
    drop_absorbed_operands, drop_operand_casts, merge_constant_operands, broadcast_decided_extents
)
