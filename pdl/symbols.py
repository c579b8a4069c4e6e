"""Functions for a rule to call."""

from mlir import ir
from mlir.dialects import func

from shapetools import Rewriter, lookup_symbol, native_rewrite


@native_rewrite
def declare_function(
    rewriter: Rewriter,
    near: ir.OpView,
    name: ir.FlatSymbolRefAttr | ir.StringAttr,
    inputs: list[ir.Type],
    results: list[ir.Type],
) -> ir.Attribute:
    """A reference to the function. It is declared first, unless it is visible from `near`."""
    if lookup_symbol(near, name.value) is None:
        rewriter.add_symbol(func.FuncOp(name.value, (inputs, results), visibility="private"))
    return ir.FlatSymbolRefAttr.get(name.value)
