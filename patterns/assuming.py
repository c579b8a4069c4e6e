"""`shape.assuming`, and the witnesses that it is given."""

from mlir import ir
from mlir.dialects import arith, shape

from shapetools import PatternSet, Replacement, Rewriter, constant_int, dominates, pattern, producer
from shapetools.patterns.support.extents import MAX_COMPARED, REACH
from shapetools.patterns.support.facts import implies_broadcastable


@pattern(shape.AssumingOp, replaces="AssumingWithTrue")
def inline_passing_assuming(op: shape.AssumingOp, rewriter: Rewriter) -> Replacement:
    """assuming(true) { ...; yield %v }  ->  ...; %v"""
    if not constant_int(op.witness):
        return rewriter.decline("the witness is not known to pass")
    body = op.doRegion.blocks[0]
    terminator = body.operations[len(body.operations) - 1]
    rewriter.inline_block(body, before=op)
    rewriter.erase(terminator)
    return list(terminator.operands)


@pattern(shape.ConstWitnessOp)
def keep_known_failure(op: shape.ConstWitnessOp, rewriter: Rewriter) -> Replacement:
    """assuming(const_witness false)  ->  assuming(cstr_require(false))"""
    # Upstream erases an assuming whose results are unused, which would drop its failure. The root
    # is the constant, because the driver visits the constant first.
    if constant_int(op.result):
        return rewriter.decline("the witness passes")
    guarded = assumings_guarded_by(op.result, REACH)
    if not guarded:
        return rewriter.decline("the witness guards no region")

    for assuming in guarded:
        with rewriter.before(assuming):
            never = arith.constant(ir.IntegerType.get_signless(1), 0)
            failure = shape.cstr_require(never, "the witness is false", loc=assuming.location)
        rewriter.set_operands(assuming, [failure])
    return None


def assumings_guarded_by(witness: ir.Value, reach: int) -> list[ir.OpView]:
    guarded: list[ir.OpView] = []
    for use in witness.uses:
        user = use.owner
        if isinstance(user, shape.AssumingOp):
            guarded.append(user)
        elif isinstance(user, shape.AssumingAllOp) and reach > 0:
            for assuming in assumings_guarded_by(user.result, reach - 1):
                if assuming not in guarded:
                    guarded.append(assuming)
    return guarded


@pattern(shape.AssumingAllOp, replaces="AssumingAllOfCstrBroadcastable")
def drop_implied_witness(op: shape.AssumingAllOp, rewriter: Rewriter) -> Replacement:
    """assuming_all(cstr_broadcastable(%a, %b), cstr_broadcastable(%a, %b, %c))  ->  the second"""
    witnesses = list(op.inputs)
    # With many witnesses, only the check with the most operands is compared with the others.
    candidates = list(witnesses) if len(witnesses) <= MAX_COMPARED else [widest_of(witnesses)]
    kept: list[ir.Value] = []
    implied: list[tuple[shape.CstrBroadcastableOp, shape.CstrBroadcastableOp]] = []
    for witness in witnesses:
        check = rewriter.producer(witness, shape.CstrBroadcastableOp)
        stronger = None if check is None else stronger_among(candidates, check)
        if check is None or stronger is None:
            kept.append(witness)
        else:
            implied.append((check, stronger))
            candidates = [other for other in candidates if other != witness]
    if not implied:
        return rewriter.decline("no witness implies another")
    for weaker, stronger in implied:
        drop_weaker_check(weaker, stronger, rewriter)
    rewriter.set_operands(op, kept)
    return None


def widest_of(witnesses: list[ir.Value]) -> ir.Value:
    widest, width = witnesses[0], 0
    for witness in witnesses:
        check = producer(witness, shape.CstrBroadcastableOp)
        if check is not None and len(check.shapes) > width:
            widest, width = witness, len(check.shapes)
    return widest


def stronger_among(
    witnesses: list[ir.Value], weaker: shape.CstrBroadcastableOp
) -> shape.CstrBroadcastableOp | None:
    for witness in witnesses:
        check = producer(witness, shape.CstrBroadcastableOp)
        if witness != weaker.result and implies_broadcastable(check, list(weaker.shapes)):
            return check
    return None


def drop_weaker_check(
    weaker: shape.CstrBroadcastableOp, stronger: shape.CstrBroadcastableOp, rewriter: Rewriter
) -> None:
    """The weaker check may be erased only if the stronger check runs no later than it."""
    if len(list(weaker.result.uses)) > 1:
        return
    if dominates(stronger, weaker):
        rewriter.erase(weaker)
    elif weaker.operation.block == stronger.operation.block and all(
        dominates(operand, weaker) for operand in stronger.shapes
    ):
        rewriter.move(stronger, rewriter.before(weaker))
        rewriter.erase(weaker)


RULES = PatternSet(inline_passing_assuming, keep_known_failure, drop_implied_witness)
