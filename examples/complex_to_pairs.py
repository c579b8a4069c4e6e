"""A 1:N conversion: each complex number becomes its two parts, across calls and loops."""

from mlir import ir
from mlir.dialects import arith, complex

from shapetools import (
    ConversionTarget,
    TypeConverter,
    apply_partial_conversion,
    conversion_pattern,
    register_pass,
)

types = TypeConverter()


@types.add_conversion
def split(type):
    if isinstance(type, ir.ComplexType):
        return [type.element_type, type.element_type]


@types.add_source_materialization
def join(type, values):
    return complex.create_(type, *values)


@types.add_target_materialization
def take_apart(types, values):
    return [complex.re(values[0]), complex.im(values[0])]


@conversion_pattern(complex.CreateOp)
def create(op, adaptor, type_converter, rewriter):
    return [[adaptor.real, adaptor.imaginary]]


@conversion_pattern(complex.ReOp, complex.ImOp, one_to_n=True)
def part(op, adaptor, type_converter, rewriter):
    real, imaginary = adaptor.complex
    return real if isinstance(op, complex.ReOp) else imaginary


@conversion_pattern(complex.AddOp, one_to_n=True)
def add(op, adaptor, type_converter, rewriter):
    return [[arith.addf(a, b) for a, b in zip(adaptor.lhs, adaptor.rhs, strict=True)]]


@conversion_pattern(complex.MulOp, one_to_n=True)
def multiply(op, adaptor, type_converter, rewriter):
    (a, b), (c, d) = adaptor.lhs, adaptor.rhs
    real = arith.subf(arith.mulf(a, c), arith.mulf(b, d))
    imaginary = arith.addf(arith.mulf(a, d), arith.mulf(b, c))
    return [[real, imaginary]]


PATTERNS = create | part | add | multiply

# Other complex ops are neither legal nor illegal. They stay, behind materializations.
target = ConversionTarget()
target.add_legal_dialect(arith)
target.add_illegal_op(complex.CreateOp, complex.ReOp, complex.ImOp, complex.AddOp, complex.MulOp)


@register_pass("complex-to-pairs")
def complex_to_pairs(op, *, rollback: bool = True):
    """Split complex numbers into pairs of floats."""
    apply_partial_conversion(op, target, PATTERNS, types, structural=True, allow_rollback=rollback)
