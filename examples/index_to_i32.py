"""A 1:1 conversion: index arithmetic in 32 bits, with casts where an op needs an index."""

from mlir import ir
from mlir.dialects import arith, scf

from shapetools import (
    ConversionTarget,
    Trait,
    TypeConverter,
    apply_partial_conversion,
    constant_int,
    conversion_pattern,
    register_pass,
)

types = TypeConverter()


@types.add_conversion
def narrow(type):
    if isinstance(type, ir.IndexType):
        return ir.IntegerType.get_signless(32)


@types.add_source_materialization
def to_index(type, values):
    return arith.index_cast(type, values[0])


@types.add_target_materialization
def from_index(types, values):
    return arith.index_cast(types[0], values[0])


@conversion_pattern(arith.ConstantOp)
def constant(op, adaptor, type_converter, rewriter):
    number = constant_int(op.result)
    if number is None or not -(2**31) <= number < 2**31:
        return rewriter.decline(f"{number} does not fit in 32 bits")
    return arith.constant(type_converter.convert_type(op.result.type), number)


@conversion_pattern(arith.IndexCastOp, arith.IndexCastUIOp, benefit=2)
def cast(op, adaptor, type_converter, rewriter):
    value, type = adaptor.in_, type_converter.convert_type(op.result.type)
    if value.type == type:
        return value
    if type.width < value.type.width:
        return arith.trunci(type, value)
    if isinstance(op, arith.IndexCastOp):
        return arith.extsi(type, value)
    return arith.extui(type, value)


@conversion_pattern(Trait("Elementwise"))
def elementwise(op, adaptor, type_converter, rewriter):
    result_types = type_converter.convert_types(op.results.types)
    return rewriter.clone(op, operands=adaptor.operands, result_types=result_types)


target = ConversionTarget()
target.add_dynamically_legal_dialect(arith, types.is_legal)
# Upstream's rule looks only at a loop's results, and this one at its bounds too.
target.add_dynamically_legal_op(scf.ForOp, types.is_legal)


@register_pass("index-to-i32")
def index_to_i32(op, *, rollback: bool = True):
    """Compute indices in 32 bits."""
    patterns = constant | cast | elementwise
    apply_partial_conversion(op, target, patterns, types, structural=True, allow_rollback=rollback)
