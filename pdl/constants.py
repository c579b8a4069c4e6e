"""Constants, from any constant-like op."""

from mlir import ir

from shapetools import constant_attribute, constant_int, native_constraint


@native_constraint
def is_constant(value: ir.Value) -> bool:
    return constant_attribute(value) is not None


@native_constraint
def constant_value(value: ir.Value) -> ir.Attribute | None:
    return constant_attribute(value)


@native_constraint
def is_constant_int(value: ir.Value, number: ir.IntegerAttr | ir.BoolAttr) -> bool:
    """Of whatever type, or a splat of it."""
    return bool(constant_int(value) == number.value)
