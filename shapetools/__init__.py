"""Write MLIR rewrites in Python, and run them in MLIR's own drivers."""

import importlib
from typing import TYPE_CHECKING

try:
    from shapetools import bridge  # noqa: F401  # First: it explains a missing or wrong MLIR.
except ImportError as _error:
    from shapetools.cli.without_bridge import exit_if_command

    exit_if_command(_error)
    raise

from shapetools.conversion.driver import (
    apply_analysis_conversion,
    apply_full_conversion,
    apply_partial_conversion,
)
from shapetools.conversion.events import ConversionEvent
from shapetools.conversion.patterns import (
    Adaptor,
    Converted,
    conversion_pattern,
    upstream_conversions,
)
from shapetools.conversion.rewriter import ConversionRewriter
from shapetools.conversion.target import ConversionTarget
from shapetools.conversion.types import TypeConverter
from shapetools.dialects.shape_rules import runtime_check, shape_rule
from shapetools.dialects.traits import (
    ConstantLikeTrait,
    ElementwiseTrait,
    IsCommutativeTrait,
    IsTerminatorTrait,
    NoMemoryEffect,
    Pure,
    SameOperandsAndResultTypeTrait,
)
from shapetools.errors import (
    ConstraintError,
    ConversionError,
    ParseError,
    PassError,
    RewriteError,
    ShapetoolsError,
    UsageError,
)
from shapetools.ir.diagnostics import emit_remark, emit_warning
from shapetools.ir.parser import parse
from shapetools.ir.preconditions import install_preconditions as _install_preconditions
from shapetools.lit_config import configure_lit
from shapetools.passes.apply_patterns import apply_patterns
from shapetools.passes.extensions import load_dialect, load_pass_plugin
from shapetools.passes.loader import loaded_patterns
from shapetools.passes.pipelines import run_pipeline
from shapetools.passes.registry import register_pass
from shapetools.rewrite.constants import constant
from shapetools.rewrite.decorators import Constants, Folded, fold, pattern
from shapetools.rewrite.monitor import debug_rewrites
from shapetools.rewrite.pdl.loader import compile_pdll, load_pdl
from shapetools.rewrite.pdl.natives import native_constraint, native_rewrite
from shapetools.rewrite.queries import (
    constant_attribute,
    constant_float,
    constant_int,
    constant_ints,
    destination_positions,
    dominates,
    enum_value,
    has_trait,
    implements,
    is_pure,
    lookup_symbol,
    producer,
)
from shapetools.rewrite.rewriter import Replacement, Rewriter, at_end
from shapetools.rewrite.roots import Interface, Trait
from shapetools.rewrite.rules import PatternSet, upstream_folders, upstream_patterns
from shapetools.rewrite.shape_types import (
    ShapeType,
    SizeType,
    ValueShapeType,
    WitnessType,
    extent_tensor_type,
    is_extent_tensor,
)
from shapetools.rewrite.statistics import Statistics
from shapetools.upstream.guards import Guard, guard, lift_guards, list_guards
from shapetools.upstream.prefilters import (
    HasBitWidth,
    HasConstantOperand,
    HasDynamicResult,
    HasEncoding,
    HasNestedOp,
    HasOpaqueConstant,
    HasOperandCount,
    HasOverflowFlags,
    HasPoisonOperand,
    HasProducer,
    HasRepeatedOperand,
    HasType,
    Prefilter,
)

if TYPE_CHECKING:
    from shapetools import helpers
    from shapetools.analysis.annotations import annotate_shapes
    from shapetools.analysis.rules.inference import ShapeInference
    from shapetools.analysis.shapes import Shapes, shapes_at
    from shapetools.analysis.terms import Extent
    from shapetools.check.api import assert_correct, check_rewrites
    from shapetools.check.findings import CheckResult, Finding
    from shapetools.dialects.dialect import Dialect
    from shapetools.dialects.fields import Operand, Result
    from shapetools.prove.api import assert_proved, prove_refinement, prove_rewrites
    from shapetools.prove.results import Proof, ProofResult
    from shapetools.runtime.emit import emit
    from shapetools.runtime.pipeline import Pipeline
    from shapetools.runtime.program import Program, compile
    from shapetools.runtime.stages import default_pipeline
    from shapetools.semantics.arrays import op_semantics
    from shapetools.semantics.values import UndefinedBehaviour
