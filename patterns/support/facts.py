"""What is known to hold between shapes, given the `shape.assuming` ops around a place."""

from mlir import ir
from mlir.dialects import shape

from shapetools import producer
from shapetools.patterns.support.extents import extents_of, may_be_error, uncast


def assumed_constraints(op: ir.OpView) -> list[ir.OpView]:
    """The constraints, and the tests that they require, that have passed whenever `op` runs."""
    constraints = []
    parent = op.operation.parent
    while parent is not None:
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
    return constraints


def same_shape(first: ir.Value, second: ir.Value) -> bool:
    """Whether two shapes are always equal, by the way in which they are made."""
    if same_source(first, second) or same_broadcast(first, second):
        return True
    extents = extents_of(first)
    if extents is None or extents != extents_of(second):
        return False
    return not may_be_error(first) and not may_be_error(second)


def same_source(first: ir.Value, second: ir.Value) -> bool:
    """Whether two shapes are one value, or the shape of one value, casts aside."""
    first, second = uncast(first), uncast(second)
    if first == second:
        return True
    first_of, second_of = producer(first, shape.ShapeOfOp), producer(second, shape.ShapeOfOp)
    return first_of is not None and second_of is not None and first_of.arg == second_of.arg


def same_broadcast(first: ir.Value, second: ir.Value) -> bool:
    """Whether both are broadcasts of the same shapes, in any order."""
    lhs, rhs = (
        producer(uncast(first), shape.BroadcastOp),
        producer(uncast(second), shape.BroadcastOp),
    )
    if lhs is None or rhs is None:
        return False
    return has_sources_of(lhs, rhs) and has_sources_of(rhs, lhs)


def has_sources_of(op: shape.BroadcastOp, other: shape.BroadcastOp) -> bool:
    return all(any(same_source(mine, theirs) for mine in op.shapes) for theirs in other.shapes)


def is_among(value: ir.Value, shapes: list[ir.Value]) -> bool:
    return any(same_shape(value, other) for other in shapes)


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
    return all(is_among(value, list(constraint.shapes)) for value in shapes)
