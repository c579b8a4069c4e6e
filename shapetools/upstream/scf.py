"""Guards on the rules of scf."""

from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.upstream.guards import guard
from shapetools.upstream.poison import may_be_poison
from shapetools.upstream.prefilters import (
    HasBitWidth,
    HasConstantOperand,
    HasOverflowFlags,
    HasProducer,
    HasType,
)
from shapetools.upstream.queries import (
    MAX_WIDTH,
    NEGATIVE,
    bits_of,
    difference_overflows,
    flags_of,
    integer,
    leaves_bounds,
    mixed,
    producer,
)
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size


def _terminator(op: Any) -> Any:
    """The terminator of the op's first region."""
    return op.regions[0].blocks[0].operations[-1]


def _before_updates(value: ir.Value) -> ir.Value:
    while (update := native.producer(value, None)) is not None:
        if not (positions := native.destination_positions(update)):
            break
        value = update.operands[positions[value.result_number]]
    return value


@guard("ForOpTensorCastFolder<scf.for>", only_if=HasProducer("tensor.cast"))
def loop_may_change_extents(op: Any) -> bool:
    """Assumes that a loop keeps the static extents of its initial value."""
    arguments = list(op.regions[0].blocks[0].arguments)[1:]
    for initial, carried, yielded in zip(
        op.initArgs, arguments, _terminator(op).operands, strict=True
    ):
        if cast := producer(initial, "tensor.cast"):
            last = _before_updates(yielded)
            back = producer(last, "tensor.cast")
            if last != carried and not (back and back.source.type == cast.source.type):
                return True
    return False


@guard(
    "SimplifyTrivialLoops<scf.for>",
    "MakeRegionBranchOpSuccessorInputsDead<scf.for>",
    "RemoveDeadRegionBranchOpSuccessorInputs<scf.for>",
    "RemoveDuplicateSuccessorInputUses<scf.for>",
    only_if=HasConstantOperand(0, value=NEGATIVE)
    | HasConstantOperand(2, value=NEGATIVE)
    | HasProducer("arith.addi", position=1, where=HasOverflowFlags)
    | HasBitWidth(1, position=0)
    | HasBitWidth(65, MAX_WIDTH, position=0),
)
def trip_count_overflows(op: Any) -> bool:
    """Assumes that a loop never runs if `ub - lb`, or an unsigned step, has its top bit set."""
    bits = bits_of(op.step)
    lower, upper = integer(op.lowerBound), integer(op.upperBound)
    if bits > 64 and difference_overflows(lower, upper):
        return True
    if "unsignedCmp" not in op.attributes:
        return difference_overflows(lower, upper, bits) and (lower or 0) < (upper or 0)
    distances = [op.step]
    addition = producer(op.upperBound, "arith.addi")
    if addition and addition.lhs == op.lowerBound and "nuw" in flags_of(addition, "overflowFlags"):
        distances.append(addition.rhs)
    return any((integer(distance) or 0) >> (bits - 1) for distance in distances)


@guard(
    "ParallelOpSingleOrZeroIterationDimsFolder<scf.parallel>",
    only_if=HasConstantOperand(value=NEGATIVE),
)
def parallel_trip_count_overflows(op: Any) -> bool:
    """Erases a loop for which `ub - lb` overflows 64 bits."""
    return any(map(difference_overflows, map(integer, op.lowerBound), map(integer, op.upperBound)))


@guard("ForallOpSingleOrZeroIterationDimsFolder<scf.forall>")
def forall_trip_count_overflows(op: Any) -> bool:
    """Erases a loop for which `ub - lb` overflows 64 bits."""
    lower = mixed(op.staticLowerBound, op.dynamicLowerBound)
    upper = mixed(op.staticUpperBound, op.dynamicUpperBound)
    return any(map(difference_overflows, lower, upper))


@guard("WhileMoveIfDown<scf.while>")
def result_is_forwarded_twice(op: Any) -> bool:
    """Passes the else value to the body if a result of the `scf.if` is forwarded a second time."""
    condition, *forwarded = _terminator(op).operands
    results = [
        value
        for value in forwarded
        if (branch := producer(value, "scf.if")) and branch.condition == condition
    ]
    return len(set(results)) < len(results)


@guard("WhileMoveIfDown<scf.while>")
def branch_yields_an_earlier_value(op: Any) -> bool:
    """Lets the body use a value of the first region that the `scf.if` only yields."""
    condition, *forwarded = _terminator(op).operands
    for value, argument in zip(forwarded, op.regions[1].blocks[0].arguments, strict=True):
        branch = producer(value, "scf.if")
        if branch and branch.condition == condition and any(True for _ in argument.uses):
            owner = _terminator(branch).operands[value.result_number].owner
            block = owner if isinstance(owner, ir.Block) else owner.operation.block
            if block == op.regions[0].blocks[0]:
                return True
    return False


