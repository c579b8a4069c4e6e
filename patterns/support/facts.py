"""What is known to hold between shapes, given the `shape.assuming` ops around a place."""

from mlir import ir
from mlir.dialects import shape

from shapetools import producer
from shapetools.patterns.support.extents import extents_of, may_be_error, uncast


def assumed_constraints(op: ir.OpView) -> list[ir.OpView]:
    """The constraints that have passed whenever `op` runs."""
    constraints = []
    parent = op.operation.parent
    while parent is not None:
        if parent.name == "shape.assuming":
            joined = producer(parent.operands[0], shape.AssumingAllOp)
            for witness in parent.operands if joined is None else joined.operands:
                constraint = producer(witness)
                if constraint is not None:
                    constraints.append(constraint)
        parent = parent.parent
    return constraints


def same_shape(first: ir.Value, second: ir.Value) -> bool:
    """Whether two shapes are always equal, by the way in which they are made."""
    first_source, second_source = uncast(first), uncast(second)
    if first_source == second_source:
        return True
    first_of = producer(first_source, shape.ShapeOfOp)
    second_of = producer(second_source, shape.ShapeOfOp)
    if first_of is not None and second_of is not None and first_of.arg == second_of.arg:
        return True
    extents = extents_of(first)
    if extents is None or extents != extents_of(second):
        return False
    return not may_be_error(first) and not may_be_error(second)


def is_among(value: ir.Value, shapes: list[ir.Value]) -> bool:
    return any(same_shape(value, other) for other in shapes)


def known_equal(first: ir.Value, second: ir.Value, assumed: list[ir.OpView]) -> bool:
    if same_shape(first, second):
        return True
    for constraint in assumed:
        if isinstance(constraint, shape.CstrEqOp):
            shapes = list(constraint.shapes)
            if is_among(first, shapes) and is_among(second, shapes):
                return True
    return False


def implies_broadcastable(constraint: ir.OpView | None, shapes: list[ir.Value]) -> bool:
    """Whether `constraint` checks that these shapes broadcast, with others or alone."""
    if not isinstance(constraint, shape.CstrBroadcastableOp):
        return False
    return all(is_among(value, list(constraint.shapes)) for value in shapes)
