"""The shape of a tensor, from the op that makes the tensor."""

from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import PatternSet, Replacement, Rewriter, Trait, pattern
from shapetools.patterns.support.builders import (
    can_convert,
    can_hold,
    constant_shape,
    constant_size,
    convert_shape,
    shape_from,
)

ELEMENTWISE = Trait("Elementwise")


@pattern(shape.ShapeOfOp, replaces="ShapeOfOpToConstShapeOp")
def shape_of_static(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    """shape_of(%t : tensor<2x3xf32>)  ->  const_shape [2, 3]"""
    type = op.arg.type
    if not isinstance(type, ir.ShapedType) or not type.has_static_shape:
        return rewriter.decline("the shape is not static")
    if isinstance(type, ir.VectorType) and type.scalable:
        return rewriter.decline("the length of a scalable vector is known only at run time")
    return constant_shape(type.shape, op.result.type)


@pattern(shape.ShapeOfOp)
def count_of_static_reshape(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    """num_elements(shape_of(reshape(%x : tensor<2x3xf32>, %s)))  ->  6"""
    # Rooted here because shape_of_reshape, which comes next, cuts the link to %x.
    reshape = rewriter.producer(op.arg, tensor.ReshapeOp)
    if reshape is None:
        return rewriter.decline("the operand is not a reshape")
    source_type = reshape.source.type
    if not isinstance(source_type, ir.RankedTensorType) or not source_type.has_static_shape:
        return rewriter.decline("the source of the reshape is not static")
    users = [use.owner for use in op.result.uses]
    for cast in [user for user in users if isinstance(user, tensor.CastOp)]:
        users += [use.owner for use in cast.dest.uses]
    counts = [user for user in users if isinstance(user, shape.NumElementsOp)]
    if not counts:
        return rewriter.decline("nothing counts the elements")
    elements = 1
    for size in source_type.shape:
        elements *= size
        if elements >= 2**63:
            return rewriter.decline("the count overflows")

    for count in counts:
        rewriter.replace(count, constant_size(elements, count.result.type))
    return None


@pattern(shape.ShapeOfOp, replaces="ShapeOfFromReshape")
def shape_of_reshape(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    """shape_of(reshape(%x, %s))  ->  %s, cast to index elements and then to the result's type"""
    reshape = rewriter.producer(op.arg, tensor.ReshapeOp)
    if reshape is None:
        return rewriter.decline("the operand is not a reshape")
    extents = reshape.shape
    if not can_convert(extents, op.result.type):
        return rewriter.decline("the two static lengths differ")

    type = ir.RankedTensorType(extents.type)
    if not isinstance(type.element_type, ir.IndexType):
        indices = ir.RankedTensorType.get(type.shape, ir.IndexType.get(), type.encoding)
        extents = arith.index_cast(indices, extents)
    return convert_shape(extents, op.result.type)


@pattern(shape.ShapeOfOp)
def shape_of_cast(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    """shape_of(cast(%t))  ->  shape_of(%t), if the cast only forgets"""
    cast = rewriter.producer(op.arg, (tensor.CastOp, "memref.cast"))
    if cast is None:
        return rewriter.decline("the operand is not a cast")
    source_type, cast_type = cast.source.type, cast.dest.type
    if not source_type.has_rank:
        return rewriter.decline("the source of the cast is unranked")
    if not can_hold(op.result.type, source_type.rank):
        return rewriter.decline("the result has another length than the rank")
    if cast_type.has_rank:
        for before, after in zip(source_type.shape, cast_type.shape, strict=True):
            if before < 0 <= after:
                return rewriter.decline("the cast makes an extent static")
    return shape.shape_of(cast.source, results=[op.result.type])


@pattern(shape.ShapeOfOp)
def shape_of_elementwise(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    """shape_of(addf(%x, %y))  ->  shape_of(%x)"""
    source = operand_of_same_shape(op.arg, rewriter)
    if source is None:
        return rewriter.decline("the operand is not the result of an elementwise op")
    # Follow the whole chain now, or each op in it would cost a rewrite.
    for _ in range(1000):
        operand = operand_of_same_shape(source, rewriter)
        if operand is None:
            break
        source = operand
    return shape.shape_of(source, results=[op.result.type])


def operand_of_same_shape(value: ir.Value, rewriter: Rewriter) -> ir.Value | None:
    op = rewriter.producer(value, ELEMENTWISE)
    if op is None:
        return None
    # A select on a scalar condition chooses between tensors whose shapes may differ.
    if not all(isinstance(operand.type, ir.ShapedType) for operand in op.operands):
        return None
    type = value.type
    for operand in op.operands:
        other = operand.type
        if isinstance(type, ir.UnrankedTensorType) and isinstance(other, ir.UnrankedTensorType):
            return operand
        if (
            isinstance(type, ir.RankedTensorType)
            and isinstance(other, ir.RankedTensorType)
            and type.shape == other.shape
        ):
            return operand
    return None


@pattern(shape.ShapeOfOp)
def shape_of_sized(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    """shape_of(empty(%m) : tensor<?x4xf32>)  ->  [%m, 4]; also splat, generate and expand_shape"""
    source = rewriter.producer(
        op.arg, (tensor.EmptyOp, tensor.GenerateOp, tensor.SplatOp, tensor.ExpandShapeOp)
    )
    if source is None:
        return rewriter.decline("the operand is not made from its sizes")
    dynamic = list(source.operands)
    if isinstance(source, (tensor.SplatOp, tensor.ExpandShapeOp)):
        dynamic = dynamic[1:]
    if isinstance(source, tensor.ExpandShapeOp):
        sizes = list(ir.DenseI64ArrayAttr(source.static_output_shape))
    else:
        sizes = ir.RankedTensorType(op.arg.type).shape
    if sum(size < 0 for size in sizes) != len(dynamic):
        return rewriter.decline("a static size is negative")

    index = ir.IndexType.get()
    extents = [arith.constant(index, size) if size >= 0 else dynamic.pop(0) for size in sizes]
    return shape_from(extents, op.result.type)


RULES = PatternSet(
    shape_of_static,
    count_of_static_reshape,
    shape_of_reshape,
    shape_of_cast,
    shape_of_elementwise,
    shape_of_sized,
)
