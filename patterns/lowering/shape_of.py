"""The shape, or one extent, of a tensor, a memref or a vector."""

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    TypeConverter,
    ValueShapeType,
    conversion_pattern,
    producer,
)
from shapetools.patterns.lowering.control import generate
from shapetools.patterns.lowering.extent_queries import pick, read_extent
from shapetools.patterns.lowering.extents import (
    Extents,
)
from shapetools.patterns.lowering.parts import (
    Shape,
    error_in,
    read_size,
    shape_parts,
)
from shapetools.patterns.lowering.scalars import (
    Index,
    multiply,
    value_of,
)


@conversion_pattern(shape.ShapeOfOp, one_to_n=True)
def lower_shape_of(
    op: shape.ShapeOfOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    if isinstance(op.arg.type, ValueShapeType):
        return [shape_parts(Shape(adaptor.arg[0], error_in(adaptor.arg)), op.result.type)]
    return [shape_parts(Shape(dims_of(adaptor.arg[0])), op.result.type)]


@conversion_pattern(shape.DimOp, one_to_n=True)
def lower_dim(
    op: shape.DimOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    (value,), position = adaptor.value, read_size(adaptor.index)
    if value.type.has_rank:
        return [pick(ranked_dims_of(value), position, op.extent.type)]
    return [
        read_extent(lambda at: dim_of(value, at), dynamic_rank_of(value), position, op.extent.type)
    ]


def dims_of(value: ir.Value) -> Extents:
    cast = None if value.type.has_rank else producer(value, ("tensor.cast", "memref.cast"))
    value = value if cast is None else cast.operands[0]
    if value.type.has_rank:
        return ranked_dims_of(value)
    return generate(dynamic_rank_of(value), lambda at: dim_of(value, at))


def ranked_dims_of(value: ir.Value) -> list[Index]:
    type = value.type
    if isinstance(type, ir.VectorType):
        sizes = zip(type.shape, type.scalable_dims, strict=True)
        return [
            multiply(size, index_op("vector.vscale")) if scales else size for size, scales in sizes
        ]
    return [size if size >= 0 else dim_of(value, at) for at, size in enumerate(type.shape)]


def dim_of(value: ir.Value, position: Index) -> ir.Value:
    return index_op(f"{dialect_of(value)}.dim", value, value_of(position))


def dynamic_rank_of(value: ir.Value) -> ir.Value:
    return index_op(f"{dialect_of(value)}.rank", value)


def dialect_of(value: ir.Value) -> str:
    is_tensor = isinstance(value.type, ir.RankedTensorType | ir.UnrankedTensorType)
    return "tensor" if is_tensor else "memref"


def index_op(name: str, *operands: ir.Value) -> ir.Value:
    """By name, so that a dialect's Python module is imported only if it is needed."""
    return ir.Operation.create(name, [ir.IndexType.get()], list(operands)).result


RULES = PatternSet(lower_shape_of, lower_dim)
