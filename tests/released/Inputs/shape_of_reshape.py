"""The complete repair of upstream's ShapeOfFromReshape."""

from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import ShapeType, pattern


@pattern(shape.ShapeOfOp, replaces="ShapeOfFromReshape")
def shape_of_from_reshape(op, rewriter):
    """Replaces the shape of a reshaped tensor with the shape that it was given.

    The two may differ in their element type, and in whether their length is static.
    """
    reshape = rewriter.producer(op.arg, tensor.ReshapeOp)
    if reshape is None:
        return rewriter.decline("the operand is not a reshape")
    result_type = op.result.type
    if isinstance(result_type, ShapeType):
        return rewriter.decline("the result is not an extent tensor")
    extents = reshape.shape
    extents_type = ir.RankedTensorType(extents.type)
    both_static = extents_type.has_static_shape and result_type.has_static_shape
    if both_static and extents_type.shape != result_type.shape:
        return rewriter.decline("the two static lengths differ")

    # An index_cast keeps the length, and a tensor.cast keeps the element type.
    if not isinstance(extents_type.element_type, ir.IndexType):
        index_type = ir.RankedTensorType.get(
            extents_type.shape, ir.IndexType.get(), extents_type.encoding
        )
        extents = arith.index_cast(index_type, extents)
    if extents.type != result_type:
        extents = tensor.cast(result_type, extents)
    return extents
