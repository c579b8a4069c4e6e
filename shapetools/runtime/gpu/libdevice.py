"""Rewrites the math in kernels that upstream's calls of libdevice would get wrong."""

from mlir import ir
from mlir.dialects import arith, llvm, math

from shapetools.ir.edits import before, ops_in, refusal, replace
from shapetools.rewrite.constants import constant
from shapetools.runtime.builders import with_element_type
from shapetools.runtime.gpu.device_code import device_ops

_ROOTS = {"math.sqrt", "math.rsqrt"}


def prepare_libdevice_calls(module: ir.Operation) -> None:
    for op in filter(_fault_of, device_ops(module)):
        with before(op):
            if isinstance(op, math.FPowIOp):
                i32 = with_element_type(op.rhs.type, ir.IntegerType.get_signless(32))
                op.operands[1] = arith.extsi(i32, op.rhs)
            else:
                replace(op, [_exact_root(op)])
    for op in device_ops(module, {"math.fma"}):
        if isinstance(op.result.type, ir.F32Type | ir.F64Type):  # This needs no libdevice.
            with before(op):
                replace(op, [llvm.call_intrinsic(op.result.type, "llvm.fma", op.operands, [], [])])


def _exact_root(op: ir.OpView) -> ir.Value:
    # The intrinsic is called by name, since upstream's lowering refuses `llvm.intr.sqrt`.
    root = llvm.call_intrinsic(op.result.type, "llvm.sqrt", [op.operand], [], [])
    return root if isinstance(op, math.SqrtOp) else arith.divf(constant(root.type, 1.0), root)


def check_libdevice_calls(gpu_module: ir.OpView) -> None:
    """Refuses what libdevice gets wrong, since the emulator uses the CPU's math instead."""
    for op in ops_in(gpu_module):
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
