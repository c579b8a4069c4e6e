"""Guards on the rules that are rooted on the ops of tensor."""

import math
from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasEncoding,
    HasPoisonOperand,
    HasProducer,
)
from shapetools.upstream.queries import (
    DYNAMIC,
    integer,
    is_constant,
    known_shape,
    leaves_bounds,
    mixed,
    producer,
    shapes_conflict,
)
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size

_TOO_LARGE = 2**63
_RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape")
_INSERTIONS = ("tensor.insert_slice", "tensor.parallel_insert_slice")


def _count(type: ir.ShapedType) -> int | None:
    """The number of elements, if it is static and fits in 64 bits."""
    count = math.prod(type.shape) if type.has_static_shape else _TOO_LARGE
    return count if count < _TOO_LARGE else None


def _amounts(pad: Any) -> list[tuple[int | None, int | None]]:
    low, high = mixed(pad.static_low, pad.low), mixed(pad.static_high, pad.high)
    return list(zip(low, high, strict=True))


def _kept_axes(slice: Any, type: ir.RankedTensorType) -> list[int]:
    """The axes of the slice that its rank-reduced `type` keeps, as upstream matches them."""
    kept: list[int] = []
    for axis, size in enumerate(slice.static_sizes):
        if len(kept) < type.rank and size == type.shape[len(kept)]:
            kept.append(axis)
    return kept


@guard("ChainedTensorBitcast<tensor.bitcast>", only_if=HasProducer("tensor.bitcast"))
def bitcasts_hide_a_conflict(op: Any) -> bool:
    """Joins two casts between shapes that cannot be the same."""
    return shapes_conflict(producer(op.source, "tensor.bitcast").source.type, op.dest.type)


@guard("DimOfCastOp<tensor.dim>", only_if=HasProducer("tensor.cast", position=0))
def cast_hides_rank_zero(op: Any) -> bool:
    """Builds a `tensor.dim` of a tensor of rank 0."""
    type = producer(op.source, "tensor.cast").source.type
    return bool(type.has_rank and type.rank == 0)


@guard(
    "ExtractFromShapeOfExtentTensor<tensor.extract>",
    only_if=HasProducer("shape.shape_of", position=0),
)
def shape_is_of_no_tensor(op: Any) -> bool:
    """Builds a `tensor.dim` of a memref, a vector or a tensor of rank 0."""
    type = producer(op.tensor, "shape.shape_of").arg.type
    if isinstance(type, ir.RankedTensorType):
        return bool(type.rank == 0)
    return not isinstance(type, ir.UnrankedTensorType)


@guard(
    "FoldEmptyTensorWithCastOp<tensor.cast>",
    "TensorCastConstShape<tensor.cast>",
    only_if=HasEncoding & HasProducer("tensor.empty", "shape.const_shape"),
)
def result_has_an_encoding(op: Any) -> bool:
    """Drops the encoding of an empty tensor, or gives a `const_shape` an encoding."""
    return getattr(op.dest.type, "encoding", None) is not None


@guard("fold<tensor.from_elements>", only_if=HasPoisonOperand)
def element_is_poison(op: Any) -> bool:
    """Aborts when it reads poison as a number."""
    return all(map(is_constant, op.operands))


@guard(
    *(f"fold<{op}>" for op in _RESHAPES),
    *(f"FoldReshapeWithConstant<{op}>" for op in _RESHAPES),
    only_if=HasConstantOperand(0),
)
def reshaped_constant_does_not_fit(op: Any) -> bool:
    """Aborts where the result is dynamic, or has another number of elements."""
    return _count(op.src.type) not in (None, _count(op.result.type))


@guard(
    *(f"FoldReshapeWith{source}<{op}>" for source in ("FromElements", "Splat") for op in _RESHAPES),
    only_if=HasProducer("tensor.from_elements", "tensor.splat", position=0),
)
def reshaped_elements_do_not_fit(op: Any) -> bool:
    """Builds an invalid op where the result has another number of elements, or is dynamic."""
    return _count(op.src.type) not in (None, _count(op.result.type))


@guard("fold<tensor.expand_shape>", only_if=HasProducer("tensor.collapse_shape", position=0))
def expands_no_elements(op: Any) -> bool:
    """Undoes a collapse, though with no elements the dynamic extent is free to differ."""
    return {0, DYNAMIC} <= set(op.result.type.shape)


