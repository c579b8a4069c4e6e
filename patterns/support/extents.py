"""Finds the extents of a shape by looking at its producers, without the symbolic analysis."""

from mlir import ir
from mlir.dialects import shape, tensor

from shapetools import ShapeType, SizeType, ValueShapeType, constant_int, constant_ints, producer

# How many producers to look through. It keeps each match cheap, and ends cycles in graph regions.
REACH = 6
# The same limit, for a search that follows every operand.
SHORT_REACH = 2
# How many shapes are compared pairwise, which takes quadratic time.
MAX_COMPARED = 16
# A longer tensor of indices is data, and listing its elements would take for ever.
MAX_RANK = 1024

# An extent is a kind, a source and a number. Extents that compare equal are equal at run time.
STATIC = 0  # The extent is the number.
VALUE = 1  # The extent is the source, an index or a size.
DIM = 2  # The number is an axis of the source, a tensor or a memref.
ELEMENT = 3  # The number is a position in the source, a shape.
Extent = tuple[int, ir.Value | None, int]
ONE: Extent = (STATIC, None, 1)


def may_be_error(value: ir.Value, reach: int = REACH) -> bool:
    """Whether a shape or a size can hold the error value. An argument of a function can."""
    if not isinstance(value.type, (ShapeType, SizeType, ValueShapeType)):
        return False
    op = producer(value)
    if isinstance(
        op, (shape.ConstShapeOp, shape.ConstSizeOp, shape.FromExtentTensorOp, shape.IndexToSizeOp)
    ):
        return False
    only_passes_errors_on = isinstance(
        op,
        (
            shape.AddOp,
            shape.AnyOp,
            shape.ConcatOp,
            shape.FromExtentsOp,
            shape.MulOp,
            shape.NumElementsOp,
            shape.RankOp,
            shape.ShapeOfOp,
        ),
    )
    if op is None or not only_passes_errors_on or reach == 0:
        return True
    return any_may_be_error(list(op.operands), reach - 1)


def any_may_be_error(values: list[ir.Value], reach: int = REACH) -> bool:
    return any(may_be_error(value, reach) for value in values)


def uncast(value: ir.Value) -> ir.Value:
    """The shape that `value` is a cast of, or `value` itself."""
    for _ in range(REACH):
        op = producer(value, (tensor.CastOp, shape.FromExtentTensorOp, shape.ToExtentTensorOp))
        if op is None:
            break
        source = op.operands[0]
        if not isinstance(source.type, ShapeType) and not is_vector_of_extents(source.type):
            break
        value = source
    return value


def is_vector_of_extents(type: ir.Type) -> bool:
    return isinstance(type, ir.RankedTensorType) and type.rank == 1


def static_length(type: ir.Type) -> int | None:
    """The rank of the shapes that an extent tensor type holds."""
    if isinstance(type, ir.RankedTensorType) and type.rank == 1 and type.has_static_shape:
        return int(type.get_dim_size(0))
    return None


def extents_of(value: ir.Value, reach: int = SHORT_REACH) -> list[Extent] | None:
    """The extents that a shape has unless it is an error, or None if its rank is unknown."""
    source = uncast(value)
    op = producer(source, (shape.ShapeOfOp, tensor.FromElementsOp, shape.FromExtentsOp))
    if isinstance(op, shape.ShapeOfOp):
        shaped = op.arg
        type = shaped.type
        if isinstance(type, (ir.RankedTensorType, ir.MemRefType)):
            return [
                (STATIC, None, size) if size >= 0 else (DIM, shaped, position)
                for position, size in enumerate(type.shape)
            ]
    if isinstance(op, (tensor.FromElementsOp, shape.FromExtentsOp)):
        return [extent_of_scalar(operand) for operand in op.operands]
    length = static_length(source.type)
    if length is None:
        length = static_length(value.type)
    if length is not None and length > MAX_RANK:
        return None
    sizes = constant_ints(source)
    if sizes is not None:
        # Upstream's tests write an unknown extent as a negative constant.
        return [
            (STATIC, None, size) if size >= 0 else (ELEMENT, source, position)
            for position, size in enumerate(sizes)
        ]
    combined = combined_extents(source, reach - 1) if reach > 0 else None
    if combined is not None or length is None:
        return combined
    return [(ELEMENT, source, position) for position in range(length)]


def combined_extents(value: ir.Value, reach: int) -> list[Extent] | None:
    """The extents of a concatenation or a broadcast of shapes whose ranks are known."""
    op = producer(value, (shape.ConcatOp, shape.BroadcastOp))
    if op is None:
        return None
    shapes = ranked_extents(list(op.operands), reach)
    if not shapes or len(shapes) < len(op.operands):
        return None
    if isinstance(op, shape.ConcatOp):
        return shapes[0] + shapes[1]
    rank = max(len(extents) for extents in shapes)
    result: list[Extent] = []
    for position in range(rank):
        candidates = surviving(candidates_for(shapes, rank - 1 - position))
        result.append((ELEMENT, value, position) if len(candidates) > 1 else [*candidates, ONE][0])
    return result


def extent_of_scalar(value: ir.Value) -> Extent:
    size = constant_int(value)
    if size is not None and size >= 0:
        return (STATIC, None, size)
    op = producer(value, (tensor.DimOp, tensor.ExtractOp))
    if isinstance(op, tensor.DimOp):
        position = constant_int(op.index)
        if position is not None:
            return (DIM, op.source, position)
    if isinstance(op, tensor.ExtractOp) and len(op.indices) == 1:
        position = constant_int(op.indices[0])
        if position is not None:
            return (ELEMENT, op.tensor, position)
    return (VALUE, value, 0)


def static_sizes(value: ir.Value) -> list[int] | None:
    """The extents of a shape that is known in full, and is no error."""
    extents = extents_of(value)
    if extents is None or any(kind != STATIC for kind, _, _ in extents) or may_be_error(value):
        return None
    return [size for _, _, size in extents]


def candidates_for(shapes: list[list[Extent]], from_the_right: int) -> list[Extent]:
    """The different extents, other than 1, that meet at one position of a broadcast.

    At most two static and two dynamic extents are listed, since more would decide nothing.
    """
    candidates: list[Extent] = []
    for extents in shapes:
        if from_the_right < len(extents):
            extent = extents[-1 - from_the_right]
            alike = [other for other in candidates if (other[0] == STATIC) == (extent[0] == STATIC)]
            if extent != ONE and len(alike) < 2 and extent not in alike:
                candidates.append(extent)
    return candidates


def surviving(candidates: list[Extent]) -> list[Extent]:
    """If the broadcast succeeds, a static extent other than 1 is its result."""
    static = [extent for extent in candidates if extent[0] == STATIC]
    return static if len(static) == 1 else candidates


def ranked_extents(values: list[ir.Value], reach: int = SHORT_REACH) -> list[list[Extent]]:
    """The extents of each shape whose rank is known."""
    shapes = [extents_of(value, reach) for value in values]
    return [extents for extents in shapes if extents is not None]
