"""Turns each kernel into a function that runtime/support/emulator.c calls once for each thread."""

from mlir import ir
from mlir.dialects import func, memref

from shapetools.ir.edits import before, body_of, ops_in, refusal, replace, symbol_of, top_level
from shapetools.runtime.builders import support_function
from shapetools.runtime.extents import is_memref, value_of
from shapetools.runtime.gpu.kernels import kernels_in
from shapetools.runtime.gpu.libdevice import check_libdevice_calls

EMULATED_IDS = ["gpu.block_id", "gpu.thread_id", "gpu.grid_dim", "gpu.block_dim"]


def thread_function(kernel: str) -> str:
    return f"{kernel}_thread"


def emulate_kernels(module: ir.Operation) -> None:
    emulated_id = support_function(module, "shapetools_emulated_id", "(index) -> index")
    check_buffer = support_function(module, "shapetools_emulated_buffer", "(index)")
    for kernel in kernels_in(module):
        check_libdevice_calls(kernel)
        type = ir.FunctionType.get(list(body_of(kernel).arguments.types), [])
        with ir.InsertionPoint(body_of(module)), kernel.location:
            function = func.FuncOp(thread_function(symbol_of(kernel)), type)
        for block in list(kernel.regions[0].blocks):
            block.append_to(function.body)
        with before(body_of(function).operations[0]):
            for buffer in filter(is_memref, function.arguments):
                check_buffer(memref.extract_aligned_pointer_as_index(buffer))
        for op in ops_in(function):
            name = op.operation.name
            with before(op):
                if name == "gpu.return":
                    func.ReturnOp([])
                    replace(op)
                elif name in EMULATED_IDS and str(op.dimension) == "#gpu<dim x>":
                    replace(op, emulated_id(value_of(EMULATED_IDS.index(name))).results)
                elif name in EMULATED_IDS:
                    replace(op, [value_of(1 if name.endswith("_dim") else 0)])
                elif name.startswith("gpu."):
                    raise refusal(op, f"'{name}' cannot be emulated")
    for gpu_module in top_level(module, "gpu.module"):
        gpu_module.erase()