@guard(
    "ConvertToStaticExpandShape<tensor.expand_shape>",
    only_if=HasProducer("tensor.cast", position=0),
)
def output_shape_does_not_fit(op: Any) -> bool:
    """Crashes where the type is less static than the sizes, or the sizes do not fit the source."""
    if op.result.type.shape.count(DYNAMIC) != len(op.output_shape):
        return True
    sizes = mixed(op.static_output_shape, op.output_shape)
    for whole, group in zip(known_shape(op.src), op.reassociation, strict=False):
        known = [size for axis in group if (size := sizes[axis.value]) is not None]
        if any(size < 0 for size in known):
            return True
        if len(known) == len(group) and whole >= 0 and math.prod(known) != whole:
            return True
    return False


@guard(
    "FoldSourceTensorCast<tensor.pad>",
    "FoldStaticPadding<tensor.pad>",
    "FoldStaticZeroPadding<tensor.pad>",
)
def padding_does_not_fit(op: Any) -> bool:
    """Builds invalid IR where an amount is negative, or the static result cannot be right."""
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


@guard("fold<tensor.extract_slice>", only_if=HasConstantOperand(0))
def slice_is_uncountable(op: Any) -> bool:
    """Aborts on a slice of a splat that has 2^63 elements or more."""
    return bool(op.result.type.has_static_shape) and _count(op.result.type) is None


@guard(
    *(f"InsertSliceOpConstantArgumentFolder<{op}>" for op in _INSERTIONS),
    "OpWithOffsetSizesAndStridesConstantArgumentFolder<tensor.extract_slice>",
    only_if=HasConstantOperand(),
)
def wrong_unit_axis_is_dropped(op: Any) -> bool:
    """Guesses the type of a rank-reduced slice by dropping its first axes of extent 1."""
    is_insertion = op.operation.name in _INSERTIONS
    type, static = (op.source if is_insertion else op.result).type, list(op.static_sizes)
    if type.rank == len(static):
        return False
    sizes = [DYNAMIC if size is None or size < 0 else size for size in mixed(static, op.sizes)]
    dropped = [axis for axis, size in enumerate(sizes) if size == 1][: len(sizes) - type.rank]
    guessed = [size for axis, size in enumerate(sizes) if axis not in dropped]
    return guessed != [sizes[axis] for axis in _kept_axes(op, type)]


@guard(
    *(f"InsertSliceOpSourceCastInserter<{op}>" for op in _INSERTIONS), only_if=HasConstantOperand()
)
def size_stays_an_operand(op: Any) -> bool:
    """Makes the source static and leaves the size dynamic, as on a slice that is out of bounds."""
    return op.source.type.rank == op.dest.type.rank and any(
        integer(size) is not None for size in op.sizes
    )


@guard("TensorCastExtractSlice<tensor.cast>", only_if=HasProducer("tensor.extract_slice"))
def cast_puts_slice_out_of_bounds(op: Any) -> bool:
    """Gives a slice the static sizes of the cast, though it is then out of bounds."""
    slice, type = producer(op.source, "tensor.extract_slice"), op.dest.type
    if not type.has_rank:
        return False
    sizes = list(slice.static_sizes)
    for axis, extent in zip(_kept_axes(slice, slice.result.type), type.shape, strict=True):
        sizes[axis] = max(sizes[axis], extent)
    return leaves_bounds(slice, slice.source.type.shape, sizes)


@guard(
    *(f"fold<{op}>" for op in ("tensor.extract_slice", "tensor.pad", *_INSERTIONS)),
    *(
        f"InsertSliceOp{rule}<{op}>"
        for rule in ("CastFolder", "ConstantArgumentFolder", "SourceCastInserter")
        for op in _INSERTIONS
    ),
    "ExtractSliceOpCastFolder<tensor.extract_slice>",
    "OpWithOffsetSizesAndStridesConstantArgumentFolder<tensor.extract_slice>",
    "FoldInsertPadIntoFill<tensor.insert_slice>",
    "SwapExtractSliceOfTransferWrite<tensor.insert_slice>",
    "FoldConsecutiveConstantPadding<tensor.pad>",
    "FoldFillWithPad<tensor.pad>",
    "FoldOrthogonalPaddings<tensor.pad>",
    "FoldSourceTensorCast<tensor.pad>",
    "FoldStaticPadding<tensor.pad>",
    "FoldStaticZeroPadding<tensor.pad>",
    "FoldTargetTensorCast<tensor.pad>",
    only_if=MAY_HAVE_UNUSABLE_SIZE,
)
def slice_cannot_be_static(op: Any) -> bool:
    """Reads poison as an integer, or makes a size of -2^63 static, where it means dynamic."""
    return has_unusable_size(op)
