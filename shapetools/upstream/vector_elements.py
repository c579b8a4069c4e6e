"""Guards on the rules of the vector ops that move elements."""

import itertools
import math
from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasOpaqueConstant,
    HasProducer,
    HasType,
)
from shapetools.upstream.queries import DYNAMIC, difference_overflows, integer, is_poison, producer
from shapetools.upstream.vector_forms import extents_of, is_off_by_one_rank

_POISON_INDEX = -1


def _is_not_dense(value: ir.Value) -> bool:
    constant = producer(value, "arith.constant")
    return bool(constant) and str(constant.value).startswith(("sparse", "dense_resource"))


@guard(
    "fold<vector.insert>",
    "InsertStridedSliceConstantFolder<vector.insert_strided_slice>",
    only_if=HasOpaqueConstant & HasConstantOperand(1),
)
def inserts_poison_into_constant(op: Any) -> bool:
    """Aborts when it reads poison, a sparse constant or a resource as plain numbers."""
    part, whole = op.operands[0], op.dest
    return not is_poison(whole) and (is_poison(part) or _is_not_dense(part) or _is_not_dense(whole))


@guard(
    "fold<vector.extract>", "fold<vector.insert>", only_if=HasConstantOperand(value=_POISON_INDEX)
)
def position_operand_is_poison(op: Any) -> bool:
    """Uses an operand of -1 as a position, though it stands for poison."""
    return _POISON_INDEX in map(integer, op.dynamic_position)


@guard(
    "fold<vector.extract>",
    only_if=HasProducer(
        *("vector.broadcast", "vector.extract", "vector.from_elements", "vector.shape_cast"),
        *("vector.extract_strided_slice", "vector.insert_strided_slice"),
        position=0,
    ),
)
def scalar_stands_for_one_lane(op: Any) -> bool:
    """Miscounts the position of an `extract` that gives a scalar for one lane, or the reverse."""
    inner = producer(op.source, "vector.extract")
    return is_off_by_one_rank(op) or bool(inner and is_off_by_one_rank(inner))


@guard("fold<vector.extract>", only_if=HasProducer("vector.shuffle", position=0))
def shuffled_vectors_have_rank_zero(op: Any) -> bool:
    """Aborts when it asks for the length of the shuffled vectors."""
    return bool(producer(op.source, "vector.shuffle").v1.type.rank == 0)


@guard("FromElementsToShapeCast<vector.from_elements>", only_if=HasProducer("vector.extract"))
def elements_have_no_static_position(op: Any) -> bool:
    """Takes dynamic positions for equal numbers, and aborts on a position that is too short."""
    extracts = [producer(element, "vector.extract") for element in op.elements]
    if any(one and is_off_by_one_rank(one) for one in extracts):
        return True
    return all(extracts) and any(len(one.dynamic_position) for one in extracts)


def _without_ones(type: ir.Type) -> list[int]:
    return [extent for extent in extents_of(type) if extent != 1]


@guard(
    "fold<vector.extract>",
    "canonicalize<vector.extract>",
    only_if=HasProducer("vector.shape_cast", "vector.broadcast", position=0),
)
def extracted_position_depends_on_vscale(op: Any) -> bool:
    """Traces an `extract` through a `shape_cast` or a `broadcast` as if `vscale` were 1."""
    type = op.source.type
    if not type.scalable:
        return False
    if cast := producer(op.source, "vector.shape_cast"):
        drops_scalable = any(type.scalable_dims[: len(op.static_position)])
        return _without_ones(cast.source.type) != _without_ones(type) or (
            drops_scalable and isinstance(op.result.type, ir.VectorType)
        )
    source = extents_of(producer(op.source, "vector.broadcast").source.type)
    dimensions = zip(source[::-1], type.shape[::-1], type.scalable_dims[::-1], strict=False)
    return any(is_scalable and old == new == 1 for old, new, is_scalable in dimensions)


@guard("ExtractOpFromCreateMask<vector.extract>", only_if=HasProducer("vector.create_mask"))
def mask_row_may_be_past_the_bound(op: Any) -> bool:
    """Takes a bound to cover a whole scalable dimension, as if `vscale` were 1."""
    bounds, type = producer(op.source, "vector.create_mask").operands, op.source.type
    return any(
        position == DYNAMIC and is_scalable and (integer(bound) or 0) >= size
        for position, bound, size, is_scalable in zip(
            op.static_position, bounds, type.shape, type.scalable_dims, strict=False
        )
    )


@guard(
    "InsertToBroadcast<vector.insert>",
    "FromElementsToShapeCast<vector.from_elements>",
    "ShapeCastBroadcastFolder<vector.shape_cast>",
)
def lane_counts_differ_by_vscale(op: Any) -> bool:
    """Takes a fixed and a scalable vector to have equally many lanes."""
    source, result = op.operands[0], op.result.type
    if op.operation.name != "vector.insert":
        is_cast = op.operation.name == "vector.shape_cast"
        if not (inner := producer(source, "vector.broadcast" if is_cast else "vector.extract")):
            return False
        source = inner.source
        if not is_cast:
            return bool(source.type.scalable)
    return (
        isinstance(source.type, ir.VectorType)
        and math.prod(source.type.shape) == math.prod(result.shape)
        and sum(source.type.scalable_dims) != sum(result.scalable_dims)
    )


