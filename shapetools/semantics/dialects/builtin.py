"""The builtin and ub dialects."""

from collections.abc import Sequence

from shapetools.semantics.memory import Memref
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.scalars import reinterpret
from shapetools.semantics.types import IntegerType, Opaque, ShapedType, Type
from shapetools.semantics.values import (
    POISON,
    Special,
    UndefinedBehaviour,
    Value,
    map_elements,
)


@semantics("ub.poison")
def poison(op: Op) -> Value:
    return POISON


@semantics("ub.unreachable")
def unreachable(op: Op) -> None:
    raise UndefinedBehaviour


def is_relabelling(source: Type, target: Type) -> bool:
    """Whether a value of one type plainly stands for one of the other: `index` for `i64`, say."""
    if isinstance(source, ShapedType) and isinstance(target, ShapedType):
        is_unit = {source.shape, target.shape} == {(), (1,)}
        has_same_shape = is_unit or source.shape == target.shape
        is_same_memory = (
            source.kind != "memref" or target.kind != "memref" or source.element is target.element
        )
        return has_same_shape and is_same_memory and is_relabelling(source.element, target.element)
    if isinstance(source, IntegerType) and isinstance(target, IntegerType):
        return source.width == target.width
    return bool(source.name == target.name)


def relabelled(value: Value, source: Type, target: Type) -> Value:
    if isinstance(value, Special) or source.name == target.name:
        return value
    if not isinstance(source, ShapedType):
        return reinterpret(value, source, target)
    if source.kind == target.kind == "memref":
        return value
    tensor = value.contents() if isinstance(value, Memref) else value
    tensor = map_elements(lambda one: relabelled(one, source.element, target.element), tensor)
    tensor = tensor.reshaped(target.shape) if target.is_static else tensor
    if target.kind != "memref":
        return tensor
    memref = target.allocate(tensor.shape, lambda address: POISON, "heap")
    memref.assign(tensor)
    return memref


class _Cast(Opaque):
    """A result of a cast that means nothing until another cast undoes it."""

    def __init__(self, operands: Sequence[Value], types: Sequence[Type]) -> None:
        super().__init__("builtin.unrealized_conversion_cast", object())
        self.operands, self.types = operands, types


@semantics("builtin.unrealized_conversion_cast")
def unrealized_conversion_cast(op: Op, *operands: Value) -> list[Value]:
    types = op.operand_types
    if (
        operands
        and isinstance(cast := operands[0], _Cast)
        and operands.count(cast) == len(operands)
    ):
        operands, types = tuple(cast.operands), cast.types
    if len(types) == len(op.result_types) and all(map(is_relabelling, types, op.result_types)):
        return list(map(relabelled, operands, types, op.result_types))
    return [_Cast(operands, types)] * len(op.result_types)
