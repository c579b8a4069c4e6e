"""Rewrites the math in kernels that upstream's calls of libdevice would get wrong."""

from mlir import ir
from mlir.dialects import arith, llvm, math

from shapetools.ir.edits import before, ops_in, refusal, replace
from shapetools.runtime.gpu.kernels import kernels_in

_ROOTS = {"math.sqrt", "math.rsqrt"}


def prepare_libdevice_calls(module: ir.Operation) -> None:
    for op in (op for kernel in kernels_in(module) for op in ops_in(kernel) if _fault_of(op)):
        with before(op):
            if isinstance(op, math.FPowIOp):
                op.operands[1] = arith.extsi(
                    _like(op.rhs.type, ir.IntegerType.get_signless(32)), op.rhs
                )
                continue
            # By its name, as upstream's lowering refuses `llvm.intr.sqrt`.
            root = llvm.call_intrinsic(op.result.type, "llvm.sqrt", [op.operand], [], [])
            replace(
                op, [root if isinstance(op, math.SqrtOp) else arith.divf(_one(root.type), root)]
            )


def check_libdevice_calls(kernel: ir.OpView) -> None:
    """The emulator computes with the CPU's math, which would hide these."""
    for op in ops_in(kernel):
        if fault := _fault_of(op):
            raise refusal(op, f"on a GPU, '{op.operation.name}' {fault}")


def _fault_of(op: ir.OpView) -> str | None:
    if op.operation.name in _ROOTS:
        return "would be approximate"
    if (
        isinstance(op, math.FPowIOp)
        and getattr(op.rhs.type, "element_type", op.rhs.type).width < 32
    ):
        return f"would pass a {op.rhs.type} where libdevice takes an i32"
    return None


def _like(type: ir.Type, element: ir.Type) -> ir.Type:
    return ir.VectorType.get(type.shape, element) if isinstance(type, ir.VectorType) else element


def _one(type: ir.Type) -> ir.Value:
    one: ir.Attribute = ir.FloatAttr.get(getattr(type, "element_type", type), 1.0)
    if isinstance(type, ir.VectorType):
        one = ir.DenseElementsAttr.get_splat(type, one)
    return arith.constant(type, one)
