"""A small 1:N conversion for tests to vary: complex numbers become pairs of floats."""

import pytest
from mlir import ir
from mlir.dialects import arith, complex

from shapetools import (
    ConversionError,
    ConversionTarget,
    TypeConverter,
    apply_partial_conversion,
    conversion_pattern,
    parse,
)

SUM = """func.func @sum(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %sum = complex.add %a, %b : complex<f32>
  return %sum : complex<f32>
}
"""

both_ways = pytest.mark.parametrize("rollback", [True, False], ids=["rollback", "no rollback"])


def pair_types(materializations=False):
    types = TypeConverter()
    types.add_conversion(lambda t: [t.element_type] * 2 if isinstance(t, ir.ComplexType) else None)
    if materializations:
        types.add_source_materialization(lambda type, values: complex.create_(type, *values))
        types.add_target_materialization(lambda _, z: [complex.re(z[0]), complex.im(z[0])])
    return types


def target_without(*illegal):
    target = ConversionTarget()
    target.add_legal_dialect("arith")
    if illegal:
        target.add_illegal_op(*illegal)
    return target


@conversion_pattern(complex.AddOp, one_to_n=True)
def add(op, adaptor, type_converter, rewriter):
    return [[arith.addf(a, b) for a, b in zip(adaptor.lhs, adaptor.rhs, strict=True)]]


def convert(module, patterns=add, types=None, target=None, **options):
    module = parse(module) if isinstance(module, str) else module
    target, types = target or target_without(complex.AddOp), types or pair_types()
    apply_partial_conversion(module, target, patterns, types, **{"structural": True, **options})
    return module


def failure_of(text, *arguments, **options):
    """The message of a conversion that fails, and leaves the IR as it was and usable."""
    module = parse(text)
    before = module.operation.get_asm(enable_debug_info=True)
    with pytest.raises(ConversionError) as failure:
        convert(module, *arguments, **options)
    assert module.operation.get_asm(enable_debug_info=True) == before
    assert module.operation.verify()
    assert "as it was" in str(failure.value)
    return str(failure.value)
