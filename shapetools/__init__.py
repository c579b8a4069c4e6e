"""Write MLIR rewrites in Python, and run them in MLIR's own drivers."""

from shapetools.conversion.driver import (
    apply_analysis_conversion,
    apply_full_conversion,
    apply_partial_conversion,
)
from shapetools.conversion.listening import ConversionEvent
from shapetools.conversion.patterns import (
    Adaptor,
    Converted,
    conversion_pattern,
    upstream_conversions,
)
from shapetools.conversion.rewriter import ConversionRewriter
from shapetools.conversion.target import ConversionTarget
from shapetools.conversion.types import TypeConverter
from shapetools.errors import (
    ConversionError,
    ParseError,
    PassError,
    RewriteError,
    ShapetoolsError,
    UsageError,
)
from shapetools.lit_config import configure_lit
from shapetools.passes.loading import loaded_patterns
from shapetools.passes.pipelines import run_pipeline
from shapetools.passes.registry import register_pass
from shapetools.rewrite.debugging import debug_rewrites
from shapetools.rewrite.driver import apply_patterns
from shapetools.rewrite.pattern_set import PatternSet, upstream_folders, upstream_patterns
from shapetools.rewrite.pdl.loading import compile_pdll, load_pdl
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
from shapetools.rewrite.rules import Constants, Folded, fold, pattern
from shapetools.rewrite.shape_types import (
    ShapeType,
    SizeType,
    ValueShapeType,
    WitnessType,
    extent_tensor_type,
    is_extent_tensor,
)
from shapetools.rewrite.statistics import Statistics
from shapetools.source.diagnostics import emit_remark, emit_warning
from shapetools.source.reading import parse

__version__ = "0.1.0"

__all__ = [
    "Adaptor",
    "Constants",
    "ConversionError",
    "ConversionEvent",
    "ConversionRewriter",
    "ConversionTarget",
    "Converted",
    "Folded",
    "Interface",
    "ParseError",
    "PassError",
    "PatternSet",
    "Replacement",
    "RewriteError",
    "Rewriter",
    "ShapeType",
    "ShapetoolsError",
    "SizeType",
    "Statistics",
    "Trait",
    "TypeConverter",
    "UsageError",
    "ValueShapeType",
    "WitnessType",
    "apply_analysis_conversion",
    "apply_full_conversion",
    "apply_partial_conversion",
    "apply_patterns",
    "at_end",
    "compile_pdll",
    "configure_lit",
    "constant_attribute",
    "constant_float",
    "constant_int",
    "constant_ints",
    "conversion_pattern",
    "debug_rewrites",
    "destination_positions",
    "dominates",
    "emit_remark",
    "emit_warning",
    "enum_value",
    "extent_tensor_type",
    "fold",
    "has_trait",
    "implements",
    "is_extent_tensor",
    "is_pure",
    "load_pdl",
    "loaded_patterns",
    "lookup_symbol",
    "native_constraint",
    "native_rewrite",
    "parse",
    "pattern",
    "producer",
    "register_pass",
    "run_pipeline",
    "upstream_conversions",
    "upstream_folders",
    "upstream_patterns",
]
