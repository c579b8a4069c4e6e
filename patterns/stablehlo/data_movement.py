"""Ops that reshape, slice, join or pad. For a small tensor, the rules track the elements too."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir

from shapetools import Extent, Operand, Pure, Result, ShapeInference, shape_rule
from shapetools.patterns.stablehlo.attributes import integers, parameters
from shapetools.patterns.stablehlo.dialects import Op, common_shape, shape_of

Index = Sequence[int]
_MAX_FOLLOWED = 32
"""The analysis does not follow the elements of a larger tensor."""


class OneResultOp(Op):
    result: Result
    operand: Operand


def _positions(value: ir.Value) -> list[tuple[int, ...]]:
    """The indices of the value's elements in row-major order. Empty if it has too many."""
    type = value.type
    is_small = type.has_static_shape and all(size <= _MAX_FOLLOWED for size in type.shape)
    found = itertools.product(*map(range, type.shape)) if is_small else ()
    positions = list(itertools.islice(found, _MAX_FOLLOWED + 1))
    return positions if len(positions) <= _MAX_FOLLOWED else []


def _by_position(value: ir.Value, shapes: ShapeInference) -> dict[tuple[int, ...], Any]:
    positions = _positions(value)
    elements = shapes.elements_of(value) if positions else None
    return dict(zip(positions, elements or (), strict=False))


def _moved(
    op: Any, shapes: ShapeInference, source_of: Callable[[Index], Index]
) -> list[Any] | None:
    """The result's elements, given where in the operand each comes from."""
    positions = _positions(op.result)
    known = _by_position(op.operand, shapes) if positions else {}
    return [known.get(tuple(source_of(at))) for at in positions] if known else None


def _vector(value: ir.Value, length: int, shapes: ShapeInference) -> list[Any]:
    """An operand that has a number for each axis. None stands for one that is not known."""
    return shapes.elements_of(value) or [None] * length


# Extents as values


class GetDimensionSizeOp(OneResultOp, name="get_dimension_size", traits=[Pure]):
    dimension: ir.Attribute


@shape_rule(GetDimensionSizeOp)
def get_dimension_size(op: GetDimensionSizeOp, shapes: ShapeInference) -> list[object]:
    """No truncation: the specification has no result for an extent that `i32` cannot hold."""
    return [shapes.holding([shape_of(op.operand, shapes)[op.dimension.value]])]


class SetDimensionSizeOp(OneResultOp, name="set_dimension_size"):
    size: Operand
    dimension: ir.Attribute


@shape_rule(SetDimensionSizeOp)
def set_dimension_size(op: SetDimensionSizeOp, shapes: ShapeInference) -> list[object]:
    extents: list[Any] = shape_of(op.operand, shapes)
    extents[op.dimension.value] = shapes.extent_of(op.size)
    return [extents]


class IotaOp(Op, name="iota", traits=[Pure]):
    result: Result
    iota_dimension: ir.Attribute


@shape_rule(IotaOp)
def iota(op: IotaOp, shapes: ShapeInference) -> list[object]:
    counts = [at[op.iota_dimension.value] for at in _positions(op.result)]
    is_wide = str(op.result.type.element_type) in ("i32", "i64")
    return [shapes.holding(counts if is_wide else None)]


class DynamicIotaOp(Op, name="dynamic_iota"):
    result: Result
    output_shape: Operand
    iota_dimension: ir.Attribute


@shape_rule(DynamicIotaOp)
def dynamic_iota(op: DynamicIotaOp, shapes: ShapeInference) -> list[object]:
    return [shapes.elements_of(op.output_shape)]


# Reshapes and broadcasts


class ReshapeOp(OneResultOp, name="reshape"):
    pass


@shape_rule(ReshapeOp)
def reshape(op: ReshapeOp, shapes: ShapeInference) -> list[object]:
    return [shapes.holding(shapes.elements_of(op.operand))]


class DynamicReshapeOp(OneResultOp, name="dynamic_reshape"):
    output_shape: Operand


@shape_rule(DynamicReshapeOp)
def dynamic_reshape(op: DynamicReshapeOp, shapes: ShapeInference) -> list[object]:
    elements = shapes.elements_of(op.operand) if _positions(op.result) else None
    return [shapes.holding(elements, shapes.elements_of(op.output_shape))]


