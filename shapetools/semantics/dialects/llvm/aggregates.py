"""Arrays and structs. Nested arrays, and the vectors in them, are the axes of one `Tensor`."""

from collections.abc import Sequence

from shapetools.semantics.dialects.vector.elements import part_at, with_part
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import StructType, Type
from shapetools.semantics.values import NoSemantics, Struct, Value


def _rank(type: Type) -> int:
    if not hasattr(type, "shape"):
        raise NoSemantics(type.name)
    return len(type.shape)


@semantics("llvm.extractvalue")
def extractvalue(op: Op, whole: Value) -> Value:
    type, position = op.operand_types[0], op["position"]
    while position:
        if isinstance(type, StructType):
            whole, type = whole.fields[position[0]], type.fields[position[0]]
            position = position[1:]
        elif len(position) <= (rank := _rank(type)):
            return part_at(whole, position, op.type)
        else:
            whole, type, position = whole[position[:rank]], type.element, position[rank:]
    return whole


@semantics("llvm.insertvalue")
def insertvalue(op: Op, container: Value, part: Value) -> Value:
    def replaced(whole: Value, type: Type, position: Sequence[int]) -> Value:
        if not position:
            return part
        if isinstance(type, StructType):
            fields, at = list(whole.fields), position[0]
            fields[at] = replaced(fields[at], type.fields[at], position[1:])
            return Struct(fields)
        if len(position) <= (rank := _rank(type)):
            return with_part(whole, position, part)
        index = tuple(position[:rank])
        return whole.updated({index: replaced(whole[index], type.element, position[rank:])})

    return replaced(container, op.type, op["position"])
