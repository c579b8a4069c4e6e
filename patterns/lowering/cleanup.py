"""The clean-up that `shape-lower` runs after the conversion."""

import functools

from mlir import ir
from mlir.dialects import scf, tensor

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    constant_int,
    fold,
    is_extent_tensor,
    pattern,
    producer,
    upstream_patterns,
)
from shapetools.patterns.support.extents import static_length, uncast


@fold(tensor.ExtractOp)
def extract_through_casts(op: tensor.ExtractOp, constants: Constants) -> Folded:
    """extract(cast(from_elements(%a, %b)))[1]  ->  %b"""
    if producer(op.tensor, tensor.CastOp) is None or len(op.indices) != 1:
        return None
    listed, position = (
        producer(uncast(op.tensor), tensor.FromElementsOp),
        constant_int(op.indices[0]),
    )
    if listed is None or position is None or not 0 <= position < len(listed.elements):
        return None
    return listed.elements[position]


@functools.cache
def dropping_unchanged_values() -> PatternSet:
    """Upstream's patterns that remove an error flag from a loop or branch that never sets it."""
    return upstream_patterns(
        "MakeRegionBranchOpSuccessorInputsDead",
        "RemoveDeadRegionBranchOpSuccessorInputs",
        "ReplaceIfYieldWithConditionOrValue",
    )


@pattern(scf.ForOp)
def hide_rank_from_loop(op: scf.ForOp, rewriter: Rewriter) -> Replacement:
    """Stock `canonicalize` takes a loop to keep the static rank that its shape starts with."""
    yielded = op.body.operations[len(op.body.operations) - 1].operands
    operands = list(op.operands)
    first = len(operands) - len(yielded)
    for position, carried in enumerate(op.inner_iter_args):
        initial = operands[first + position]
        if may_change_rank(initial, carried, yielded[position]):
            screen = scf.ExecuteRegionOp([initial.type], no_inline=True)
            with rewriter.at_end(rewriter.create_block(screen.region)):
                # Canonicalization would forward a value from outside, so clone its producer here.
                scf.yield_([rewriter.clone(producer(initial)).result])
            operands[first + position] = screen.result
    if operands == list(op.operands):
        return rewriter.decline("no shape that it carries starts with a rank that may change")
    rewriter.set_operands(op, operands)
    return None


def may_change_rank(initial: ir.Value, carried: ir.Value, yielded: ir.Value) -> bool:
    if not is_extent_tensor(initial.type) or producer(initial, tensor.CastOp) is None:
        return False
    rank = static_length(uncast(initial).type)
    is_dynamic = static_length(initial.type) is None
    return (
        is_dynamic
        and yielded != carried
        and rank not in (None, static_length(uncast(yielded).type))
    )
