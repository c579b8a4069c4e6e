"""The rank, one extent, or the product of the extents of a shape."""

from collections.abc import Callable

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    SizeType,
    TypeConverter,
    conversion_pattern,
)
from shapetools.patterns.lowering.control import accumulate, branch
from shapetools.patterns.lowering.extents import (
    element_at,
    rank_of,
)
from shapetools.patterns.lowering.parts import (
    Parts,
    Size,
    read_shape,
    read_size,
    size_parts,
)
from shapetools.patterns.lowering.scalars import (
    Index,
    any_of,
    equal,
    is_outside,
    multiply,
    select,
)


@conversion_pattern(shape.RankOp, one_to_n=True)
def lower_rank(
    op: shape.RankOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    extents, error = read_shape(adaptor.shape)
    return [size_parts(Size(rank_of(extents), error), op.rank.type)]


@conversion_pattern(shape.NumElementsOp, one_to_n=True)
def lower_num_elements(
    op: shape.NumElementsOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    extents, error = read_shape(adaptor.shape)
    if isinstance(extents, list):
        count: Index = 1
        for extent in extents:
            count = multiply(count, extent)
    else:
        count = accumulate(
            rank_of(extents), 1, lambda at, so_far: multiply(so_far, element_at(extents, at))
        )
    return [size_parts(Size(count, error), op.result.type)]


@conversion_pattern(shape.GetExtentOp, one_to_n=True)
def lower_get_extent(
    op: shape.GetExtentOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    extents, error = read_shape(adaptor.shape)
    position = read_size(adaptor.dim)
    position = Size(position.number, any_of(error, position.error))
    if isinstance(extents, list):
        return [pick(extents, position, op.extent.type)]
    return [
        read_extent(lambda at: element_at(extents, at), rank_of(extents), position, op.extent.type)
    ]


def pick(extents: list[Index], position: Size, type: ir.Type) -> Parts:
    """One of a static number of extents. A position out of range gives an error."""
    result: Index = extents[0] if extents else 0
    for candidate in range(1, len(extents)):
        result = select(equal(position.number, candidate), extents[candidate], result)
    error = isinstance(type, SizeType) and any_of(
        position.error, is_outside(position.number, len(extents))
    )
    return size_parts(Size(result, error), type)


def read_extent(
    read: Callable[[Index], ir.Value], rank: Index, position: Size, type: ir.Type
) -> Parts:
    """Like `pick`, for a dynamic rank. If the result is an error, no element may be read."""
    error = isinstance(type, SizeType) and any_of(position.error, is_outside(position.number, rank))
    (extent,) = branch(error, [0], lambda: [read(position.number)])
    return size_parts(Size(extent, error), type)


RULES = PatternSet(lower_rank, lower_num_elements, lower_get_extent)
