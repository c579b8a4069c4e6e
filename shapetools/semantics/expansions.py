"""The meaning of an op that upstream defines by lowering it.

Each op is lowered alone, since those passes also fold, and so would change the ops under test.
"""

import functools

from mlir import ir
from mlir.dialects import func
from mlir.passmanager import PassManager

EXPANSION = "expansion"
_PASSES = {
    "affine": "lower-affine,affine-expand-index-ops",
    "complex": "convert-complex-to-standard",
    "linalg": "linalg-generalize-named-ops",
}


def expand(op: ir.Operation) -> tuple[ir.Module, list[ir.Value]]:
    """A module whose function does what `op` does, and the values to call it with."""
    if (passes := _PASSES.get(op.name.partition(".")[0])) is None:
        raise NotImplementedError(f"no meaning is defined for {op.name}")
    given = list(dict.fromkeys(_free_values(op)))
    with op.context, ir.Location.unknown():
        module = ir.Module.create()
        types = [value.type for value in given], list(op.results.types)
        function = func.FuncOp(EXPANSION, types, ip=ir.InsertionPoint(module.body))
        body = function.add_entry_block()
        with ir.InsertionPoint(body):
            copy = op.clone()
            func.return_(list(copy.results))
        arguments = dict(zip(given, body.arguments, strict=True))
        for inner in _ops_in(copy):
            for position, operand in enumerate(inner.operands):
                inner.operands[position] = arguments.get(operand, operand)
        return _lowered(str(module), passes, op.name, op.context), given


@functools.lru_cache(256)
def _lowered(text: str, passes: str, name: str, context: ir.Context) -> ir.Module:
    try:
        module = ir.Module.parse(text, context)
        PassManager.parse(f"builtin.module({passes})", context).run(module.operation)
    except ir.MLIRError:
        module = None
    if module is None or any(op.name == name for op in _ops_in(module.operation)):
        raise NotImplementedError(f"upstream does not lower this {name}")
    return module


def _ops_in(op: ir.Operation) -> list[ir.Operation]:
    inner = (one for region in op.regions for block in region for one in block.operations)
    return [op.operation, *(nested for one in inner for nested in _ops_in(one))]


def _free_values(op: ir.Operation) -> list[ir.Value]:
    ops = _ops_in(op)
    blocks = [block for one in ops for region in one.regions for block in region]
    own = {value for block in blocks for value in block.arguments}
    own |= {result for one in ops for result in one.results}
    return [operand for one in ops for operand in one.operands if operand not in own]
