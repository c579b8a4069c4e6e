"""Broadcasts of any number of shapes, and the test for whether shapes broadcast."""

import functools
from collections.abc import Callable

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    ShapeType,
    TypeConverter,
    conversion_pattern,
)
from shapetools.patterns.lowering.control import accumulate, branch, generate
from shapetools.patterns.lowering.extents import (
    Extents,
    element_at,
    rank_of,
    tensor_of,
)
from shapetools.patterns.lowering.parts import (
    Shape,
    read_shape,
    shape_parts,
)
from shapetools.patterns.lowering.scalars import (
    Flag,
    Index,
    all_of,
    any_of,
    differ,
    equal,
    is_negative,
    maximum,
    negate,
    select,
    subtract,
    value_of,
)


@conversion_pattern(shape.BroadcastOp, one_to_n=True)
def lower_broadcast(
    op: shape.BroadcastOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    shapes = [read_shape(parts) for parts in adaptor.shapes]
    error = isinstance(op.result.type, ShapeType) and fail_to_broadcast(shapes)
    columns = static_columns(shapes)
    if columns is not None:
        extents: Extents = [stretched(column) for column in columns]
    else:
        rank, column_at = dynamic_columns(shapes)
        extents = generate(rank, lambda at: stretched(column_at(at)))
    return [shape_parts(Shape(extents, error), op.result.type)]


@conversion_pattern(shape.IsBroadcastableOp, one_to_n=True)
def lower_is_broadcastable(
    op: shape.IsBroadcastableOp,
    adaptor: Adaptor,
    types: TypeConverter,
    rewriter: ConversionRewriter,
) -> Converted:
    return value_of(negate(fail_to_broadcast([read_shape(parts) for parts in adaptor.shapes])))


def fail_to_broadcast(shapes: list[Shape]) -> Flag:
    error = any_of(*(one.error for one in shapes))
    columns = static_columns(shapes)
    if columns is not None:
        return any_of(error, *map(clashes, columns))
    rank, column_at = dynamic_columns(shapes)
    return accumulate(rank, error, lambda at, so_far: any_of(so_far, clashes(column_at(at))))


def static_columns(shapes: list[Shape]) -> list[list[Index]] | None:
    """The extents that meet at each position of the result, if all ranks are static."""
    rows = [one.extents for one in shapes if isinstance(one.extents, list)]
    if len(rows) < len(shapes):
        return None
    rank = max(map(len, rows), default=0)
    return [[row[at] for row in rows if -at <= len(row)] for at in range(-rank, 0)]


def dynamic_columns(shapes: list[Shape]) -> tuple[Index, Callable[[ir.Value], list[Index]]]:
    """The rank of the result, and a function that reads the extents that meet at a position."""
    rows = [one.extents for one in shapes if one.extents != []]
    ranks = [rank_of(row) for row in rows]
    rank = functools.reduce(maximum, ranks)
    padded = [
        (tensor_of(row), subtract(rank, own) if own != rank else 0)
        for row, own in zip(rows, ranks, strict=True)
    ]

    def read(row: ir.Value, padding: Index, position: ir.Value) -> Index:
        own = subtract(position, padding)
        return branch(padding != 0 and is_negative(own), [1], lambda: [element_at(row, own)])[0]

    return rank, lambda position: [read(row, padding, position) for row, padding in padded]


def candidates_in(column: list[Index]) -> list[Index]:
    """The column's distinct extents other than 1, the static ones first."""
    distinct = dict.fromkeys(extent for extent in column if extent != 1)
    return sorted(distinct, key=lambda extent: not isinstance(extent, int))


def stretched(column: list[Index]) -> Index:
    """The broadcast of a column: its extent that is not 1, given that the column is compatible."""
    result, *others = candidates_in(column) or [1]
    if not isinstance(result, int):
        for extent in others:
            result = select(equal(extent, 1), result, extent)
    return result


def clashes(column: list[Index]) -> Flag:
    candidates = candidates_in(column)
    if len(candidates) < 2:
        return False
    result = stretched(candidates)
    return any_of(*(all_of(differ(extent, 1), differ(extent, result)) for extent in candidates))


RULES = PatternSet(lower_broadcast, lower_is_broadcastable)
