"""Finds the ops that may fail or have effects, as far as the analysis can tell."""

from mlir import ir

from shapetools.analysis.facts import checked_value
from shapetools.analysis.program_point import ProgramPoint
from shapetools.bridge import native
from shapetools.ir.dialects import own_dialects


class OpaqueOps:
    """An op is opaque if it is not upstream's and does not declare its effects.

    So is an indirect call, and a call of a function that may fail.
    """

    def __init__(self, top: ProgramPoint) -> None:
        self._top = top
        self._callees: dict[ir.OpView, tuple[bool, list[ir.OpView]]] = {}
        """For a function: whether it may fail itself, and the functions that it calls."""

    def describe(self, op: ir.OpView) -> str | None:
        """How a message names `op`. None if `op` is not opaque."""
        if callee := _callee_of(op):
            is_opaque = self._reaches_a_failure(callee)
            return f"the call of @{callee.attributes['sym_name'].value}" if is_opaque else None
        return f"'{op.operation.name}', which has no rule" if _is_opaque(op) else None

    def _reaches_a_failure(self, function: ir.OpView) -> bool:
        pending, seen = [function], {function}
        while pending:
            if (one := pending.pop()) not in self._callees:
                self._callees[one] = self._read(one)
            may_fail, callees = self._callees[one]
            if may_fail:
                return True
            pending += set(callees) - seen
            seen.update(callees)
        return False

    def _read(self, function: ir.OpView) -> tuple[bool, list[ir.OpView]]:
        ops: list[ir.OpView] = []

        def note(op: ir.Operation) -> ir.WalkResult:
            ops.append(op.opview)
            return ir.WalkResult.ADVANCE

        function.operation.walk(note)
        may_fail = not function.regions[0].blocks or any(map(self._may_fail, ops))
        return may_fail, list(filter(None, map(_callee_of, ops)))

    def _may_fail(self, op: ir.OpView) -> bool:
        checked = checked_value(op)
        if checked is None:
            return _is_opaque(op)
        # The callee's assumptions must not be listed among the caller's.
        assumed = dict(self._top.relied_on)
        here = self._top.at(op)
        holds = here.remaining(here.truth(checked)) is True
        self._top.relied_on.clear()
        self._top.relied_on.update(assumed)
        return not holds


def _callee_of(op: ir.OpView) -> ir.OpView | None:
    is_call = op.operation.name == "func.call"
    return native.look_up_symbol(op, op.attributes["callee"].value) if is_call else None


def _is_opaque(op: ir.OpView) -> bool:
    name: str = op.operation.name
    is_upstream = name.partition(".")[0] not in own_dialects
    if is_upstream and op.context.is_registered_operation(name):
        return name == "func.call_indirect"
    return native.has_unknown_effects(op) and not _is_terminator(op)


def _is_terminator(op: ir.OpView) -> bool:
    """In an unregistered parent, the last op of a block counts as one, though it has no trait."""
    parent, siblings = op.operation.parent, op.operation.block.operations
    is_inner = not op.context.is_registered_operation(parent.name)
    return native.has_trait(op, "Terminator") or (is_inner and op == siblings[len(siblings) - 1])
