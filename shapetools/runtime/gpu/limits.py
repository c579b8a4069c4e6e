"""The limits of a kernel. A loop beyond them stays on the host, and such a kernel is refused."""

from collections.abc import Iterable
from typing import Any

from mlir import ir

from shapetools.ir.edits import ops_in, refusal
from shapetools.rewrite.queries import lookup_symbol
from shapetools.runtime.gpu.device_code import (
    attributions_of,
    bytes_of,
    device_ops,
    is_workgroup,
    kernels_in,
    parameters_of,
    symbols_used_by,
    type_of_global,
)

MAX_PARAMETER_BYTES = 4096
"""CUDA's limit for every chip and driver, as are the next three."""
MAX_BLOCK_SIZE = 1024
_MAX_STATIC_WORKGROUP_BYTES = 48 * 1024
_MAX_PRIVATE_BYTES = 512 * 1024

KERNEL_OPS = {
    *("gpu.func", "gpu.return", "gpu.block_id", "gpu.thread_id", "gpu.grid_dim", "gpu.block_dim"),
    *("gpu.barrier", "gpu.shuffle", "gpu.dynamic_shared_memory", "gpu.printf"),
}
"""The gpu ops that are left when the stage `gpu` ends."""
_DIALECTS = {
    *("arith", "builtin", "cf", "complex", "func", "index"),
    *("llvm", "math", "memref", "scf", "ub", "vector"),
}
_HOST_ONLY = {
    *("llvm.call", "llvm.inline_asm", "llvm.mlir.addressof", "vector.print"),
    *("memref.copy", "memref.dealloc", "memref.dma_start", "memref.dma_wait", "memref.prefetch"),
}


def obstacle_in(op: ir.OpView) -> str | None:
    for value in (*op.operands, *op.results):
        if not _exists_on_device(value.type):
            return f"a GPU has no {value.type}"
    name = op.operation.name
    if name == "math.ipowi" or (name == "math.fpowi" and bytes_of(_element_of(op.rhs.type)) > 4):
        return f"libdevice has no '{name}' for an exponent of {op.rhs.type}"
    if name.startswith("math.") and getattr(op.results[0].type, "rank", 1) != 1:
        return f"'{name}' is not lowered for a {op.results[0].type}"
    return None


def parameter_bytes(types: Iterable[ir.Type]) -> int:
    return 8 * sum(map(_words_of, types))


def _words_of(type: ir.Type) -> int:
    if isinstance(type, ir.MemRefType):
        return int(3 + 2 * type.rank)  # Two pointers, an offset, the sizes and the strides.
    return 2 if isinstance(type, ir.ComplexType | ir.VectorType) else 1


def can_be_passed(type: ir.Type) -> bool:
    if isinstance(type, ir.MemRefType):
        return not isinstance(type.element_type, ir.MemRefType | ir.UnrankedMemRefType)
    if isinstance(type, ir.IntegerType):
        return bool(type.width <= 64)
    return isinstance(type, ir.IndexType | ir.FloatType | ir.ComplexType)


def static_workgroup_bytes(kernel: ir.OpView) -> int:
    """With each buffer aligned to 16 bytes."""
    symbols = [op for op in symbols_used_by(kernel) if op.operation.name == "memref.global"]
    types = [buffer.type for buffer in attributions_of(kernel)[0]]
    types += filter(is_workgroup, map(type_of_global, symbols))
    return sum(-(-bytes_of(type) // 16) * 16 for type in types)


def check_static(op: ir.OpView, type: ir.MemRefType) -> None:
    if (
        not type.has_static_shape
        or type.layout != ir.MemRefType.get(type.shape, type.element_type).layout
    ):
        hint = "; use 'gpu.dynamic_shared_memory'" if is_workgroup(type) else ""
        raise refusal(
            op,
            f"'{op.operation.name}': a kernel's own buffers need a static shape and no layout,"
            f" unlike {type}{hint}",
        )


def check_buffers(module: ir.Operation) -> None:
    """Refuses the buffers that device code cannot have."""
    for kernel in kernels_in(module):
        for buffers in attributions_of(kernel):
            for buffer in buffers:
                check_static(kernel, buffer.type)
    for op in device_ops(module, {"memref.alloc", "memref.alloca"}):
        if is_workgroup(op.result.type):
            check_static(op, op.result.type)
    for op in device_ops(module, {"memref.global"}):
        type, value = type_of_global(op), op.initial_value
        if not is_workgroup(type):
            if value is None:
                raise refusal(op, "a kernel cannot use a 'memref.global' that is defined elsewhere")
        elif value is not None and not isinstance(value, ir.UnitAttr):
            raise refusal(op, "a 'memref.global' in workgroup memory cannot have an initial value")
        elif not bytes_of(type):
            raise refusal(op, "this 'memref.global' is empty; use 'gpu.dynamic_shared_memory'")


def check_kernel(kernel: ir.OpView) -> None:
    ops = [op for symbol in symbols_used_by(kernel) for op in ops_in(symbol)]
    types = [parameter.type for parameter in parameters_of(kernel)]
    for op in ops:
        if obstacle := _why_not_in_a_kernel(op) or obstacle_in(op):
            raise refusal(op, obstacle)
    for type in types:
        is_short = isinstance(type, ir.VectorType) and type.rank == 1 and bytes_of(type) <= 16
        if not is_short and not can_be_passed(type):
            raise refusal(kernel, f"a launch cannot pass a {type} to its kernel")
    private = [
        *attributions_of(kernel)[1],
        *(op.result for op in ops if op.operation.name == "memref.alloca"),
    ]
    for what, size, limit in (
        ("parameters", parameter_bytes(types), MAX_PARAMETER_BYTES),
        ("static workgroup memory", static_workgroup_bytes(kernel), _MAX_STATIC_WORKGROUP_BYTES),
        ("private memory", sum(bytes_of(buffer.type) for buffer in private), _MAX_PRIVATE_BYTES),
    ):
        if size > limit:
            raise refusal(kernel, f"the kernel has {size} bytes of {what}, and CUDA takes {limit}")


def _why_not_in_a_kernel(op: ir.OpView) -> str | None:
    name = op.operation.name
    if name in _HOST_ONLY or (name not in KERNEL_OPS and name.split(".")[0] not in _DIALECTS):
        return f"a kernel cannot have a '{name}'"
    if name == "llvm.call_intrinsic" and op.intrin.value not in ("llvm.fma", "llvm.sqrt"):
        return f"a kernel cannot have a '{name}' of '{op.intrin.value}'"
    if name in ("func.call", "func.constant"):
        callee: Any = lookup_symbol(op, op.attributes["callee" if name == "func.call" else "value"])
        if not callee.regions[0].blocks:
            return f"a kernel cannot have a '{name}' of a function without a body"
    return None


def _element_of(type: ir.Type) -> ir.Type:
    while isinstance(type, ir.ShapedType | ir.ComplexType):
        type = type.element_type
    return type


def _exists_on_device(type: ir.Type) -> bool:
    element = _element_of(type)
    if isinstance(element, ir.IntegerType):
        return bool(element.width <= 128)  # Wider integers have another layout there.
    return str(element) not in ("f80", "f128")  # The bindings have no class for these.
