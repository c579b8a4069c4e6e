"""Makes PTX of the kernels, and keeps it in the host's code as a string."""

from mlir import ir
from mlir.dialects import gpu

from shapetools.ir.edits import ops_in, refusal, symbol_of, top_level
from shapetools.passes.pipelines import run_pipeline
from shapetools.runtime.builders import add_string
from shapetools.runtime.passes.layout import DEVICE, set_data_layout
from shapetools.toolchain import find_libdevice

PTX = "shapetools_ptx"


def compile_kernels(module: ir.Operation) -> None:
    for gpu_module in top_level(module, "gpu.module"):
        set_data_layout(gpu_module, DEVICE)
        for function in ops_in(gpu_module, {"llvm.func"}):
            if not function.regions[0].blocks and symbol_of(function).startswith("__nv_"):
                _link_libdevice(gpu_module, function)
                break
    run_pipeline(module, "gpu-module-to-binary{format=isa}")
    for binary in top_level(module, "gpu.binary"):
        add_string(module, PTX, gpu.ObjectAttr(binary.objects[0]).object.rstrip(b"\0"))
        binary.erase()


def ptx_in(module: ir.Operation) -> bytes | None:
    table = ir.SymbolTable(module)
    return table[PTX].attributes["value"].value_bytes[:-1] if PTX in table else None


def _link_libdevice(gpu_module: ir.OpView, needed: ir.OpView) -> None:
    """Edits the target attribute. An option of nvvm-attach-target would put a path in pipelines."""
    path = find_libdevice()
    if path is None:
        raise refusal(
            needed,
            f"a kernel needs '{symbol_of(needed)}' from libdevice, which was not found;"
            " install nvidia-cuda-nvcc-cu12, or set CUDA_HOME",
        )
    options = str(gpu_module.targets[0]).removeprefix("#nvvm.target").strip("<>")
    options = ", ".join(filter(None, [options, f"link = [{ir.StringAttr.get(path)}]"]))
    gpu_module.attributes["targets"] = ir.Attribute.parse(f"[#nvvm.target<{options}>]")
