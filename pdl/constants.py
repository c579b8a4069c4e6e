"""Constants, from any constant-like op."""

from mlir import ir

from shapetools import constant_attribute, constant_int, native_constraint


@native_constraint
def is_constant(value: ir.Value) -> bool:
    """Holds if a constant-like op defines `value`."""
    return constant_attribute(value) is not None


@native_constraint
def constant_value(value: ir.Value) -> ir.Attribute | None:
    """The attribute of the constant `value`. Fails if `value` is not a constant."""
    return constant_attribute(value)


@native_constraint
def is_constant_int(value: ir.Value, number: ir.IntegerAttr | ir.BoolAttr) -> bool:
    """Holds if `value` is the constant `number`, of any integer type, or a splat of it."""
    return bool(constant_int(value) == number.value)
