"""Extents that the symbolic analysis shows to be equal become one value."""

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    HasType,
    PatternSet,
    Replacement,
    Rewriter,
    constant_int,
    pattern,
    producer,
    shapes_at,
)
from shapetools.patterns.support.builders import can_hold, constant_size, shape_from
from shapetools.patterns.support.extents import MAX_COMPARED

# The local rules come first: they are cheaper, and keep more of what the author wrote.
LAST = 0


@pattern(
    "tensor.dim",
    "tensor.extract",
    "memref.dim",
    "arith.index_cast",
    "arith.index_castui",
    "arith.divsi",
    "arith.divui",
    "arith.floordivsi",
    "arith.ceildivsi",
    "arith.ceildivui",
    "arith.remsi",
    "arith.remui",
    benefit=LAST,
)
def trace_extent(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """dim(matmul(%a, %b), 0)  ->  dim(%a, 0);  (%m * %n) / %m  ->  %n"""
    result = op.results[0]
    if not isinstance(result.type, (ir.IndexType, ir.IntegerType)):
        return rewriter.decline("the result is no integer")
    value = shapes_at(op).representative(result)
    if value == result:
        return rewriter.decline("nothing simpler is known to be equal")
    return value


@pattern(
    "tensor.empty",
    "tensor.expand_shape",
    "tensor.extract_slice",
    "tensor.from_elements",
    "tensor.generate",
    "tensor.insert_slice",
    "tensor.pad",
    "memref.alloc",
    benefit=LAST,
    only_if=HasType("index"),
)
def share_sizes(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """empty(%m * %n), empty(%n * %m)  ->  one product, also where a check makes them equal"""
    operands = list(op.operands)
    shared, shapes = operands.copy(), None
    for position, operand in enumerate(operands):
        if constant_int(operand) is None and isinstance(operand.type, ir.IndexType):
            shapes = shapes or shapes_at(op)
            shared[position] = shapes.representative(operand)
    if shapes is None:
        return rewriter.decline("each size is a constant")
    if shared == operands:
        return rewriter.decline("each size is already the one value for its extent")
    rewriter.set_operands(op, shared)
    return None


@pattern(shape.ShapeOfOp, benefit=LAST)
def trace_shape(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    """shape_of(matmul(%a, %b))  ->  [dim(%a, 0), dim(%b, 1)]"""
    shaped, result = op.arg, op.result
    if producer(shaped) is None:
        return rewriter.decline("the operand is an argument")
    if all(use.owner.operation.name == "tensor.extract" for use in result.uses):
        return rewriter.decline("its extents are only read one by one")
    shapes = shapes_at(op)
    extents = shapes.shape_of(shaped) if isinstance(shaped.type, ir.ShapedType) else None
    if extents is None or not can_hold(result.type, len(extents)):
        return rewriter.decline("the rank is unknown, or not that of the result")
    values = []
    for axis, extent in enumerate(extents):
        value = shapes.build(extent)
        if value is None or reads(value, shaped):
            return rewriter.decline(f"extent {axis} can only be had from the operand")
        values.append(value)
    return shape_from(values, result.type)


def reads(extent: ir.Value, shaped: ir.Value) -> bool:
    dim = producer(extent, ("tensor.dim", "memref.dim"))
    return dim is not None and dim.source == shaped


@pattern(shape.BroadcastOp, benefit=LAST)
def trace_broadcast(op: shape.BroadcastOp, rewriter: Rewriter) -> Replacement:
    """broadcast(%a, %b)  ->  %a, if the result is always equal to it"""
    shapes = shapes_at(op)
    extents = shapes.elements_of(op.result)
    for operand in list(op.shapes)[:MAX_COMPARED]:
        if operand.type == op.result.type and shapes.equal(extents, shapes.elements_of(operand)):
            return operand
    return rewriter.decline("the result may differ from each operand")


@pattern(shape.GetExtentOp, shape.NumElementsOp, shape.RankOp, shape.DimOp, benefit=LAST)
def trace_constant(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """cstr_eq(%s, [4, 2]), num_elements(%s)  ->  8"""
    extent = shapes_at(op).extent_of(op.results[0])
    if extent is None or extent.constant is None or extent.constant < 0:
        return rewriter.decline("the result is not always the same")
    return constant_size(extent.constant, op.results[0].type)


@pattern("tensor.cast", benefit=LAST)
def drop_proven_cast(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """cast(cast(%x : tensor<?xf32> to tensor<1xf32>))  ->  %x, if its extent is 1 anyway"""
    inner = rewriter.producer(op.source, "tensor.cast")
    if inner is None or inner.source.type != op.result.type:
        return rewriter.decline("it does not undo another cast")
    shapes = shapes_at(op)
    if not shapes.equal(shapes.shape_of(inner.source), shapes.shape_of(op.source)):
        return rewriter.decline("the other cast says something new")
    return inner.source


RULES = PatternSet(
    trace_extent, share_sizes, trace_shape, trace_broadcast, trace_constant, drop_proven_cast
)