def _only_op_in(op: Any) -> Any:
    """The op that is alone with the terminator in the first region, if that is of the same kind."""
    ops = op.regions[0].blocks[0].operations
    first = ops[0]
    return first if first.operation.name == op.operation.name and len(ops) == 2 else None


@guard("CombineNestedIfs<scf.if>")
def inner_condition_may_be_poison(op: Any) -> bool:
    """Branches on the inner condition, which may be poison, though the outer one is false."""
    inner = _only_op_in(op)
    return inner is not None and may_be_poison(inner.condition, op)


@guard("MergeNestedParallelLoops<scf.parallel>")
def inner_step_may_be_invalid(op: Any) -> bool:
    """Requires the inner loop's step to be positive, though the outer loop may not run."""
    inner = _only_op_in(op)
    if inner is None or all((integer(step) or 0) > 0 or step in op.step for step in inner.step):
        return False
    bounds = zip(map(integer, op.lowerBound), map(integer, op.upperBound), strict=True)
    return any(lower is None or upper is None or lower >= upper for lower, upper in bounds)


@guard("SingleBlockExecuteInliner<scf.execute_region>")
def region_never_yields(op: Any) -> bool:
    """Takes the operands of any terminator, such as `ub.unreachable`, for the results."""
    return len(op.results) > 0 and _terminator(op).operation.name != "scf.yield"


def _insertions(op: Any) -> list[tuple[Any, int]]:
    """Each `parallel_insert_slice` of a `forall`, with the number of its destination."""
    outputs = list(op.regions[0].blocks[0].arguments)[-len(op.outputs) :]
    inserts = _terminator(op).regions[0].blocks[0].operations
    return [
        (insert, outputs.index(insert.dest))
        for insert in inserts
        if insert.operation.name == "tensor.parallel_insert_slice"
    ]


@guard("FoldTensorCastOfOutputIntoForallOp<scf.forall>", only_if=HasProducer("tensor.cast"))
def cast_hides_slice_out_of_bounds(op: Any) -> bool:
    """Makes an inserted slice statically out of bounds, which does not verify."""
    for insert, number in _insertions(op):
        cast = producer(op.outputs[number], "tensor.cast")
        if cast and not cast.source.type.has_rank:
            continue
        if cast and leaves_bounds(insert, cast.source.type.shape, list(insert.static_sizes)):
            return True
    return False


@guard("FoldTensorCastOfOutputIntoForallOp<scf.forall>", only_if=HasProducer("tensor.cast"))
def insertions_are_out_of_order(op: Any) -> bool:
    """Redirects the n-th inserted slice to the n-th output, whatever its destination was."""
    return any(number != position for position, (_, number) in enumerate(_insertions(op)))


@guard("ForallOpSingleOrZeroIterationDimsFolder<scf.forall>", only_if=HasType("tensor"))
def insertions_are_taken_for_results(op: Any) -> bool:
    """Inlines a loop of one iteration, and gives the n-th inserted slice as the n-th result."""
    if [number for _, number in _insertions(op)] == list(range(len(op.outputs))):
        return False
    lowers = mixed(op.staticLowerBound, op.dynamicLowerBound)
    uppers = mixed(op.staticUpperBound, op.dynamicUpperBound)
    for lower, upper, step in zip(
        lowers, uppers, mixed(op.staticStep, op.dynamicStep), strict=True
    ):
        if lower is not None and upper is not None and step and not 0 < upper - lower <= step:
            return False
    return True


@guard("ForallOpIterArgsFolder<scf.forall>", only_if=HasType("tensor"))
def unused_output_is_a_source(op: Any) -> bool:
    """Erases the insertion of a shared output into another, if the first one's result is unused."""
    outputs = list(op.regions[0].blocks[0].arguments)[-len(op.outputs) :]
    unused = {outputs[at] for at, result in enumerate(op.results) if not list(result.uses)}
    return any(insert.source in unused for insert, _ in _insertions(op))


@guard(
    "FoldTensorCastOfOutputIntoForallOp<scf.forall>",
    "ForallOpControlOperandsFolder<scf.forall>",
    "ForallOpIterArgsFolder<scf.forall>",
    "ForallOpReplaceConstantInductionVar<scf.forall>",
    "ForallOpSingleOrZeroIterationDimsFolder<scf.forall>",
    only_if=MAY_HAVE_UNUSABLE_SIZE,
)
def bound_cannot_be_static(op: Any) -> bool:
    """Reads poison as an integer, or makes a bound of -2^63 static, where it means dynamic."""
    return has_unusable_size(op, above=0)
