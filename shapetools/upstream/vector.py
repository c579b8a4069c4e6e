"""Guards on the rules of vector."""

import itertools
import math
from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasOperandCount,
    HasPoisonOperand,
    HasProducer,
)
from shapetools.upstream.queries import difference_overflows, integer, is_poison, producer


def _is_in_mask_region(op: Any) -> bool:
    return bool(op.operation.parent.name == "vector.mask")


def _is_masked(transfer: Any) -> bool:
    return transfer.mask is not None or _is_in_mask_region(transfer)


@guard("fold<vector.insert>", only_if=HasPoisonOperand & HasConstantOperand(1))
def inserts_poison_into_constant(op: Any) -> bool:
    """Aborts when it reads poison as a number."""
    return is_poison(op.operands[0]) and not is_poison(op.dest)


@guard("fold<vector.transfer_write>", only_if=HasProducer("vector.transfer_read", position=0))
def copy_is_masked(op: Any) -> bool:
    """Replaces a masked copy of a whole tensor with the source tensor."""
    read = producer(op.operands[0], "vector.transfer_read")
    if not isinstance(op.base.type, ir.RankedTensorType) or read.base.type != op.base.type:
        return False
    return op.operands[0].type.shape == op.base.type.shape and (_is_masked(op) or _is_masked(read))


@guard(
    "fold<vector.transfer_read>",
    "FoldWaw<vector.transfer_write>",
    "TransferReadAfterWriteToBroadcast<vector.transfer_read>",
    only_if=HasProducer("vector.transfer_write"),
)
def transfer_is_in_mask_region(op: Any) -> bool:
    """Overlooks the `vector.mask` around a transfer that follows a write."""
    return _is_in_mask_region(op)


@guard("ElideSingleElementReduction<vector.reduction>", only_if=HasOperandCount(1))
def only_lane_is_masked(op: Any) -> bool:
    """Ignores the mask on a reduction of one lane that has no accumulator."""
    return _is_in_mask_region(op)


@guard("ElideUnitDimsInMultiDimReduction<vector.multi_reduction>")
def masked_lane_replaces_the_accumulator(op: Any) -> bool:
    """Gives the source, not the accumulator, for a lane that is masked off."""
    return _is_in_mask_region(op)


@guard("fold<vector.multi_reduction>")
def accumulator_is_dropped(op: Any) -> bool:
    """Gives the source alone for a vector of rank 1 of which no dimension is reduced."""
    return bool(op.source.type.rank == 1 and not len(op.reduction_dims))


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
    source = list(getattr(producer(op.source, "vector.broadcast").source.type, "shape", []))
    result = op.result.type.shape
    is_broadcastable = len(source) <= len(result) and all(
        old in (1, new) for old, new in zip(reversed(source), reversed(result), strict=False)
    )
    return is_broadcastable and (
        _repetitions(source, result) != _repetitions(source, op.source.type.shape)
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
