"""Lowers TOSA with upstream's passes."""

from mlir import ir

from shapetools.passes.pipelines import run_pipeline
from shapetools.runtime.editing import ops_in

_PASSES = (
    "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor)"
)


def lower_tosa(module: ir.Operation) -> None:
    """Those passes fold every op that they meet, and the shape dialect's folders can abort."""
    dialects = {op.operation.name.partition(".")[0] for op in ops_in(module)}
    if "tosa" in dialects:
        run_pipeline(module, f"shape-lower,{_PASSES}" if "shape" in dialects else _PASSES)
