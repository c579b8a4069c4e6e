"""The pass `stablehlo-lower-shapes`: lowers the shape ops that jaxlib's legalization leaves."""

from mlir import ir
from mlir.dialects import arith, linalg, tensor

from shapetools import (
    Replacement,
    Rewriter,
    apply_patterns,
    constant_ints,
    extent_tensor_type,
    pattern,
    register_pass,
)
from shapetools.patterns.lowering.scalars import Index, equal, select, value_of
from shapetools.patterns.stablehlo.attributes import integers
from shapetools.patterns.stablehlo.data_movement import (
    DynamicBroadcastInDimOp,
    DynamicReshapeOp,
    GetDimensionSizeOp,
)


def extents_of(value: ir.Value) -> list[Index]:
    sizes = enumerate(value.type.shape)
    return [size if size >= 0 else tensor.dim(value, value_of(axis)) for axis, size in sizes]


def numbers_in(vector: ir.Value) -> list[Index]:
    """The elements of a tensor with a number for each axis."""
    if (constants := constant_ints(vector)) is not None:
        return [*constants]
    index, element = ir.IndexType.get(), vector.type.element_type
    is_unsigned = isinstance(element, ir.IntegerType) and element.is_unsigned
    if is_unsigned:
        signless = ir.IntegerType.get_signless(element.width)
        vector = tensor.bitcast(ir.RankedTensorType.get(vector.type.shape, signless), vector)
    numbers = [tensor.extract(vector, [value_of(at)]) for at in range(vector.type.shape[0])]
    cast = arith.index_castui if is_unsigned else arith.index_cast
    return [number if element == index else cast(index, number) for number in numbers]


def vector_of(numbers: list[Index]) -> ir.Value:
    return tensor.from_elements(extent_tensor_type(len(numbers)), [*map(value_of, numbers)])


@pattern(GetDimensionSizeOp)
def lower_dimension_size(op: GetDimensionSizeOp, rewriter: Rewriter) -> Replacement:
    """get_dimension_size(%x), dim = 1  ->  from_elements(index_cast(dim(%x, 1)))"""
    extent = tensor.dim(op.operand, value_of(op.dimension.value))
    size = arith.index_cast(op.result.type.element_type, extent)
    return tensor.from_elements(op.result.type, [size])


@pattern(DynamicReshapeOp)
def lower_reshape(op: DynamicReshapeOp, rewriter: Rewriter) -> Replacement:
    """dynamic_reshape(%x, %s)  ->  tensor.reshape %x(%s)"""
    return tensor.reshape(op.result.type, op.operand, vector_of(numbers_in(op.output_shape)))


@pattern(DynamicBroadcastInDimOp)
def lower_broadcast(op: DynamicBroadcastInDimOp, rewriter: Rewriter) -> Replacement:
    """dynamic_broadcast_in_dim(%x, %s)  ->  generic { extract %x[%n == 1 ? 0 : index] }"""
    type, sizes = op.result.type, numbers_in(op.output_dimensions)
    expands = [
        axis not in integers(op.known_nonexpanding_dimensions)
        and (axis in integers(op.known_expanding_dimensions) or equal(extent, 1))
        for axis, extent in enumerate(extents_of(op.operand))
    ]
    dynamic = [value_of(size) for size, static in zip(sizes, type.shape, strict=True) if static < 0]
    identity = ir.AffineMapAttr.get(ir.AffineMap.get_identity(type.rank))
    parallel = ir.Attribute.parse("#linalg.iterator_type<parallel>")
    generic = ir.Operation.create(
        "linalg.generic",
        [type],
        [ir.Operation.create("tensor.empty", [type], dynamic).result],
        {
            "indexing_maps": ir.ArrayAttr.get([identity]),
            "iterator_types": ir.ArrayAttr.get([parallel] * type.rank),
            "operandSegmentSizes": ir.DenseI32ArrayAttr.get([0, 1]),
        },
        regions=1,
    )
    with rewriter.at_end(rewriter.create_block(generic.regions[0], [type.element_type])):
        pairs = zip(expands, integers(op.broadcast_dimensions), strict=True)
        indices = [
            value_of(select(flag, 0, linalg.IndexOp(target).result)) for flag, target in pairs
        ]
        linalg.YieldOp([tensor.extract(op.operand, indices)])
    return generic


@register_pass("stablehlo-lower-shapes", dialects=["arith", "linalg", "tensor"])
def lower_shapes(root: ir.Operation) -> None:
    """Lower StableHLO's dynamic broadcasts and reshapes, and its reads of extents."""
    rules = [lower_dimension_size, lower_reshape, lower_broadcast]
    apply_patterns(root, rules, fold=False, cse_constants=False, region_simplify="disabled")
