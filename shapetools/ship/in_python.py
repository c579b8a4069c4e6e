"""The reference for the differential test: the plugin's pass, with the rules in Python."""

from collections.abc import Sequence

from mlir import ir

from shapetools.conversion.driver import apply_partial_conversion
from shapetools.conversion.target import ConversionTarget
from shapetools.conversion.types import TypeConverter
from shapetools.ir.edits import ops_in
from shapetools.passes.apply_patterns import apply_patterns
from shapetools.passes.registry import register_pass
from shapetools.rewrite.rules import PatternSet, Rule

PASS = "shipped-patterns-in-python"


def register(rules: Sequence[Rule], converter: TypeConverter | None) -> None:
    patterns = PatternSet(rules)

    def run(op: ir.Operation, *, fold: bool = True, rules: bool = True) -> None:
        """Apply the rules that are being shipped, or with rules=false only the driver."""
        if not rules:
            apply_patterns(op, fold=fold)
            return
        if patterns.conversions:
            _convert(op, patterns.conversions, converter)
        if patterns.rewrites:
            apply_patterns(op, patterns.rewrites, fold=fold)

    register_pass(PASS, run)


def _convert(root: ir.Operation, patterns: PatternSet, converter: TypeConverter | None) -> None:
    original, target = {op.operation for op in ops_in(root)}, ConversionTarget()

    def is_done(op: ir.OpView) -> bool | None:
        is_legal = converter is not None and converter.is_legal([op.operands, op.results])
        return True if is_legal or op.operation not in original else None

    target.mark_unknown_op_dynamically_legal(is_done)
    materializes = bool(converter and (converter._sources or converter._targets))
    apply_partial_conversion(
        root,
        target,
        patterns,
        converter or TypeConverter(),
        folding_mode="never",
        build_materializations=materializes,
    )
