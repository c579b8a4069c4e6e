"""Fails the call if a returned shape or size is an error, at the op where the error arose.

After lowering, an error is a flag without a message. But errors propagate from operands to results,
so each value that a result is computed from gets its own assertion, with its own message.
"""

from mlir import ir
from mlir.dialects import cf, shape

from shapetools.ir.edits import ops_in
from shapetools.rewrite.queries import producer
from shapetools.rewrite.shape_types import ShapeType, SizeType, ValueShapeType
from shapetools.runtime.builders import ENTRY

_MESSAGES = {
    "shape.broadcast": "the shapes cannot be broadcast",
    "shape.meet": "the operands of 'shape.meet' differ",
    "shape.with_shape": "the value does not have the shape that it is paired with",
}
_BRANCHES = ("shape.assuming", "scf.if", "scf.index_switch")


def check_error_results(module: ir.Operation) -> None:
    for op in ops_in(ir.SymbolTable(module)[ENTRY], {"func.return"}):
        _check(list(op.operands), op)


def _may_be_error(value: ir.Value) -> bool:
    return isinstance(value.type, ShapeType | SizeType | ValueShapeType)


def _check(returned: list[ir.Value], terminator: ir.OpView) -> None:
    """Checks operands before results, so that the source of an error fails first."""
    seen, pending = set(), [(value, False) for value in reversed(returned)]
    while pending:
        value, is_ready = pending.pop()
        op = producer(value)
        if is_ready:
            _assert_no_error(value, op, terminator)
        elif _may_be_error(value) and value not in seen:
            seen.add(value)
            pending.append((value, True))
            if op is None:
                continue
            name = op.operation.name
            if name in _BRANCHES and op.operation.block == terminator.operation.block:
                _check_branches(op, value.result_number)
            elif name.startswith("shape.") and not op.regions:
                pending += [(operand, False) for operand in reversed(list(op.operands))]


def _check_branches(op: ir.OpView, position: int) -> None:
    for region in op.regions:
        *_, terminator = region.blocks[0].operations
        _check([terminator.operands[position]], terminator)


def _assert_no_error(value: ir.Value, op: ir.OpView | None, terminator: ir.OpView) -> None:
    if op is None:
        message = "a result is an error"
    elif "error" in op.attributes:
        message = op.attributes["error"]
    else:
        message = _MESSAGES.get(op.operation.name, f"'{op.operation.name}' gives an error")
    with ir.InsertionPoint(terminator), value.location:
        if isinstance(value.type, SizeType):
            value = shape.from_extents([value])
        elif isinstance(value.type, ValueShapeType):
            value = shape.ShapeOfOp(value).result
        # Only an error cannot be broadcast with itself.
        cf.AssertOp(shape.is_broadcastable([value, value]), message)
