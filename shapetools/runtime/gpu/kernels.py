"""Gathers the outlined kernels, and gives each a stub through which the host launches it."""

from mlir import ir
from mlir.dialects import func, memref

from shapetools.ir.edits import before, body_of, ops_in, replace, symbol_of, top_level
from shapetools.runtime.gpu.limits import check_kernel

KERNELS = "shapetools_kernels"
USES = "shapetools.uses"
"""An attribute of a stub: for each memref, "r" if the kernel only reads it, or else "w"."""


def kernels_in(module: ir.Operation) -> list[ir.OpView]:
    return [
        kernel
        for gpu_module in top_level(module, "gpu.module")
        for kernel in ops_in(gpu_module, {"gpu.func"})
    ]


def merge_kernels(module: ir.Operation) -> None:
    """Moves all kernels into one `gpu.module`, and drops the duplicates from repeated layers."""
    gpu_modules = top_level(module, "gpu.module")
    by_text: dict[str, str] = {}
    names = {}
    for gpu_module in gpu_modules:
        (kernel,) = ops_in(gpu_module, {"gpu.func"})
        ir.SymbolTable.set_symbol_name(kernel, "kernel")
        if "known_grid_size" in kernel.attributes:
            del kernel.attributes["known_grid_size"]
        text = kernel.operation.get_asm(use_local_scope=True, assume_verified=True)
        if text not in by_text:
            by_text[text] = f"shapetools_kernel_{len(by_text)}"
            ir.SymbolTable.set_symbol_name(kernel, by_text[text])
            if gpu_module != gpu_modules[0]:
                body_of(gpu_modules[0]).append(kernel.detach_from_parent())
        names[symbol_of(gpu_module)] = by_text[text]
    for launch in ops_in(module, {"gpu.launch_func"}):
        name = names[launch.attributes["kernel"].value[0]]
        launch.attributes["kernel"] = ir.SymbolRefAttr.get([KERNELS, name])
    for gpu_module in gpu_modules[1:]:
        gpu_module.erase()
    if gpu_modules:
        ir.SymbolTable.set_symbol_name(gpu_modules[0], KERNELS)


def call_kernels(module: ir.Operation) -> None:
    """Replaces each launch with a call of a stub: (blocks, threads, kernel arguments...)."""
    index = ir.IndexType.get()
    for kernel in kernels_in(module):
        check_kernel(kernel)
        arguments = body_of(kernel).arguments
        type = ir.FunctionType.get([index, index, *arguments.types], [])
        with ir.InsertionPoint(body_of(module)), kernel.location:
            stub = func.FuncOp(symbol_of(kernel), type, visibility="private")
        buffers = [value for value in arguments if isinstance(value.type, ir.MemRefType)]
        stub.attributes[USES] = ir.StringAttr.get("".join(map(_use_of, buffers)))
    for launch in ops_in(module, {"gpu.launch_func"}):
        operands = [launch.gridSizeX, launch.blockSizeX, *launch.kernelOperands]
        with before(launch):
            func.CallOp([], launch.attributes["kernel"].value[1], operands)
        replace(launch)


def _use_of(buffer: ir.Value) -> str:
    for user in (use.owner for use in buffer.uses):
        views = [value for value in user.results if isinstance(value.type, ir.MemRefType)]
        reads = isinstance(user, memref.LoadOp | memref.DimOp)
        is_view = views and not user.regions and "w" not in map(_use_of, views)
        if not reads and not is_view:
            return "w"
    return "r"
