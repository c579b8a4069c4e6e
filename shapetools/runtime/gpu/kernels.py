"""Gathers the outlined kernels, and gives each a stub through which the host launches it."""

import itertools
import re
from typing import Any

from mlir import ir
from mlir.dialects import arith, func, gpu

from shapetools.ir.edits import before, body_of, ops_in, replace, symbol_of, top_level
from shapetools.runtime.extents import is_memref, value_of
from shapetools.runtime.gpu.device_code import (
    attributions_of,
    kernels_in,
    parameters_of,
    symbols_used_by,
    users_through_views,
)
from shapetools.runtime.gpu.limits import check_kernel

KERNELS = "shapetools_kernels"
STUB = "shapetools_stub_"
USES = "shapetools.uses"
"""An attribute of a stub: for each memref, "r" if the kernel only reads it, or else "w"."""
LAUNCH_FIELDS = 8
"""The first operands of a stub are the fields of `Launch`, in runtime/support/call.h."""

_READS = {
    *("memref.load", "memref.dim"),
    *(f"vector.{name}" for name in ("load", "maskedload", "expandload", "gather", "transfer_read")),
}
_OWN_NAME = re.compile(r"(?!shapetools_|vprintf$|WARP_SZ$)[A-Za-z]\w*", re.ASCII)


def merge_kernels(module: ir.Operation) -> None:
    """Moves all device code into one `gpu.module`, and drops the duplicates from repeated layers.

    The attributes of the old modules are lost, since the pipeline chooses the chip.
    """
    gpu_modules = top_level(module, "gpu.module")
    if not gpu_modules:
        return
    kernels, numbers = kernels_in(module), itertools.count()
    with before(gpu_modules[0]):
        merged = gpu.GPUModuleOp(KERNELS).regions[0].blocks.append()
    for gpu_module in gpu_modules:
        others = [op for op in body_of(gpu_module).operations if op not in kernels]
        for op in others:
            name = f"shapetools_device_{next(numbers)}"
            ir.SymbolTable.replace_all_symbol_uses(symbol_of(op), name, gpu_module)
            ir.SymbolTable.set_symbol_name(op, name)
        for op in others:
            merged.append(op.detach_from_parent())

    by_text: dict[str, str] = {}
    names = {}
    for kernel in kernels:
        old_module, name = symbol_of(kernel.operation.parent), symbol_of(kernel)
        _normalize(kernel)
        text = kernel.operation.get_asm(use_local_scope=True, assume_verified=True)
        if text not in by_text:
            is_usable = _OWN_NAME.fullmatch(name) and name not in by_text.values()
            by_text[text] = name if is_usable else f"shapetools_kernel_{len(by_text)}"
            ir.SymbolTable.set_symbol_name(kernel, by_text[text])
            merged.append(kernel.detach_from_parent())
        names[old_module, name] = by_text[text]
    for launch in ops_in(module, {"gpu.launch_func"}):
        name = names[tuple(launch.attributes["kernel"].value)]
        launch.attributes["kernel"] = ir.SymbolRefAttr.get([KERNELS, name])
    for gpu_module in gpu_modules:
        gpu_module.erase()


def _normalize(kernel: Any) -> None:
    ir.SymbolTable.set_symbol_name(kernel, "kernel")
    if kernel.known_grid_size is not None:
        del kernel.known_grid_size
    if kernel.known_block_size is not None and 0 in list(kernel.known_block_size):
        del kernel.known_block_size
    if (count := len(attributions_of(kernel)[0])) and kernel.workgroup_attrib_attrs is None:
        # This lets one instruction load four neighbouring floats.
        aligned = ir.Attribute.parse("{llvm.align = 16 : i64}")
        kernel.workgroup_attrib_attrs = ir.ArrayAttr.get([aligned] * count)


def threads_wait_in(kernel: ir.OpView) -> bool:
    return any(ops_in(one, {"gpu.barrier", "gpu.shuffle"}) for one in symbols_used_by(kernel))


def call_kernels(module: ir.Operation) -> None:
    """Replaces each launch with a call of a stub: (fields of the launch..., arguments...)."""
    index, waits = ir.IndexType.get(), {}
    for kernel in kernels_in(module):
        check_kernel(kernel)
        name, parameters = symbol_of(kernel), parameters_of(kernel)
        type = ir.FunctionType.get([index] * LAUNCH_FIELDS + [one.type for one in parameters], [])
        with ir.InsertionPoint(body_of(module)), kernel.location:
            stub = func.FuncOp(STUB + name, type, visibility="private")
        uses = map(_use_of, filter(is_memref, parameters))
        stub.attributes[USES] = ir.StringAttr.get("".join(uses))
        waits[name] = int(threads_wait_in(kernel))
    for launch in ops_in(module, {"gpu.launch_func"}):
        name, shared = launch.kernel.value[1], launch.dynamicSharedMemorySize
        with before(launch):
            fields = [
                *(launch.gridSizeX, launch.gridSizeY, launch.gridSizeZ),
                *(launch.blockSizeX, launch.blockSizeY, launch.blockSizeZ),
                value_of(0) if shared is None else arith.index_cast(index, shared),
                value_of(waits[name]),
            ]
            func.CallOp([], STUB + name, [*fields, *launch.kernelOperands])
        replace(launch)


def _use_of(buffer: ir.Value) -> str:
    return "r" if all(op.operation.name in _READS for op in users_through_views(buffer)) else "w"