else:
    # These import NumPy and a dozen dialects, which `shapetools opt` should not wait for.
    _ON_FIRST_USE = {
        "CheckResult": "check.findings",
        "Finding": "check.findings",
        "assert_correct": "check.api",
        "check_rewrites": "check.api",
        "Proof": "prove.results",
        "ProofResult": "prove.results",
        "assert_proved": "prove.api",
        "prove_refinement": "prove.api",
        "prove_rewrites": "prove.api",
        "Dialect": "dialects.dialect",
        "Operand": "dialects.fields",
        "Result": "dialects.fields",
        "ShapeInference": "analysis.rules.inference",
        "Extent": "analysis.terms",
        "Pipeline": "runtime.pipeline",
        "Program": "runtime.program",
        "Shapes": "analysis.shapes",
        "annotate_shapes": "analysis.annotations",
        "compile": "runtime.program",
        "default_pipeline": "runtime.stages",
        "emit": "runtime.emit",
        "op_semantics": "semantics.arrays",
        "shapes_at": "analysis.shapes",
        "UndefinedBehaviour": "semantics.values",
    }

    def __getattr__(name: str) -> object:
        if name == "helpers":
            return importlib.import_module("shapetools.helpers")
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module 'shapetools' has no attribute '{name}'")
        return getattr(importlib.import_module(f"shapetools.{_ON_FIRST_USE[name]}"), name)


_install_preconditions()

__version__ = "0.1.0"

__all__ = [
    "Adaptor",
    "CheckResult",
    "ConstantLikeTrait",
    "Constants",
    "ConstraintError",
    "ConversionError",
    "ConversionEvent",
    "ConversionRewriter",
    "ConversionTarget",
    "Converted",
    "Dialect",
    "ElementwiseTrait",
    "Extent",
    "Finding",
    "Folded",
    "Guard",
    "HasBitWidth",
    "HasConstantOperand",
    "HasDynamicResult",
    "HasEncoding",
    "HasNestedOp",
    "HasOpaqueConstant",
    "HasOperandCount",
    "HasOverflowFlags",
    "HasPoisonOperand",
    "HasProducer",
    "HasRepeatedOperand",
    "HasType",
    "Interface",
    "IsCommutativeTrait",
    "IsTerminatorTrait",
    "NoMemoryEffect",
    "Operand",
    "ParseError",
    "PassError",
    "PatternSet",
    "Pipeline",
    "Prefilter",
    "Program",
    "Proof",
    "ProofResult",
    "Pure",
    "Replacement",
    "Result",
    "RewriteError",
    "Rewriter",
    "SameOperandsAndResultTypeTrait",
    "ShapeInference",
    "ShapeType",
    "Shapes",
    "ShapetoolsError",
    "SizeType",
    "Statistics",
    "Trait",
    "TypeConverter",
    "UndefinedBehaviour",
    "UsageError",
    "ValueShapeType",
    "WitnessType",
    "annotate_shapes",
    "apply_analysis_conversion",
    "apply_full_conversion",
    "apply_partial_conversion",
    "apply_patterns",
    "assert_correct",
    "assert_proved",
    "at_end",
    "check_rewrites",
    "compile",
    "compile_pdll",
    "configure_lit",
    "constant",
    "constant_attribute",
    "constant_float",
    "constant_int",
    "constant_ints",
    "conversion_pattern",
    "debug_rewrites",
    "default_pipeline",
    "destination_positions",
    "dominates",
    "emit",
    "emit_remark",
    "emit_warning",
    "enum_value",
    "extent_tensor_type",
    "fold",
    "guard",
    "has_trait",
    "helpers",
    "implements",
    "is_extent_tensor",
    "is_pure",
    "lift_guards",
    "list_guards",
    "load_dialect",
    "load_pass_plugin",
    "load_pdl",
    "loaded_patterns",
    "lookup_symbol",
    "native_constraint",
    "native_rewrite",
    "op_semantics",
    "parse",
    "pattern",
    "producer",
    "prove_refinement",
    "prove_rewrites",
    "register_pass",
    "run_pipeline",
    "runtime_check",
    "shape_rule",
    "shapes_at",
    "upstream_conversions",
    "upstream_folders",
    "upstream_patterns",
]
