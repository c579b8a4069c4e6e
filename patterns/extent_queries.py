"""Queries on a shape that its producer can answer: `rank`, `get_extent` and `num_elements`."""

from mlir import ir
from mlir.dialects import shape, tensor

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    constant_int,
    constant_ints,
    fold,
    pattern,
)
from shapetools.patterns.support.builders import can_read, constant_size, read_extent
from shapetools.patterns.support.extents import (
    ONE,
    STATIC,
    any_may_be_error,
    extents_of,
    may_be_error,
    static_length,
    uncast,
)


@fold(shape.RankOp)
def known_rank(op: shape.RankOp, constants: Constants) -> Folded:
    """rank(%s : tensor<3xindex>)  ->  3"""
    extents = extents_of(op.shape)
    rank = static_length(op.shape.type) if extents is None else len(extents)
    if rank is None or may_be_error(op.shape):
        return None
    return ir.IntegerAttr.get(ir.IndexType.get(), rank)


@fold(shape.GetExtentOp, replaces=True)
def extent_of_constant(op: shape.GetExtentOp, constants: Constants) -> Folded:
    """get_extent([6, 2], 1)  ->  2"""
    sizes, position = constant_ints(op.shape), constant_int(op.dim)
    if sizes is None or position is None or not 0 <= position < len(sizes):
        return None
    return ir.IntegerAttr.get(ir.IndexType.get(), sizes[position])


@pattern(shape.GetExtentOp)
def extent_at_known_position(op: shape.GetExtentOp, rewriter: Rewriter) -> Replacement:
    """get_extent(from_extents(%m, %n), 1)  ->  %n;  get_extent(shape_of(%t), 0)  ->  dim(%t, 0)"""
    extents, position = extents_of(op.shape), constant_int(op.dim)
    if extents is None or position is None or not 0 <= position < len(extents):
        return rewriter.decline("the position is not known to be in range")
    # If the extent is an error value, the replacement is that error too.
    listed = rewriter.producer(op.shape, shape.FromExtentsOp)
    others = [op.shape]
    if listed is not None:
        others = [extent for at, extent in enumerate(listed.extents) if at != position]
    if any_may_be_error(others):
        return rewriter.decline("the shape may be an error")
    if not can_read(op.shape, extents[position]):
        return rewriter.decline("the extent is known only as an element of the shape")
    return read_extent(op.shape, position, extents[position], op.extent.type)


@pattern(shape.GetExtentOp)
def extent_of_tensor(op: shape.GetExtentOp, rewriter: Rewriter) -> Replacement:
    """get_extent(shape_of(%t), %i) : index  ->  dim(%t, %i)"""
    source = rewriter.producer(uncast(op.shape), shape.ShapeOfOp)
    if source is None:
        return rewriter.decline("the shape is not a shape_of")
    if not isinstance(op.extent.type, ir.IndexType):
        return rewriter.decline("a size may have to tell of a position out of range")
    type = source.arg.type
    has_dims = isinstance(type, ir.RankedTensorType) and type.rank > 0
    if not has_dims and not isinstance(type, ir.UnrankedTensorType):
        return rewriter.decline("the operand of shape_of is not a tensor with dimensions")
    return tensor.dim(source.arg, op.dim)


@pattern(shape.NumElementsOp)
def count_known_extents(op: shape.NumElementsOp, rewriter: Rewriter) -> Replacement:
    """num_elements([%m, 0])  ->  0;  num_elements([1, %n])  ->  %n;  num_elements([2, 3])  ->  6"""
    extents = extents_of(op.shape)
    if extents is None or may_be_error(op.shape):
        return rewriter.decline("the shape has an unknown rank, or may be an error")
    if (STATIC, None, 0) in extents:
        return constant_size(0, op.result.type)
    factors = [position for position, extent in enumerate(extents) if extent != ONE]
    if len(factors) == 1 and can_read(op.shape, extents[factors[0]]):
        return read_extent(op.shape, factors[0], extents[factors[0]], op.result.type)

    count = 1
    for kind, _, size in extents:
        if kind != STATIC or count * size >= 2**63:
            return rewriter.decline("the product has to be computed at run time")
        count *= size
    return constant_size(count, op.result.type)


RULES = PatternSet(
    known_rank, extent_of_constant, extent_at_known_position, extent_of_tensor, count_known_extents
)
