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
    for home in top_level(module, "gpu.module"):
        set_data_layout(home, DEVICE)
        for function in ops_in(home, {"llvm.func"}):
            if not function.regions[0].blocks:
                _link_libdevice(home, function)
                break
    run_pipeline(module, "gpu-module-to-binary{format=isa}")
    for binary in top_level(module, "gpu.binary"):
        add_string(module, PTX, gpu.ObjectAttr(binary.objects[0]).object.rstrip(b"\0"))
        binary.erase()


def ptx_in(module: ir.Operation) -> bytes | None:
    table = ir.SymbolTable(module)
    return table[PTX].attributes["value"].value_bytes[:-1] if PTX in table else None


def _link_libdevice(home: ir.OpView, needed: ir.OpView) -> None:
    """Not by an option of nvvm-attach-target, so that no pipeline holds a path of one machine."""
    path = find_libdevice()
    if path is None:
        raise refusal(
            needed,
            f"a kernel needs '{symbol_of(needed)}' from libdevice, which was not found;"
            " install nvidia-cuda-nvcc-cu12, or set CUDA_HOME",
        )
    options = str(home.targets[0]).removeprefix("#nvvm.target").strip("<>")
    options = ", ".join(filter(None, [options, f"link = [{ir.StringAttr.get(path)}]"]))
    home.attributes["targets"] = ir.Attribute.parse(f"[#nvvm.target<{options}>]")
