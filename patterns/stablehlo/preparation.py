"""The pass `stablehlo-prepare`: rewrites ops that jaxlib mishandles into other StableHLO."""

from typing import Any

from mlir import ir

from shapetools import (
    Replacement,
    Rewriter,
    apply_patterns,
    pattern,
    register_pass,
)
from shapetools.patterns.lowering.scalars import Index, add, maximum, minimum, subtract
from shapetools.patterns.stablehlo.attributes import parameters
from shapetools.patterns.stablehlo.contractions import (
    ConvolutionOp,
    DotGeneralOp,
    ReduceOp,
    ReduceWindowOp,
)
from shapetools.patterns.stablehlo.data_movement import (
    BroadcastInDimOp,
    DynamicBroadcastInDimOp,
    DynamicGatherOp,
    DynamicReshapeOp,
    RealDynamicSliceOp,
)
from shapetools.patterns.stablehlo.element_types import computed_in, converted, with_element_type
from shapetools.patterns.stablehlo.lowering import extents_of, numbers_in, vector_of


@pattern(DynamicGatherOp)
def gather_to_slice(op: DynamicGatherOp, rewriter: Rewriter) -> Replacement:
    """dynamic_gather at one start  ->  real_dynamic_slice, which is what JAX means by x[1:]"""
    numbers = parameters(op.dimension_numbers)
    if op.start_indices.type.shape != [len(numbers["start_index_map"])] or any(
        numbers["index_vector_dim"]
    ):
        return rewriter.decline("it gathers at several starts")
    sizes, extents = numbers_in(op.slice_sizes), extents_of(op.operand)
    starts: list[Index] = [0] * len(sizes)
    for axis, start in zip(numbers["start_index_map"], numbers_in(op.start_indices), strict=True):
        starts[axis] = maximum(minimum(start, subtract(extents[axis], sizes[axis])), 0)
    dynamic = [ir.ShapedType.get_dynamic_size()] * len(sizes)
    bounds = map(vector_of, (starts, [*map(add, starts, sizes)], [1] * len(sizes)))
    type = ir.RankedTensorType.get(dynamic, op.result.type.element_type)
    whole = RealDynamicSliceOp(type, op.operand, *bounds)
    kept = [size for axis, size in enumerate(sizes) if axis not in numbers["collapsed_slice_dims"]]
    return DynamicReshapeOp(op.result.type, whole, vector_of(kept))


@pattern(BroadcastInDimOp)
def broadcast_dynamically(op: BroadcastInDimOp, rewriter: Rewriter) -> Replacement:
    """broadcast_in_dim of a dynamic extent  ->  dynamic_broadcast_in_dim, since it may be 1"""
    if op.operand.type.has_static_shape:
        return rewriter.decline("the operand's type says which axes expand")
    sizes = vector_of(op.result.type.shape)
    return DynamicBroadcastInDimOp(op.result.type, op.operand, sizes, op.broadcast_dimensions)


@pattern("stablehlo.optimization_barrier")
def drop_barrier(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """optimization_barrier(%x)  ->  %x"""
    if [operand.type for operand in op.operands] != list(op.results.types):
        return rewriter.decline("it changes a type")
    return list(op.operands)


@pattern("stablehlo.reduce_precision")
def reduce_precision_of_each(op: Any, rewriter: Rewriter) -> Replacement:
    """reduce_precision of a dynamic shape  ->  a map of it, as jaxlib crashes on the former"""
    if op.operand.type.has_static_shape and op.result.type.has_static_shape:
        return rewriter.decline("the shape is static")
    axes = {"dimensions": ir.DenseI64ArrayAttr.get(list(range(op.result.type.rank)))}
    mapped = ir.Operation.create("stablehlo.map", [op.result.type], [op.operand], axes, regions=1)
    scalar = ir.RankedTensorType.get([], op.result.type.element_type)
    body = rewriter.create_block(mapped.regions[0], [scalar])
    with rewriter.at_end(body):
        reduced = rewriter.clone(op, operands=list(body.arguments), result_types=[scalar])
        ir.Operation.create("stablehlo.return", [], list(reduced.results))
    return mapped


@pattern(ConvolutionOp, DotGeneralOp, ReduceOp, ReduceWindowOp)
def sum_in_f32(op: Any, rewriter: Rewriter) -> Replacement:
    """a sum of 16-bit floats  ->  one in f32, as XLA and PyTorch have: in bf16, 256 + 1 is 256"""
    type, f32 = op.results[0].type, ir.F32Type.get()
    inner = [one for region in op.regions for one in region.blocks[0]]
    is_sum = [one.operation.name for one in inner] in ([], ["stablehlo.add", "stablehlo.return"])
    if not is_sum or not isinstance(type.element_type, ir.BF16Type | ir.F16Type):
        return rewriter.decline("it is no sum of 16-bit floats")
    if inner and {*inner[0].operands} != {*op.body.blocks[0].arguments}:
        return rewriter.decline("it adds something else than its arguments")
    wide = computed_in(f32, op, rewriter)
    for block in (region.blocks[0] for region in wide.regions):
        for value in (*block.arguments, *block.operations[0].results):
            value.set_type(with_element_type(value, f32))
    return converted(wide.results[0], type.element_type)


@register_pass("stablehlo-prepare", dialects=["arith", "tensor"])
def prepare(root: ir.Operation) -> None:
    """Rewrite the StableHLO that jaxlib's legalization would leave, or get wrong."""
    rules = [
        gather_to_slice,
        broadcast_dynamically,
        drop_barrier,
        reduce_precision_of_each,
        sum_in_f32,
    ]
    apply_patterns(root, rules, fold=False, walk=True)
