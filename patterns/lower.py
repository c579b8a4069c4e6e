"""The pass `shape-lower`."""

from mlir import ir

from shapetools import (
    ConversionTarget,
    PatternSet,
    apply_full_conversion,
    apply_patterns,
    loaded_patterns,
    register_pass,
)
from shapetools.patterns.lowering import (
    broadcast,
    casts,
    comparisons,
    concat_split,
    constraints,
    extent_queries,
    functions,
    reduce,
    shape_of,
    sizes,
    structural,
    value_shapes,
)
from shapetools.patterns.lowering.cleanup import (
    dropping_unchanged_values,
    extract_through_casts,
    hide_rank_from_loop,
)
from shapetools.patterns.lowering.converter import shape_type_converter

LOWERINGS = PatternSet(
    broadcast.RULES,
    structural.RULES,
    casts.RULES,
    comparisons.RULES,
    concat_split.RULES,
    constraints.RULES,
    extent_queries.RULES,
    functions.RULES,
    reduce.RULES,
    shape_of.RULES,
    sizes.RULES,
    value_shapes.RULES,
)


@register_pass("shape-lower", dialects=["arith", "cf", "func", "memref", "scf", "tensor", "vector"])
def shape_lower(op: ir.Operation, *, drop_constraints: bool = False, cleanup: bool = True) -> None:
    """Lower every op and type of the shape dialect to arith, tensor, scf, cf and func.

    drop_constraints: Take every constraint to hold, and check none at run time
    cleanup: Fold afterwards, merge constants and remove dead ops
    """
    types = shape_type_converter(op)
    target = ConversionTarget()
    target.add_illegal_dialect("shape")
    target.add_dynamically_legal_op(
        "builtin.module", lambda module: functions.LIBRARY not in module.attributes
    )
    target.mark_unknown_op_dynamically_legal(types.is_legal_throughout)

    checks = constraints.DROPPING if drop_constraints else constraints.CHECKING
    patterns = loaded_patterns().conversions | LOWERINGS | checks
    statistics = apply_full_conversion(
        op, target, patterns, types, structural=True, folding_mode="after_patterns"
    )
    if cleanup:
        rules = PatternSet(extract_through_casts)
        # Looking up upstream's patterns takes longer than lowering a small module.
        if any(name.endswith("OpTypes") and count.applied for name, count in statistics.items()):
            rules |= dropping_unchanged_values()
        apply_patterns(op, rules, region_simplify="disabled")
    apply_patterns(op, hide_rank_from_loop, fold=False, walk=True)
