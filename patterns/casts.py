"""Casts between `!shape.shape`, extent tensors and tensors of integers."""

from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import (
    PatternSet,
    Replacement,
    Rewriter,
    ShapeType,
    constant_int,
    is_extent_tensor,
    pattern,
    producer,
)
from shapetools.patterns.support.builders import (
    can_convert,
    can_hold,
    constant_shape,
    convert_shape,
    convert_size,
    shape_from,
)
from shapetools.patterns.support.extents import static_sizes


@pattern(shape.ToExtentTensorOp)
def to_extent_tensor_of_known(op: shape.ToExtentTensorOp, rewriter: Rewriter) -> Replacement:
    """to_extent_tensor of a constant, a tensor, a shape_of or from_extents  ->  the tensor form"""
    type = op.result.type
    sizes = static_sizes(op.input)
    if sizes is not None and can_hold(type, len(sizes)):
        return constant_shape(sizes, type)
    source = rewriter.producer(
        op.input, (shape.FromExtentTensorOp, shape.FromExtentsOp, shape.ShapeOfOp)
    )
    extents = source.input if isinstance(source, shape.FromExtentTensorOp) else op.input
    if not isinstance(extents.type, ShapeType) and can_convert(extents, type):
        return convert_shape(extents, type)
    if isinstance(source, shape.FromExtentsOp) and can_hold(type, len(source.extents)):
        index = ir.IndexType.get()
        return shape_from([convert_size(extent, index) for extent in source.extents], type)
    if isinstance(source, shape.ShapeOfOp):
        shaped = source.arg.type
        if isinstance(shaped, ir.ShapedType) and can_hold(
            type, shaped.rank if shaped.has_rank else None
        ):
            return convert_shape(shape.shape_of(source.arg), type)
    return rewriter.decline("the shape has no known tensor form of that length")


@pattern(shape.FromExtentTensorOp)
def from_extent_tensor_of_known(op: shape.FromExtentTensorOp, rewriter: Rewriter) -> Replacement:
    """from_extent_tensor of a constant  ->  const_shape;  of to_extent_tensor(%s)  ->  %s"""
    sizes = static_sizes(op.input)
    if sizes is not None:
        return constant_shape(sizes, op.result.type)
    source = rewriter.producer(op.input, shape.ToExtentTensorOp)
    if source is None or source.input.type != op.result.type:
        return rewriter.decline("the tensor is not a constant, and does not come from a shape")
    return source.input


@pattern(arith.IndexCastOp)
def extents_through_i64(op: arith.IndexCastOp, rewriter: Rewriter) -> Replacement:
    """index_cast(from_elements(index_cast(%m) : i64, 4))  ->  from_elements(%m, 4)"""
    elements = rewriter.producer(op.in_, tensor.FromElementsOp)
    if elements is None or not is_extent_tensor(op.out.type):
        return rewriter.decline("it does not cast a from_elements to an extent tensor")
    for element in elements.elements:
        if ir.IntegerType(element.type).width != 64:
            return rewriter.decline("an integer of another width may not hold the same number")
        if constant_int(element) is None and index_behind(element) is None:
            return rewriter.decline("an element is neither a constant nor a cast index")

    indices = []
    for element in elements.elements:
        size = constant_int(element)
        indices.append(
            index_behind(element) if size is None else arith.constant(ir.IndexType.get(), size)
        )
    return tensor.from_elements(op.out.type, indices)


def index_behind(integer: ir.Value) -> ir.Value | None:
    cast = producer(integer, arith.IndexCastOp)
    return None if cast is None else cast.in_


RULES = PatternSet(to_extent_tensor_of_known, from_extent_tensor_of_known, extents_through_i64)
