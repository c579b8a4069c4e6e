"""Releases each `memref.alloca` when its scope ends, so that a loop does not exhaust the stack."""

from mlir import ir

from shapetools.ir.edits import before, body_of, ops_in
from shapetools.rewrite.queries import has_trait

_LOOPS = ("scf.for", "scf.forall", "scf.parallel")


def scope_of(op: ir.OpView) -> ir.Operation:
    """The op at whose end a stack allocation in the place of `op` is released."""
    around = op.operation.parent
    while around.parent is not None and not has_trait(around, "AutomaticAllocationScope"):
        around = around.parent
    return around


def restore_stack(module: ir.Operation) -> None:
    """A loop's body is a scope, but upstream lowers it to plain branches."""
    for loop in dict.fromkeys(map(scope_of, ops_in(module, {"memref.alloca"}))):
        if loop.name in _LOOPS:
            ops = body_of(loop).operations
            with before(ops[0]):
                top = ir.Operation.create("llvm.intr.stacksave", [ir.Type.parse("!llvm.ptr")])
            with before(ops[-1]):
                ir.Operation.create("llvm.intr.stackrestore", operands=[top.result])
