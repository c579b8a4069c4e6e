"""Guards on the rules of scf."""

from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasBitWidth,
    HasConstantOperand,
    HasOverflowFlags,
    HasProducer,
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
    if "unsignedCmp" not in op.attributes:
        lower, upper = integer(op.lowerBound), integer(op.upperBound)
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
