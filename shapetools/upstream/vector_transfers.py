"""Guards on the rules of the vector ops that read and write tensors and memory."""

from collections.abc import Iterator
from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasProducer
from shapetools.upstream.queries import DYNAMIC, NEGATIVE, integer, producer
from shapetools.upstream.vector_forms import (
    axes_of,
    extents_of,
    has_unit_stride,
    is_in_mask_region,
    vector_of,
)

_TRANSFER_FOLDERS = "fold<vector.transfer_read>", "fold<vector.transfer_write>"
_HUGE = range(2**62, 2**63)


def _is_masked(transfer: Any) -> bool:
    return transfer.mask is not None or is_in_mask_region(transfer)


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
    return is_in_mask_region(op)


def _spans(transfer: Any) -> list[int]:
    """How many elements the transfer covers along each axis of its base."""
    spans = dict(zip(axes_of(transfer), extents_of(vector_of(transfer).type), strict=False))
    return [spans.get(axis, 1) for axis in range(transfer.base.type.rank)]


def _are_apart(first: Any, second: Any, first_spans: list[int], second_spans: list[int]) -> bool:
    starts = map(integer, first.indices), map(integer, second.indices)
    return any(
        a is not None and b is not None and (a + a_span <= b or b + b_span <= a)
        for a, b, a_span, b_span in zip(*starts, first_spans, second_spans, strict=False)
    )


@guard(
    "fold<vector.transfer_read>",
    "FoldWaw<vector.transfer_write>",
    only_if=HasProducer("vector.transfer_write", where=HasProducer("vector.transfer_write")),
)
def skipped_write_overlaps(op: Any) -> bool:
    """Looks past a write that overlaps, since it ignores permutation maps and `vscale`."""
    type, rank = vector_of(op).type, len(axes_of(op))
    assumed = [1] * (op.base.type.rank - rank) + type.shape[:rank]
    write = op
    while write := producer(write.base, "vector.transfer_write"):
        if vector_of(write).type != type or not _are_apart(op, write, assumed, assumed):
            return False
        if not _are_apart(op, write, _spans(op), _spans(write)):
            return True
    return False


@guard(
    "TransferReadAfterWriteToBroadcast<vector.transfer_read>",
    only_if=HasProducer("vector.transfer_write"),
)
def read_has_other_lanes_than_write(op: Any) -> bool:
    """Forwards a write to a read of another element type, or of `vscale` times as many lanes."""
    write = producer(op.base, "vector.transfer_write")
    if op.result.type.element_type != vector_of(write).type.element_type:
        return True
    is_scalable = op.result.type.scalable or vector_of(write).type.scalable
    return bool(is_scalable and _spans(op) != _spans(write))


def _unchecked_dimensions(op: Any) -> Iterator[tuple[int, int, int, bool]]:
    """Each dimension that the folder may mark in bounds: start, length, extent, if scalable."""
    type, starts = vector_of(op).type, list(op.indices)
    for at, (axis, is_in_bounds) in enumerate(zip(axes_of(op), op.in_bounds, strict=True)):
        if axis is None or is_in_bounds.value or op.base.type.shape[axis] == DYNAMIC:
            continue
        if (start := integer(starts[axis])) is not None:
            yield start, type.shape[at], op.base.type.shape[axis], type.scalable_dims[at]


@guard(
    *_TRANSFER_FOLDERS, only_if=HasConstantOperand(value=NEGATIVE) | HasConstantOperand(value=_HUGE)
)
def transfer_starts_out_of_bounds(op: Any) -> bool:
    """Marks a transfer in bounds though it starts below zero, or so far out that its end wraps."""
    return any(
        (start < 0 and start + length <= extent) or start + length >= 2**63
        for start, length, extent, _ in _unchecked_dimensions(op)
    )


@guard(*_TRANSFER_FOLDERS, only_if=HasConstantOperand())
def scalable_transfer_may_not_fit(op: Any) -> bool:
    """Marks a scalable dimension in bounds as if `vscale` were 1."""
    return vector_of(op).type.scalable and any(
        is_scalable and start + length <= extent
        for start, length, extent, is_scalable in _unchecked_dimensions(op)
    )


def _needs_unit_stride(type: ir.VectorType) -> bool:
    return any(extent != 1 for extent in extents_of(type))


@guard(
    "MaskedLoadFolder<vector.maskedload>",
    "MaskedStoreFolder<vector.maskedstore>",
    "ExpandLoadFolder<vector.expandload>",
    "CompressStoreFolder<vector.compressstore>",
    only_if=HasConstantOperand() | HasProducer("vector.constant_mask"),
)
def plain_access_does_not_fit(op: Any) -> bool:
    """Makes a `load` or a `store` on a memref that is strided, or has too low a rank for it."""
    memory, type = op.base.type, list(op.operands)[-1].type
    is_strided = _needs_unit_stride(type) and not has_unit_stride(memory)
    return integer(op.mask) != 0 and (is_strided or memory.rank < type.rank)


@guard("fold<vector.load>", "fold<vector.store>", only_if=HasProducer("memref.cast"))
def cast_gives_the_unit_stride(op: Any) -> bool:
    """Drops the cast that gives the memref the unit stride that the op needs."""
    source = producer(op.base, "memref.cast").source.type
    type = (op.result if len(op.results) else op.valueToStore).type
    return source.has_rank and _needs_unit_stride(type) and not has_unit_stride(source)


@guard(
    "FoldContiguousGather<vector.gather>",
    only_if=HasConstantOperand() | HasProducer("vector.step"),
)
def gather_is_in_mask_region(op: Any) -> bool:
    """Puts a `maskedload` into a `vector.mask`, which cannot hold one."""
    return is_in_mask_region(op)


@guard(
    "FoldContiguousGather<vector.gather>",
    "FoldContiguousScatter<vector.scatter>",
    only_if=HasConstantOperand(),
)
def narrow_indices_turn_negative(op: Any) -> bool:
    """Takes indices for 0, 1, 2 and so on, though the later ones are negative in their type."""
    type, element = op.indices.type, op.indices.type.element_type
    if not isinstance(element, ir.IntegerType) or element.is_unsigned:
        return False
    return bool((type.shape[0] - 1).bit_length() >= element.width)
