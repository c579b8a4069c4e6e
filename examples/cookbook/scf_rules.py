"""Rules on scf: the blocks of loops and branches, and cloning with an `IRMapping`."""

from mlir import ir
from mlir.dialects import arith, scf

from shapetools import Replacement, Rewriter, constant, pattern
from shapetools import helpers as h


@pattern(scf.ParallelOp, replaces="MergeNestedParallelLoops")
def merge_parallel_nest(op: scf.ParallelOp, rewriter: Rewriter) -> Replacement:
    """Merges a perfect, rectangular nest of two parallel loops into one with all their indices."""
    body = h.get_body(op)
    inner = body.operations[0]
    if len(body.operations) != 2 or not isinstance(inner, scf.ParallelOp):
        return rewriter.decline("the body is not just a parallel loop")
    if len(op.results) != 0 or len(inner.results) != 0:
        return rewriter.decline("one of the loops is a reduction")
    if not all(h.is_defined_outside_of_loop(op, bound) for bound in inner.operands):
        return rewriter.decline("the inner range depends on an outer index")

    lower = [*op.lowerBound, *inner.lowerBound]
    upper = [*op.upperBound, *inner.upperBound]
    steps = [*op.step, *inner.step]
    merged = h.create(scf.ParallelOp, lower, upper, steps)
    indices = [*h.get_induction_vars(op), *h.get_induction_vars(inner)]
    mapping = h.IRMapping()
    mapping.map(indices, h.get_induction_vars(merged))
    with rewriter.at_start(h.get_body(merged)):
        for nested in list(h.get_body(inner).operations)[:-1]:
            rewriter.clone(nested, mapping)
    return merged


def are_true_and_false(first: ir.Value, second: ir.Value) -> bool:
    return h.is_signless_integer(first.type, 1) and h.match_one(first) and h.match_zero(second)


@pattern(scf.IfOp, replaces="ReplaceIfYieldWithConditionOrValue")
def bypass_branch_results(op: scf.IfOp, rewriter: Rewriter) -> Replacement:
    """Bypasses each result of an if that is one value in both branches, or tells which was taken.

    The if stays, for its other results and its effects.
    """
    if len(op.results) == 0:
        return rewriter.decline("there are no results")
    yields = zip(op.results, h.then_yield(op).operands, h.else_yield(op).operands, strict=True)
    known = [
        (result, a, b)
        for result, a, b in yields
        if not h.use_empty(result)
        and (a == b or are_true_and_false(a, b) or are_true_and_false(b, a))
    ]
    if not known:
        return rewriter.decline("no used result is known outside the branches")
    for result, if_true, if_false in known:
        if if_true == if_false:
            rewriter.replace_uses(result, if_true)
        elif h.match_one(if_true):
            rewriter.replace_uses(result, op.condition)
        else:
            rewriter.replace_uses(result, arith.xori(op.condition, constant(result.type, 1)))
    return None
