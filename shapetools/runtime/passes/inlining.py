"""Marks the functions that upstream's inliner would get wrong as `no_inline`."""

from mlir import ir

from shapetools.ir.edits import ops_in, symbol_of, top_level
from shapetools.runtime.passes.stack import scope_of

_RETURNS = {"func.return", "llvm.return"}


def limit_inlining(module: ir.Operation) -> None:
    functions = {
        symbol_of(op): op for name in ("func.func", "llvm.func") for op in top_level(module, name)
    }
    if len(functions) < 2:
        return
    calls = {name: ops_in(op, {"func.call"}) for name, op in functions.items()}
    allocating = {name for name, op in functions.items() if ops_in(op, {"memref.alloca"})}
    while callers := {
        name
        for name in calls.keys() - allocating
        if any(call.callee.value in allocating for call in calls[name])
    }:
        allocating |= callers
    # Inlined there, an allocation would be repeated and never released.
    kept = {
        call.callee.value
        for own in calls.values()
        for call in own
        if call.callee.value in allocating and _may_repeat_in_its_scope(call)
    }
    for name, function in functions.items():
        if name in kept or _may_not_return(function):
            function.attributes["no_inline"] = ir.UnitAttr.get()


def _may_repeat_in_its_scope(call: ir.OpView) -> bool:
    op, scope = call.operation, scope_of(call)
    while op != scope:
        if op.name == "scf.while" or op.block != op.block.region.blocks[0]:
            return True
        op = op.parent
    return False


def _may_not_return(function: ir.OpView) -> bool:
    """The inliner aborts on an exit such as `ub.unreachable`."""
    ends = (block.operations[-1].operation for block in function.regions[0])
    return any(end.name not in _RETURNS and not len(end.successors) for end in ends)
