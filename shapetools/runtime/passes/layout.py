"""Tells LLVM how a machine lays out its types.

Without that, sizes and alignments are worked out for LLVM's default machine, on which an `i96` has
12 bytes and an `i64` is aligned to 4, and are then used on the real one.
"""

import platform

from mlir import ir

from shapetools.passes.pipelines import run_pipeline

HOST = f"{platform.machine()}-unknown-linux-gnu"
DEVICE = "nvptx64-nvidia-cuda"


def set_data_layout(module: ir.Operation | ir.OpView, triple: str) -> None:
    """Replaces any data layout that came with the IR."""
    probe = ir.Module.parse(
        f'module attributes {{llvm.target = #llvm.target<triple = "{triple}", chip = "">}} {{}}'
    )
    run_pipeline(probe, "llvm-target-to-data-layout")
    module.attributes["dlti.dl_spec"] = probe.operation.attributes["dlti.dl_spec"]
    if "llvm.data_layout" in module.attributes:
        del module.attributes["llvm.data_layout"]
