"""Regions, loops and calls."""

from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir

from shapetools.analysis.evaluator import Evaluator, TransferFunction, is_parameter
from shapetools.analysis.lattice import UNKNOWN, LatticeValue
from shapetools.analysis.operations import rebuilt
from shapetools.analysis.rules.arithmetic import select
from shapetools.analysis.terms import Extent, atoms_in, substituted

_MAX_CALLERS = 16


def nothing(op: Any, value: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return UNKNOWN


def _terminator(block: ir.Block, evaluator: Evaluator) -> Any:
    last = block.operations[len(block.operations) - 1]
    evaluator.depend_on(last)
    return last


def yielded(block: ir.Block, position: int, evaluator: Evaluator) -> LatticeValue:
    return evaluator.read(_terminator(block, evaluator).operands[position])


def _merged(
    first: LatticeValue, second: LatticeValue, merge: Callable[[Any, Any], Any]
) -> LatticeValue:
    def pairwise(lhs: Any, rhs: Any) -> Any:
        is_alike = lhs is not None and rhs is not None and len(lhs) == len(rhs)
        return tuple(map(merge, lhs, rhs)) if is_alike else None

    return LatticeValue(
        pairwise(first.shape, second.shape),
        pairwise(first.elements, second.elements),
        merge(first.valid, second.valid),
        first.origin if first.origin == second.origin else None,
    )


def either(test: LatticeValue, if_true: LatticeValue, if_false: LatticeValue) -> LatticeValue:
    truth = test.only
    if isinstance(truth, bool):
        return if_true if truth else if_false
    return _merged(if_true, if_false, lambda lhs, rhs: select(truth, lhs, rhs))


def _common(first: LatticeValue, second: LatticeValue) -> LatticeValue:
    return _merged(first, second, lambda lhs, rhs: lhs if lhs == rhs else None)


def branch(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    arms = (yielded(region.blocks[0], result.result_number, evaluator) for region in op.regions)
    return either(evaluator.read(op.operands[0]), *arms)


def one_of_its_regions(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return yielded_by_one(list(op.regions), result.result_number, evaluator)


def yielded_by_one(
    regions: Sequence[ir.Region], position: int, evaluator: Evaluator
) -> LatticeValue:
    """A region runs at most once, so the symbols of its values stay valid after the op."""
    found = None
    for region in regions:
        if len(region.blocks) != 1:
            return UNKNOWN
        state = yielded(region.blocks[0], position, evaluator)
        found = state if found is None else _common(found, state)
    return found or UNKNOWN


def invariants(
    op: Any,
    arguments: Sequence[ir.Value],
    initial: Sequence[ir.Value],
    last: ir.Block,
    evaluator: Evaluator,
) -> list[LatticeValue]:
    """The parts of each loop-carried value's initial lattice value that no iteration changes.

    `last` is the block that yields the values for the next iteration.
    """
    guesses = [evaluator.read(value)._replace(assumes=frozenset()) for value in initial]
    while inner := evaluator.nested(op, dict(zip(arguments, guesses, strict=True))):
        after = [inner.exported(inner.read(value)) for value in _terminator(last, inner).operands]
        kept = list(map(_common, guesses, after))
        if kept == guesses:
            return kept
        guesses = kept
    return [UNKNOWN] * len(initial)


def for_loop(op: Any, value: ir.Value, evaluator: Evaluator) -> LatticeValue:
    body = op.regions[0].blocks[0]
    carried = list(body.arguments)[1:]
    position = int(value.result_number if isinstance(value, ir.OpResult) else value.arg_number - 1)
    initial = list(op.operands)[len(op.operands) - len(carried) :]
    return invariants(op, carried, initial, body, evaluator)[position] if position >= 0 else UNKNOWN


def while_loop(op: Any, value: ir.Value, evaluator: Evaluator) -> LatticeValue:
    before, after = (region.blocks[0] for region in op.regions)
    if isinstance(value, ir.OpResult):
        return yielded(before, value.result_number + 1, evaluator)
    if value.owner == after:
        return yielded(before, value.arg_number + 1, evaluator)
    kept = invariants(op, list(before.arguments), list(op.operands), after, evaluator)
    return kept[int(value.arg_number)]


def shared_output(op: Any, value: ir.Value, evaluator: Evaluator) -> LatticeValue:
    outputs = list(op.outputs)
    position = value.arg_number - len(value.owner.arguments) + len(outputs)
    return LatticeValue(evaluator.read(outputs[position]).shape) if position >= 0 else UNKNOWN


def call(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return returned_by(op.attributes["callee"].value, op, result.result_number, evaluator)


def returned_by(name: str, op: Any, position: int, evaluator: Evaluator) -> LatticeValue:
    """A result of the function `name`, when it is called with the operands of `op`."""
    callee = evaluator.tracker.look_up(op, name)
    if callee is None or len(callee.regions[0].blocks) != 1:
        return UNKNOWN
    evaluator.depend_on(callee)
    body = callee.regions[0].blocks[0]
    if [value.type for value in body.arguments] != [value.type for value in op.operands]:
        return UNKNOWN  # A pattern has retyped the call or the callee, but not yet both.
    inner = evaluator.nested(
        None, dict(zip(body.arguments, map(evaluator.read, op.operands), strict=True))
    )
    return inner.exported(yielded(body, position, inner)) if inner else UNKNOWN


def parameter(op: Any, value: ir.Value, evaluator: Evaluator) -> LatticeValue:
    """An argument of a private function: what all callers agree on, in the callee's symbols."""
    if not is_parameter(value) or str(op.attributes.get("sym_visibility")) != '"private"':
        return UNKNOWN
    evaluator.depend_on(op)
    numbers = evaluator.tracker.users_of(op) or []
    found = None
    for caller in map(evaluator.tracker.op, numbers if len(numbers) <= _MAX_CALLERS else ()):
        if caller is None or caller.operation.name != "func.call":
            return UNKNOWN
        evaluator.depend_on(caller)
        if [one.type for one in caller.operands] != [one.type for one in value.owner.arguments]:
            return UNKNOWN
        state = _as_received(caller, value, evaluator)
        found = state if found is None else _common(found, state)
    return found or UNKNOWN


def _as_received(caller: Any, value: ir.Value, evaluator: Evaluator) -> LatticeValue:
    """What `caller` passes for the argument `value`, translated into the callee's symbols."""
    passed = [evaluator.read_unless_assumed(operand) for operand in caller.operands]
    own: dict[Extent | None, Extent] = {}
    for argument, state in zip(value.owner.arguments, passed, strict=True):
        if not evaluator.kind(argument).sizes:
            continue
        for axis, extent in enumerate(state.shape or ()):
            if extent is not None and extent.constant is None:
                own.setdefault(extent, evaluator.extent(argument, axis))

    def translate(known: Any) -> Extent | None:
        if not isinstance(known, Extent) or known in own:
            return own.get(known)
        values = {}
        for part in atoms_in(known):
            operands = [translate(operand) for operand in part.operands]
            new = own.get(rebuilt(part, part.operands)) if part.source else None
            if new is None and (part.source or None in operands):
                return None
            values[part] = rebuilt(part, operands) if new is None else new
        return substituted(known, values)

    state = passed[value.arg_number]
    shape, elements = (
        part and tuple(map(translate, part)) for part in (state.shape, state.elements)
    )
    return LatticeValue(shape, elements)


RULES: dict[str, TransferFunction] = {
    "func.call": call,
    "scf.execute_region": one_of_its_regions,
    "scf.for": for_loop,
    "scf.if": branch,
    "scf.index_switch": one_of_its_regions,
    "scf.while": while_loop,
    "shape.assuming": one_of_its_regions,
}
ARGUMENT_RULES: dict[str, TransferFunction] = {
    "func.func": parameter,
    "scf.for": for_loop,
    "scf.forall": shared_output,
    "scf.while": while_loop,
}
