"""The pass `call-kernels`."""

from mlir import ir

from shapetools import apply_patterns, register_pass
from shapetools.pdl.precompiled import rules_in


@register_pass("call-kernels", on="builtin.module", dialects=["arith", "func", "tensor"])
def call_kernels(module: ir.Operation) -> None:
    """Send each call that names a `kernel` to it, with the dynamic sizes of its tensors."""
    apply_patterns(module, rules_in("kernel_calls"), fold=False, region_simplify="disabled")
