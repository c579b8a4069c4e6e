"""What is known to hold between shapes, given the `shape.assuming` ops around an op."""

from mlir import ir
from mlir.dialects import shape

from shapetools import producer
from shapetools.patterns.support.extents import (
    MAX_COMPARED,
    extents_of,
    may_be_error,
    uncast,
)

# How many enclosing regions to search. The analysis knows of checks that are further away.
MAX_DEPTH = 8


def assumed_constraints(op: ir.OpView) -> list[ir.OpView]:
    """The constraints, and the tests that they require, that have passed whenever `op` runs."""
    constraints = []
    parent = op.operation.parent
    for _ in range(MAX_DEPTH):
        if parent is None:
            break
        if parent.name == "shape.assuming":
            joined = producer(parent.operands[0], shape.AssumingAllOp)
            for witness in parent.operands if joined is None else joined.operands:
                constraint = producer(witness)
                if constraint is not None:
                    constraints.append(constraint)
                if isinstance(constraint, shape.CstrRequireOp):
                    test = producer(constraint.pred, (shape.ShapeEqOp, shape.IsBroadcastableOp))
                    if test is not None:
                        constraints.append(test)
        parent = parent.parent
    return constraints[:MAX_COMPARED]


def same_shape(first: ir.Value, second: ir.Value) -> bool:
    """Whether two shapes are always equal, by the way in which they are made."""
    return (
        same_source(first, second) or same_extents(first, second) or same_broadcast(first, second)
    )


def same_extents(first: ir.Value, second: ir.Value) -> bool:
    extents = extents_of(first)
    if extents is None or extents != extents_of(second):
        return False
    return not may_be_error(first) and not may_be_error(second)


def same_source(first: ir.Value, second: ir.Value) -> bool:
    """Whether two shapes are one value, or the shape of one value, casts aside."""
    return source_of(uncast(first)) == source_of(uncast(second))


def source_of(value: ir.Value) -> tuple[bool, ir.Value]:
    """(True, %x) for the shape of %x. For any other shape, (False, that shape)."""
    op = producer(value, shape.ShapeOfOp)
    if op is None:
        return (False, value)
    return (True, op.arg)


def same_broadcast(first: ir.Value, second: ir.Value) -> bool:
    """Whether both are broadcasts of the same shapes, in any order and grouping."""
    if not is_broadcast(first) or not is_broadcast(second):
        return False
    lhs, rhs = broadcast_sources(first), broadcast_sources(second)
    return all(source in rhs for source in lhs) and all(source in lhs for source in rhs)


def is_broadcast(value: ir.Value) -> bool:
    return producer(uncast(value), shape.BroadcastOp) is not None


def broadcast_sources(value: ir.Value, keeps_messages: bool = False) -> list[tuple[bool, ir.Value]]:
    """The `source_of` each leaf in a tree of broadcasts. A large tree is not searched in full."""
    sources: list[tuple[bool, ir.Value]] = []
    pending = [value]
    gathered = 0
    while pending:
        part = uncast(pending.pop())
        inner = producer(part, shape.BroadcastOp)
        if (
            inner is None
            or gathered + len(inner.shapes) > MAX_COMPARED
            or (keeps_messages and inner.error is not None)
        ):
            sources.append(source_of(part))
        else:
            gathered += len(inner.shapes)
            pending += list(inner.shapes)
    return sources


def is_among(value: ir.Value, shapes: list[ir.Value]) -> bool:
    return value in shapes or any(same_shape(value, other) for other in shapes[:MAX_COMPARED])


def known_equal(first: ir.Value, second: ir.Value, assumed: list[ir.OpView]) -> bool:
    return same_shape(first, second) or assumed_equal(first, second, assumed)


def assumed_equal(first: ir.Value, second: ir.Value, assumed: list[ir.OpView]) -> bool:
    for constraint in assumed:
        if isinstance(constraint, (shape.CstrEqOp, shape.ShapeEqOp)):
            shapes = list(constraint.shapes)
            if is_among(first, shapes) and is_among(second, shapes):
                return True
    return False


def implies_broadcastable(constraint: ir.OpView | None, shapes: list[ir.Value]) -> bool:
    """Whether `constraint` checks that these shapes broadcast, with others or alone."""
    if not isinstance(constraint, (shape.CstrBroadcastableOp, shape.IsBroadcastableOp)):
        return False
    checked = list(constraint.shapes)
    return checked == shapes or all(is_among(value, checked) for value in shapes)