class BroadcastOp(OneResultOp, name="broadcast"):
    broadcast_sizes: ir.Attribute


@shape_rule(BroadcastOp)
def broadcast(op: BroadcastOp, shapes: ShapeInference) -> list[object]:
    sizes = integers(op.broadcast_sizes)
    elements = _moved(op, shapes, lambda at: at[len(sizes) :])
    return [shapes.holding(elements, [*sizes, *shape_of(op.operand, shapes)])]


class BroadcastInDimOp(OneResultOp, name="broadcast_in_dim"):
    broadcast_dimensions: ir.Attribute


class DynamicBroadcastInDimOp(OneResultOp, name="dynamic_broadcast_in_dim"):
    output_dimensions: Operand
    broadcast_dimensions: ir.Attribute
    known_expanding_dimensions: ir.Attribute | None
    known_nonexpanding_dimensions: ir.Attribute | None


@shape_rule(BroadcastInDimOp, DynamicBroadcastInDimOp)
def broadcast_in_dim(op: Any, shapes: ShapeInference) -> list[object]:
    pairs = list(zip(integers(op.broadcast_dimensions), op.operand.type.shape, strict=True))
    elements = _moved(op, shapes, lambda at: [0 if size == 1 else at[axis] for axis, size in pairs])
    is_dynamic = len(op.operands) > 1 and not op.result.type.has_static_shape
    return [shapes.holding(elements, shapes.elements_of(op.operands[1]) if is_dynamic else None)]


class TransposeOp(OneResultOp, name="transpose"):
    permutation: ir.Attribute


@shape_rule(TransposeOp)
def transpose(op: TransposeOp, shapes: ShapeInference) -> list[object]:
    order, extents = integers(op.permutation), shape_of(op.operand, shapes)
    elements = _moved(op, shapes, lambda at: [at[order.index(axis)] for axis in range(len(at))])
    return [shapes.holding(elements, [extents[axis] for axis in order])]


class ReverseOp(OneResultOp, name="reverse"):
    dimensions: ir.Attribute


@shape_rule(ReverseOp)
def reverse(op: ReverseOp, shapes: ShapeInference) -> list[object]:
    axes, sizes = integers(op.dimensions), op.result.type.shape

    def source_of(at: Index) -> Index:
        return [sizes[axis] - 1 - index if axis in axes else index for axis, index in enumerate(at)]

    return [shapes.holding(_moved(op, shapes, source_of), shape_of(op.operand, shapes))]


# Slices


def _steps(start: Any, limit: Any, stride: Any) -> Any:
    return None if None in (start, limit, stride) else (limit - start - 1) // stride + 1


class SliceOp(OneResultOp, name="slice"):
    start_indices: ir.Attribute
    limit_indices: ir.Attribute
    strides: ir.Attribute


@shape_rule(SliceOp)
def slice_(op: SliceOp, shapes: ShapeInference) -> list[object]:
    starts, limits, strides = map(integers, (op.start_indices, op.limit_indices, op.strides))

    def source_of(at: Index) -> Index:
        return [start + index * by for start, index, by in zip(starts, at, strides, strict=True)]

    return [shapes.holding(_moved(op, shapes, source_of), [*map(_steps, starts, limits, strides)])]


class RealDynamicSliceOp(OneResultOp, name="real_dynamic_slice"):
    start_indices: Operand
    limit_indices: Operand
    strides: Operand


@shape_rule(RealDynamicSliceOp)
def real_dynamic_slice(op: RealDynamicSliceOp, shapes: ShapeInference) -> list[object]:
    bounds = (_vector(one, op.result.type.rank, shapes) for one in list(op.operands)[1:])
    return [list(map(_steps, *bounds))]


class DynamicSliceOp(OneResultOp, name="dynamic_slice"):
    start_indices: Sequence[Operand]
    slice_sizes: ir.Attribute


@shape_rule(DynamicSliceOp)
def dynamic_slice(op: DynamicSliceOp, shapes: ShapeInference) -> list[object]:
    sizes, elements = integers(op.slice_sizes), None
    given = [shapes.extent_of(start) for start in op.start_indices if _positions(op.operand)]
    starts = [start.constant for start in given if start and start.constant is not None]
    if len(starts) == len(sizes):
        room = [whole - size for whole, size in zip(op.operand.type.shape, sizes, strict=True)]
        starts = [min(max(start, 0), most) for start, most in zip(starts, room, strict=True)]
        elements = _moved(op, shapes, lambda at: [*map(sum, zip(at, starts, strict=True))])
    return [shapes.holding(elements, sizes)]


