"""Constants, and the values that are not quite constants: poison, undef and `freeze`."""

from collections.abc import Callable

from mlir import ir

from shapetools.bridge import native
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Op, semantics, strict
from shapetools.semantics.types import (
    IntegerType,
    Opaque,
    ShapedType,
    StructType,
    Type,
    element_of,
    type_of,
)
from shapetools.semantics.values import (
    FROZEN,
    POISON,
    NoSemantics,
    Struct,
    Tensor,
    Value,
    map_elements,
)


@semantics("llvm.mlir.constant")
def constant(op: Op) -> Value:
    assert op.source is not None
    attribute, element = op.source.attributes["value"], element_of(op.type)
    if isinstance(attribute, ir.StringAttr):
        return Tensor.of(map(element.wrap, attribute.value_bytes))
    if isinstance(op.type, StructType):
        fields, bits = op.type.fields, native.element_bits(op.source, "value") or ()
        if len(bits) != len(fields) or not all(hasattr(one, "from_bits") for one in fields):
            raise NoSemantics(f"a constant {op.type.name}")
        return Struct([one.from_bits(part) for one, part in zip(fields, bits, strict=True)])
    if isinstance(attribute, ir.IntegerAttr | ir.FloatAttr | ir.DenseElementsAttr):
        # The type of the attribute need not be that of the result, as in `(1 : index) : i32`.
        written = element_of(type_of(attribute.type))
        if isinstance(written, IntegerType) and isinstance(element, IntegerType):
            return map_elements(strict(element.wrap), op.constant("value", _like(op.type, written)))
        if getattr(written, "width", None) != getattr(element, "width", 0):
            raise NoSemantics(f"a constant {op.type.name} that is written as {written.name}")
    return op.constant("value", op.type)


def _like(type: Type, element: Type) -> Type:
    is_shaped = isinstance(type, ShapedType)
    return ShapedType(type.name, "vector", type.shape, element) if is_shaped else element


def _filled(type: Type, make: Callable[[Type, int], Value], offset: int = 0) -> Value:
    """`make` gives each scalar, from its type and its place in the enclosing value."""
    if isinstance(type, ShapedType):
        return Tensor.by_offset(type.shape, lambda at: _filled(type.element, make, at))
    if isinstance(type, StructType):
        return Struct([_filled(field, make, at) for at, field in enumerate(type.fields)])
    return make(type, offset)


@semantics("llvm.mlir.zero")
def zero(op: Op) -> Value:
    def make(type: Type, offset: int) -> Value:
        is_number = isinstance(type, IntegerType | FloatType)
        return type.from_bits(0) if is_number else Opaque(type.name, "zero")

    return _filled(op.type, make)


@semantics("llvm.mlir.poison")
def poison(op: Op) -> Value:
    return _filled(op.type, lambda type, offset: POISON)


@semantics("llvm.mlir.undef")
def undef(op: Op) -> Value:
    return _filled(op.type, lambda type, offset: op.machine.unspecified(type)(offset))


@semantics("llvm.freeze")
def freeze(op: Op, operand: Value) -> Value:
    def chosen(type: Type, offset: int) -> Value:
        return op.machine.unspecified(type)(offset) if op.machine.is_target else FROZEN

    def frozen(value: Value, type: Type) -> Value:
        if value is POISON:
            return _filled(type, chosen)
        if isinstance(value, Struct):
            return Struct(list(map(frozen, value.fields, type.fields)))
        if isinstance(value, Tensor):
            return map_elements(lambda one: frozen(one, type.element), value)
        return value

    return frozen(operand, op.type)
