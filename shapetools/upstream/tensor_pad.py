"""Guards on the rules that read a `tensor.pad`. `tensor.py` imports them."""

from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasProducer
from shapetools.upstream.queries import DYNAMIC, known_shape, mixed, producer

_TOO_LARGE = 2**63
_INSERTS_PADDING = HasProducer("tensor.pad", position=0)


def _amounts(pad: Any) -> list[tuple[int | None, int | None]]:
    low, high = mixed(pad.static_low, pad.low), mixed(pad.static_high, pad.high)
    return list(zip(low, high, strict=True))


@guard(
    "FoldFillWithPad<tensor.pad>",
    "FoldSourceTensorCast<tensor.pad>",
    "FoldStaticPadding<tensor.pad>",
    "FoldStaticZeroPadding<tensor.pad>",
)
def padding_does_not_fit(op: Any) -> bool:
    """Builds invalid IR where an amount is negative, or the static result cannot be right."""
    return _is_impossible(op)


def _is_impossible(op: Any) -> bool:
    type = op.result.type
    if op.source.type.element_type != type.element_type:
        return True
    for extent, (low, high), padded in zip(
        known_shape(op.source), _amounts(op), type.shape, strict=False
    ):
        if min(low or 0, high or 0) < 0:
            return True
        if low is not None and high is not None and extent >= 0:
            total = low + extent + high
            if total >= _TOO_LARGE or padded not in (DYNAMIC, total):
                return True
    return False


@guard("FoldConsecutiveConstantPadding<tensor.pad>", only_if=HasProducer("tensor.pad", position=0))
def merged_padding_does_not_fit(op: Any) -> bool:
    """Keeps a dynamic result for a static padding, or aborts where amounts add up to -2^63."""
    inner = producer(op.source, "tensor.pad")
    for extent, first, second, padded in zip(
        inner.source.type.shape, _amounts(inner), _amounts(op), op.result.type.shape, strict=True
    ):
        known = [amount for amount in (*first, *second) if amount is not None]
        total = max(extent, 0) + sum(known)
        if any(amount < 0 for amount in known) or total >= _TOO_LARGE:
            return True
        if extent >= 0 and len(known) == 4 and total != padded:
            return True
    return False


@guard(
    "FoldOrthogonalPaddings<tensor.pad>",
    only_if=HasProducer("tensor.extract_slice", where=HasProducer("tensor.pad"), position=0),
)
def first_padding_is_dynamic(op: Any) -> bool:
    """Aborts where the first padding gives a dynamic extent."""
    inner = producer(producer(op.source, "tensor.extract_slice").source, "tensor.pad")
    return any(
        amounts != (0, 0) and extent == DYNAMIC
        for amounts, extent in zip(_amounts(inner), inner.result.type.shape, strict=True)
    )


@guard("FoldInsertPadIntoFill<tensor.insert_slice>", only_if=_INSERTS_PADDING)
def inserted_padding_does_not_fit(op: Any) -> bool:
    """Inserts the source of an impossible padding or slice, or an empty one at the very end."""
    pad = producer(op.source, "tensor.pad")
    if _is_impossible(pad) or 0 in pad.source.type.shape:
        return True
    for offset, (low, _), size, extent in zip(
        mixed(op.static_offsets, op.offsets),
        _amounts(pad),
        pad.source.type.shape,
        op.dest.type.shape,
        strict=False,
    ):
        if offset is not None and (offset < 0 or 0 <= extent < offset + (low or 0) + max(size, 1)):
            return True
    rows = zip(_amounts(pad), pad.source.type.shape, pad.result.type.shape, strict=True)
    return any(0 <= padded < (low or 0) + max(extent, 1) for (low, _), extent, padded in rows)


@guard("FoldInsertPadIntoFill<tensor.insert_slice>", only_if=_INSERTS_PADDING)
def padding_skips_the_stride(op: Any) -> bool:
    """Adds the low padding to the offset of a slice without multiplying it by the stride."""
    amounts = _amounts(producer(op.source, "tensor.pad"))
    pairs = zip(amounts, mixed(op.static_strides, op.strides), strict=False)
    return any(low != 0 and stride != 1 for (low, _), stride in pairs)


@guard("FoldInsertPadIntoFill<tensor.insert_slice>", only_if=_INSERTS_PADDING)
def backward_slices_seem_disjoint(op: Any) -> bool:
    """Takes overlapping slices for disjoint if a stride is negative, and drops the padding."""
    slices = [op]
    while earlier := producer(slices[-1].dest, "tensor.insert_slice"):
        slices.append(earlier)
    return len(slices) > 1 and any(
        DYNAMIC < stride < 0 for slice in slices for stride in slice.static_strides
    )