class DynamicUpdateSliceOp(OneResultOp, name="dynamic_update_slice"):
    update: Operand
    start_indices: Sequence[Operand]


@shape_rule(DynamicUpdateSliceOp)
def dynamic_update_slice(op: DynamicUpdateSliceOp, shapes: ShapeInference) -> list[object]:
    return [shape_of(op.operand, shapes)]


# Joining and padding


class ConcatenateOp(Op, name="concatenate"):
    result: Result
    inputs: Sequence[Operand]
    dimension: ir.Attribute


@shape_rule(ConcatenateOp)
def concatenate(op: ConcatenateOp, shapes: ShapeInference) -> list[object]:
    along, inputs = op.dimension.value, list(op.inputs)
    extents = common_shape(inputs, shapes) or []
    first, *others = (shape_of(one, shapes)[along] for one in inputs)
    extents[along] = sum(others, first)

    known, offset = {}, 0
    is_followed = _positions(op.result) and all(one.type.has_static_shape for one in inputs)
    for one in inputs if is_followed else ():
        for at, element in _by_position(one, shapes).items():
            known[(*at[:along], at[along] + offset, *at[along + 1 :])] = element
        offset += one.type.shape[along]
    return [shapes.holding([known.get(at) for at in _positions(op.result)] or None, extents)]


class PadOp(OneResultOp, name="pad"):
    padding_value: Operand
    edge_padding_low: ir.Attribute
    edge_padding_high: ir.Attribute
    interior_padding: ir.Attribute


class DynamicPadOp(OneResultOp, name="dynamic_pad"):
    padding_value: Operand
    edge_padding_low: Operand
    edge_padding_high: Operand
    interior_padding: Operand


@shape_rule(PadOp, DynamicPadOp)
def pad(op: Any, shapes: ShapeInference) -> list[object]:
    def padded(extent: Extent, low: Any, high: Any, interior: Any) -> Any:
        if None in (low, high, interior):
            return None
        return extent + low + high + shapes.maximum(extent - 1, 0) * interior

    extents = shape_of(op.operand, shapes)
    amounts = (
        _vector(one, len(extents), shapes) if isinstance(one, ir.Value) else integers(one)
        for one in (op.edge_padding_low, op.edge_padding_high, op.interior_padding)
    )
    return [list(map(padded, extents, *amounts))]


# Gathers


class GatherOp(OneResultOp, name="gather"):
    start_indices: Operand
    dimension_numbers: ir.Attribute
    slice_sizes: ir.Attribute


class DynamicGatherOp(OneResultOp, name="dynamic_gather"):
    start_indices: Operand
    slice_sizes: Operand
    dimension_numbers: ir.Attribute


@shape_rule(GatherOp, DynamicGatherOp)
def gather(op: Any, shapes: ShapeInference) -> list[object]:
    numbers, sizes = parameters(op.dimension_numbers), op.slice_sizes
    if isinstance(sizes, ir.Value):
        sizes = _vector(sizes, op.operand.type.rank, shapes)
    else:
        sizes = integers(sizes)
    dropped = numbers["collapsed_slice_dims"] + numbers["operand_batching_dims"]
    offsets = (size for axis, size in enumerate(sizes) if axis not in dropped)
    indices = enumerate(shape_of(op.start_indices, shapes))
    batch = (extent for axis, extent in indices if [axis] != (numbers["index_vector_dim"] or [0]))
    axes = range(op.result.type.rank)
    return [[next(offsets if axis in numbers["offset_dims"] else batch) for axis in axes]]


class TorchIndexSelectOp(OneResultOp, name="torch_index_select"):
    index: Operand
    dim: ir.Attribute
    batch_dims: ir.Attribute


@shape_rule(TorchIndexSelectOp)
def torch_index_select(op: TorchIndexSelectOp, shapes: ShapeInference) -> list[object]:
    extents, indices = shape_of(op.operand, shapes), shape_of(op.index, shapes)
    axis = op.dim.value % len(extents)
    return [[*extents[:axis], *indices[op.batch_dims.value :], *extents[axis + 1 :]]]