@guard("FoldTransposeBroadcast<vector.transpose>", only_if=HasProducer("vector.broadcast"))
def moved_dimension_is_scalable(op: Any) -> bool:
    """Moves a dimension `[1]` of the broadcast's source as if it had one lane."""
    source = producer(op.vector, "vector.broadcast").source.type
    first = op.result.type.rank - len(extents_of(source))
    return any(
        extent != source.shape[at] == 1 and op.permutation[first + at] != first + at
        for at, extent in enumerate(extents_of(source))
    )


@guard("StepCompareFolder<vector.step>")
def step_is_scalable(op: Any) -> bool:
    """Decides a comparison with a scalable `step` from its first lanes alone."""
    return bool(op.result.type.scalable)


@guard("fold<vector.bitcast>", only_if=HasType("index") & HasConstantOperand(0))
def bitcast_source_is_index(op: Any) -> bool:
    """Aborts when it asks for the width of `index`."""
    return isinstance(op.source.type.element_type, ir.IndexType) and isinstance(
        op.result.type.element_type, ir.IntegerType
    )


def _repetitions(source: list[int], result: list[int]) -> list[tuple[bool, int]]:
    """How a broadcast orders its lanes: runs of dimensions, each either repeated or copied."""
    padded = [1] * (len(result) - len(source)) + source
    dimensions = [(old == 1, new) for old, new in zip(padded, result, strict=True) if new != 1]
    return [
        (is_repeated, math.prod(size for _, size in run))
        for is_repeated, run in itertools.groupby(dimensions, key=lambda dimension: dimension[0])
    ]


@guard("ShapeCastBroadcastFolder<vector.shape_cast>", only_if=HasProducer("vector.broadcast"))
def broadcast_repeats_other_lanes(op: Any) -> bool:
    """Broadcasts straight to the shape of the cast, though that repeats other dimensions."""
    source = extents_of(producer(op.source, "vector.broadcast").source.type)
    result = extents_of(op.result.type)
    is_broadcastable = len(source) <= len(result) and all(
        old in (1, new) for old, new in zip(reversed(source), reversed(result), strict=False)
    )
    return is_broadcastable and (
        _repetitions(source, result) != _repetitions(source, extents_of(op.source.type))
    )


@guard(
    "StridedSliceBroadcast<vector.extract_strided_slice>", only_if=HasProducer("vector.broadcast")
)
def slice_omits_trailing_dimensions(op: Any) -> bool:
    """Aborts if it must slice the broadcast's source, and the slice lists only some dimensions."""
    source = getattr(producer(op.operands[0], "vector.broadcast").source.type, "shape", [])
    result = op.result.type.shape
    return len(op.sizes) < len(result) and any(
        old not in (1, new) for old, new in zip(reversed(source), reversed(result), strict=False)
    )


@guard(
    "StridedSliceCreateMaskFolder<vector.extract_strided_slice>",
    only_if=HasProducer("vector.create_mask"),
)
def mask_bound_wraps(op: Any) -> bool:
    """Subtracts the offset from the bound of the mask, which wraps for a bound near -2^63."""
    bounds = map(integer, producer(op.operands[0], "vector.create_mask").operands)
    return any(
        offset.value > 0 and (bound is None or difference_overflows(offset.value, bound))
        for offset, bound in zip(op.offsets, bounds, strict=False)
    )


def _box(op: Any, type: ir.VectorType) -> list[range]:
    """The lanes that a strided slice of this type covers, along each dimension."""
    starts = [offset.value for offset in op.offsets] + [0] * type.rank
    return [range(start, start + size) for start, size in zip(starts, type.shape, strict=False)]


@guard("fold<vector.extract_strided_slice>", only_if=HasProducer("vector.insert_strided_slice"))
def slice_straddles_an_insertion(op: Any) -> bool:
    """Takes a slice to lie inside or outside an inserted one, judging by where it starts."""
    wanted, source = _box(op, op.result.type), op.operands[0]
    while insert := producer(source, "vector.insert_strided_slice"):
        if insert.valueToStore.type.rank != len(wanted):
            return False
        pairs = list(zip(wanted, _box(insert, insert.valueToStore.type), strict=True))
        if all(lanes[0] in inserted for lanes, inserted in pairs[: len(op.offsets)]):
            return not all(
                len(lanes) == len(inserted) for lanes, inserted in pairs[len(op.offsets) :]
            )
        if all(a.start < b.stop and b.start < a.stop for a, b in pairs):
            return True
        source = insert.dest
    return False
