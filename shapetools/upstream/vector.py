"""Guards on the rules of vector: its reductions and masks, and the ops that should not verify."""

from collections.abc import Iterator
from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasOperandCount, HasProducer
from shapetools.upstream.queries import integer, producer
from shapetools.upstream.vector_elements import (  # noqa: F401
    bitcast_source_is_index,
    broadcast_repeats_other_lanes,
    elements_have_no_static_position,
    extracted_position_depends_on_vscale,
    inserts_poison_into_constant,
    lane_counts_differ_by_vscale,
    mask_bound_wraps,
    mask_row_may_be_past_the_bound,
    moved_dimension_is_scalable,
    position_operand_is_poison,
    scalar_stands_for_one_lane,
    shuffled_vectors_have_rank_zero,
    slice_omits_trailing_dimensions,
    slice_straddles_an_insertion,
    step_is_scalable,
)
from shapetools.upstream.vector_forms import flaw_of, is_in_mask_region
from shapetools.upstream.vector_transfers import (  # noqa: F401
    cast_gives_the_unit_stride,
    copy_is_masked,
    gather_is_in_mask_region,
    narrow_indices_turn_negative,
    plain_access_does_not_fit,
    read_has_other_lanes_than_write,
    scalable_transfer_may_not_fit,
    skipped_write_overlaps,
    transfer_is_in_mask_region,
    transfer_starts_out_of_bounds,
)

_ELISIONS = (
    "ElideSingleElementReduction<vector.reduction>",
    "ElideUnitDimsInMultiDimReduction<vector.multi_reduction>",
)


def _earlier_inserts(op: Any) -> Iterator[Any]:
    """The chain that ends in `op`. Upstream looks at a chain only from its end."""
    if op.operation.name != "vector.insert":
        return
    if all(use.owner.name != "vector.insert" or use.operand_number != 1 for use in op.result.uses):
        while op := producer(op.dest, "vector.insert"):
            yield op


@guard(
    "fold<vector.multi_reduction>",
    "ElideUnitDimsInMultiDimReduction<vector.multi_reduction>",
    "fold<vector.insert>",
    "InsertChainFullyInitialized<vector.insert>",
    "InsertToBroadcast<vector.insert>",
    "CanonializeEmptyMaskOp<vector.mask>",
    "fold<vector.shape_cast>",
    "TransposeFolder<vector.transpose>",
    "FoldTransposeBroadcast<vector.transpose>",
    "FoldTransposeCreateMask<vector.transpose>",
    "FoldTransposeShapeCast<vector.transpose>",
)
def vector_op_should_not_verify(op: Any) -> bool:
    """Relies on dimensions, kinds and types that the verifier does not check."""
    inner = producer(op.operands[0], "vector.transpose")
    return any(map(flaw_of, filter(None, (op, inner, *_earlier_inserts(op)))))


@guard("ElideSingleElementReduction<vector.reduction>", only_if=HasOperandCount(1))
def only_lane_is_masked(op: Any) -> bool:
    """Ignores the mask on a reduction of one lane that has no accumulator."""
    return is_in_mask_region(op)


@guard("ElideUnitDimsInMultiDimReduction<vector.multi_reduction>")
def masked_lane_replaces_the_accumulator(op: Any) -> bool:
    """Gives the source, not the accumulator, for a lane that is masked off."""
    return is_in_mask_region(op)


@guard("fold<vector.multi_reduction>")
def accumulator_is_dropped(op: Any) -> bool:
    """Gives the source alone for a vector of rank 1 of which no dimension is reduced."""
    return bool(op.source.type.rank == 1 and not len(op.reduction_dims))


@guard(*_ELISIONS)
def reduced_dimension_is_scalable(op: Any) -> bool:
    """Takes a reduced dimension `[1]` to have one lane."""
    reduced = list(getattr(op, "reduction_dims", [0]))
    return any(flag for at, flag in enumerate(op.operands[0].type.scalable_dims) if at in reduced)


@guard(*_ELISIONS, only_if=HasOperandCount(2))
def reduced_integers_have_signedness(op: Any) -> bool:
    """Combines signed or unsigned integers with an op of arith, which takes neither."""
    return not getattr(op.operands[0].type.element_type, "is_signless", True)


@guard(
    "fold<vector.mask>",
    only_if=HasOperandCount(2) & (HasConstantOperand(0) | HasProducer("vector.constant_mask")),
)
def mask_region_is_empty(op: Any) -> bool:
    """Aborts when it looks for the op under a mask that is all true."""
    return len(op.regions[0].blocks[0].operations) == 1


@guard(
    "CreateMaskFolder<vector.create_mask>",
    only_if=HasProducer("arith.muli", where=HasProducer("vector.vscale")),
)
def multiple_of_vscale_wraps(op: Any) -> bool:
    """Takes a huge multiple of `vscale` for a bound past the end, though the product may wrap."""
    products = filter(None, (producer(bound, "arith.muli") for bound in op.operands))
    return any((integer(factor) or 0) >= 2**47 for one in products for factor in one.operands)


@guard("fold<vector.extract>", only_if=HasProducer("vector.insert", position=0))
def earlier_position_is_poison(op: Any) -> bool:
    """Takes the position -1 of an earlier insertion for a part of the one that is extracted."""
    insert = producer(op.source, "vector.insert") if hasattr(op.result.type, "rank") else None
    while insert and -1 not in insert.static_position:
        insert = producer(insert.dest, "vector.insert")
    return insert is not None
