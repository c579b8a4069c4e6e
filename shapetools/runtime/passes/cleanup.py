"""Tidies up between the lowerings."""

from mlir import ir
from mlir.dialects import cf

from shapetools.ir.edits import ops_in
from shapetools.passes.apply_patterns import apply_patterns
from shapetools.rewrite.queries import dominates
from shapetools.runtime.passes.static_extents import check_folded_extents


def canonicalize(module: ir.Operation) -> None:
    apply_patterns(module, (), canonicalize=True, max_iterations=10)
    check_folded_extents(module)


def merge_checks(module: ir.Operation) -> None:
    """Erases an assertion that is dominated by another assertion of the same value."""
    kept: dict[ir.Value, cf.AssertOp] = {}
    for op in ops_in(module, {"cf.assert"}):
        if op.arg in kept and dominates(kept[op.arg], op):
            op.erase()
        else:
            kept[op.arg] = op
