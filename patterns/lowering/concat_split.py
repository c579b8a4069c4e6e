"""`concat` and `split_at`."""

from mlir.dialects import shape, tensor

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    TypeConverter,
    conversion_pattern,
    extent_tensor_type,
)
from shapetools.patterns.lowering.control import generate
from shapetools.patterns.lowering.extents import Extents, element_at, rank_of, tensor_of
from shapetools.patterns.lowering.parts import Shape, read_shape, read_size, shape_parts
from shapetools.patterns.lowering.scalars import (
    Index,
    add,
    any_of,
    is_negative,
    is_outside,
    select,
    subtract,
)


@conversion_pattern(shape.ConcatOp, one_to_n=True)
def lower_concat(
    op: shape.ConcatOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    lhs, rhs = read_shape(adaptor.lhs), read_shape(adaptor.rhs)
    result = Shape(concatenate(lhs.extents, rhs.extents), any_of(lhs.error, rhs.error))
    return [shape_parts(result, op.result.type)]


def concatenate(lhs: Extents, rhs: Extents) -> Extents:
    if isinstance(lhs, list) and isinstance(rhs, list):
        return lhs + rhs
    if lhs == [] or rhs == []:
        return rhs if lhs == [] else lhs
    return tensor.concat(extent_tensor_type(), 0, [tensor_of(lhs), tensor_of(rhs)])


@conversion_pattern(shape.SplitAtOp, one_to_n=True)
def lower_split_at(
    op: shape.SplitAtOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    (extents, error), position = read_shape(adaptor.operand), read_size(adaptor.index)
    rank = rank_of(extents)
    cut = select(is_negative(position.number), add(position.number, rank), position.number)
    is_astray = is_outside(cut, add(rank, 1))
    error = any_of(error, position.error, is_astray)
    cut = select(is_astray, 0, cut)
    head, tail = section(extents, 0, cut), section(extents, cut, rank)
    return [
        shape_parts(Shape(head, error), op.head.type),
        shape_parts(Shape(tail, error), op.tail.type),
    ]


def section(extents: Extents, start: Index, end: Index) -> Extents:
    if isinstance(extents, list) and isinstance(start, int) and isinstance(end, int):
        return extents[start:end]
    whole = tensor_of(extents)
    return generate(subtract(end, start), lambda at: element_at(whole, add(start, at)))


RULES = PatternSet(lower_concat, lower_split_at)
