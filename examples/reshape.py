from mlir.dialects import shape, tensor

from shapetools import pattern


@pattern(shape.ShapeOfOp)
def shape_of_reshape(op, rewriter):
    reshape = rewriter.producer(op.arg, tensor.ReshapeOp)
    if reshape is None or reshape.shape.type != op.result.type:
        return rewriter.decline("not a reshape by a shape of this type")
    return reshape.shape
