"""Cuts a small program out of a large one: an op with its neighbours."""

from mlir import ir
from mlir.dialects import func

from shapetools.check.examples import extract_function
from shapetools.check.programs import (
    ENTRY,
    NotApplicable,
    Program,
    copy_ops,
    is_constant,
    is_terminator,
    is_unused,
    line_of,
    printed,
    values_in,
)
from shapetools.ir.edits import ops_in

_MAX_OPS = 12
_UP, _DOWN, _BOTH, _ALIKE = "producers", "users", "both", "ops of its name and types"
WALKS = [(), (_UP,), (_DOWN,), (_BOTH,), (_ALIKE,), (_UP, _UP), (_UP, _BOTH), (_DOWN, _BOTH, _UP)]


def window(text: str, line: int, walk: int, outwards: int) -> str:
    """What comes from outside the window is an argument, and what leaves it is a result.

    Args:
        walk: Which of `WALKS` leads from the op on `line` to the others. Constants always come.
        outwards: Take the op that many levels above it instead. Otherwise an op in a region is
            taken out of it.
    """
    program = Program(text)
    root = next((op for op in program.ops() if line_of(op) == line), None)
    for _ in range(outwards + 1):
        if root is None or root in program.functions:
            raise NotApplicable
        chosen, root = root, root.operation.parent.opview
    if is_terminator(chosen):
        raise NotApplicable
    ops = [chosen]
    for step in WALKS[walk]:
        if step == _ALIKE:
            others = ops_in(program.module.operation, {chosen.operation.name})
            near = [
                op for op in others if op.results.types == chosen.results.types and not op.regions
            ]
        else:
            near = [other for op in ops for other in _neighbours(op, step)]
        ops = list(dict.fromkeys([*ops, *near]))[:_MAX_OPS]
    return _function_of(program, ops)


def section(text: str, start: float, end: float) -> str:
    """The ops of the entry block from one fraction of its length to another."""
    program = Program(text)
    ops = [op for op in list(program.body)[:-1] if not (op.results and is_constant(op.results[0]))]
    return _function_of(program, ops[round(start * len(ops)) : round(end * len(ops))])


def _function_of(program: Program, ops: list[ir.OpView]) -> str:
    constants = [value.owner for op in ops for value in _inputs_of(op) if is_constant(value)]
    ops = sorted(dict.fromkeys([*ops, *constants]), key=line_of)
    made = {result for op in ops for result in op.results}
    inputs = list(dict.fromkeys(one for op in ops for one in _inputs_of(op) if one not in made))

    with ir.InsertionPoint(program.module.body):
        function = func.FuncOp(f"{ENTRY}.window", ([value.type for value in inputs], []))
    block = function.add_entry_block()
    with ir.InsertionPoint(block):
        copies = copy_ops(ops, dict(zip(inputs, block.arguments, strict=True)))
        results = [result for op in copies if is_unused(op) for result in op.results]
        func.ReturnOp(results)
    type = ir.FunctionType.get(list(block.arguments.types), [value.type for value in results])
    function.attributes["function_type"] = ir.TypeAttr.get(type)
    return extract_function(printed(program.module, is_valid=False), f"{ENTRY}.window")


def _inputs_of(op: ir.OpView) -> list[ir.Value]:
    inner = set(values_in(op)) if op.regions else ()
    return [value for one in ops_in(op) for value in one.operands if value not in inner]


def _neighbours(op: ir.OpView, step: str) -> list[ir.OpView]:
    """The producers, and of the ops in its block those that use its buffers or its results."""
    inputs = _inputs_of(op)
    owners = [value.owner for value in inputs if step != _DOWN and not is_constant(value)]
    producers = [owner for owner in owners if not isinstance(owner, ir.Block)]
    shared = [value for value in inputs if isinstance(value.type, ir.MemRefType)]
    shared += op.results if step != _UP else []
    users = [use.owner for value in shared for use in value.uses]
    block = op.operation.block
    return producers + [op for op in users if op.operation.block == block and not is_terminator(op)]
