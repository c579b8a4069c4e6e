"""Regions, loops and calls."""

from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir

from shapetools.analysis.frames import Frame, Rule, is_parameter
from shapetools.analysis.lattice import UNKNOWN, Info
from shapetools.analysis.operations import rebuilt
from shapetools.analysis.rules.arithmetic import select
from shapetools.analysis.terms import Extent, atoms_in, substituted

_MOST_CALLERS = 16


def nothing(op: Any, value: ir.Value, frame: Frame) -> Info:
    return UNKNOWN


def _terminator(block: ir.Block, frame: Frame) -> Any:
    last = block.operations[len(block.operations) - 1]
    frame.depend_on(last)
    return last


def yielded(block: ir.Block, position: int, frame: Frame) -> Info:
    return frame.read(_terminator(block, frame).operands[position])


def _merged(first: Info, second: Info, merge: Callable[[Any, Any], Any]) -> Info:
    def pairwise(lhs: Any, rhs: Any) -> Any:
        is_alike = lhs is not None and rhs is not None and len(lhs) == len(rhs)
        return tuple(map(merge, lhs, rhs)) if is_alike else None

    return Info(
        pairwise(first.shape, second.shape),
        pairwise(first.elements, second.elements),
        merge(first.valid, second.valid),
        first.origin if first.origin == second.origin else None,
    )


def either(test: Info, if_true: Info, if_false: Info) -> Info:
    truth = test.only
    if isinstance(truth, bool):
        return if_true if truth else if_false
    return _merged(if_true, if_false, lambda lhs, rhs: select(truth, lhs, rhs))


def _common(first: Info, second: Info) -> Info:
    return _merged(first, second, lambda lhs, rhs: lhs if lhs == rhs else None)


def branch(op: Any, result: ir.Value, frame: Frame) -> Info:
    arms = (yielded(region.blocks[0], result.result_number, frame) for region in op.regions)
    return either(frame.read(op.operands[0]), *arms)


def one_of_its_regions(op: Any, result: ir.Value, frame: Frame) -> Info:
    return yielded_by_one(list(op.regions), result.result_number, frame)


def yielded_by_one(regions: Sequence[ir.Region], position: int, frame: Frame) -> Info:
    """Each runs at most once, so the symbols of its values keep their meaning after it."""
    found = None
    for region in regions:
        if len(region.blocks) != 1:
            return UNKNOWN
        info = yielded(region.blocks[0], position, frame)
        found = info if found is None else _common(found, info)
    return found or UNKNOWN


def invariants(
    op: Any,
    arguments: Sequence[ir.Value],
    initial: Sequence[ir.Value],
    last: ir.Block,
    frame: Frame,
) -> list[Info]:
    """What is true of each carried value at first, less what an iteration does not keep.

    `last` is the block that yields the values for the next iteration.
    """
    guesses = [frame.read(value)._replace(assumes=frozenset()) for value in initial]
    while inner := frame.inside(op, dict(zip(arguments, guesses, strict=True))):
        after = [inner.leaving(inner.read(value)) for value in _terminator(last, inner).operands]
        kept = list(map(_common, guesses, after))
        if kept == guesses:
            return kept
        guesses = kept
    return [UNKNOWN] * len(initial)


def for_loop(op: Any, value: ir.Value, frame: Frame) -> Info:
    body = op.regions[0].blocks[0]
    carried = list(body.arguments)[1:]
    position = int(value.result_number if isinstance(value, ir.OpResult) else value.arg_number - 1)
    initial = list(op.operands)[len(op.operands) - len(carried) :]
    return invariants(op, carried, initial, body, frame)[position] if position >= 0 else UNKNOWN


def while_loop(op: Any, value: ir.Value, frame: Frame) -> Info:
    before, after = (region.blocks[0] for region in op.regions)
    if isinstance(value, ir.OpResult):
        return yielded(before, value.result_number + 1, frame)
    if value.owner == after:
        return yielded(before, value.arg_number + 1, frame)
    kept = invariants(op, list(before.arguments), list(op.operands), after, frame)
    return kept[int(value.arg_number)]


def shared_output(op: Any, value: ir.Value, frame: Frame) -> Info:
    outputs = list(op.outputs)
    position = value.arg_number - len(value.owner.arguments) + len(outputs)
    return Info(frame.read(outputs[position]).shape) if position >= 0 else UNKNOWN


def call(op: Any, result: ir.Value, frame: Frame) -> Info:
    return returned_by(op.attributes["callee"].value, op, result.result_number, frame)


def returned_by(name: str, op: Any, position: int, frame: Frame) -> Info:
    """By the function of that name, given the op's operands."""
    callee = frame.tracker.look_up(op, name)
    if callee is None or len(callee.regions[0].blocks) != 1:
        return UNKNOWN
    frame.depend_on(callee)
    body = callee.regions[0].blocks[0]
    if [value.type for value in body.arguments] != [value.type for value in op.operands]:
        return UNKNOWN  # A pattern has changed one, and not yet the other.
    inner = frame.inside(None, dict(zip(body.arguments, map(frame.read, op.operands), strict=True)))
    return inner.leaving(yielded(body, position, inner)) if inner else UNKNOWN


def parameter(op: Any, value: ir.Value, frame: Frame) -> Info:
    """Of a private function: what all its callers agree on, in terms of its own arguments."""
    if not is_parameter(value) or str(op.attributes.get("sym_visibility")) != '"private"':
        return UNKNOWN
    frame.depend_on(op)
    numbers = frame.tracker.users_of(op) or []
    found = None
    for caller in map(frame.tracker.op, numbers if len(numbers) <= _MOST_CALLERS else ()):
        if caller is None or caller.operation.name != "func.call":
            return UNKNOWN
        frame.depend_on(caller)
        if [one.type for one in caller.operands] != [one.type for one in value.owner.arguments]:
            return UNKNOWN
        info = _as_received(caller, value, frame)
        found = info if found is None else _common(found, info)
    return found or UNKNOWN


def _as_received(caller: Any, value: ir.Value, frame: Frame) -> Info:
    passed = [frame.read_unless_assumed(operand) for operand in caller.operands]
    own: dict[Extent | None, Extent] = {}
    for argument, info in zip(value.owner.arguments, passed, strict=True):
        for axis, extent in enumerate(info.shape or () if frame.kind(argument).sizes else ()):
            if extent is not None and extent.constant is None:
                own.setdefault(extent, frame.extent(argument, axis))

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

    info = passed[value.arg_number]
    shape, elements = (part and tuple(map(translate, part)) for part in (info.shape, info.elements))
    return Info(shape, elements)


RULES: dict[str, Rule] = {
    "func.call": call,
    "scf.execute_region": one_of_its_regions,
    "scf.for": for_loop,
    "scf.if": branch,
    "scf.index_switch": one_of_its_regions,
    "scf.while": while_loop,
    "shape.assuming": one_of_its_regions,
}
ARGUMENT_RULES: dict[str, Rule] = {
    "func.func": parameter,
    "scf.for": for_loop,
    "scf.forall": shared_output,
    "scf.while": while_loop,
}
