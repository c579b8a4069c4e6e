"""What holds for all of TOSA's operators on tensors."""

from collections.abc import Callable, Sequence

from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Function, Op, semantics
from shapetools.semantics.types import IntegerType, Type, element_of
from shapetools.semantics.values import (
    Index,
    NoSemantics,
    Tensor,
    Value,
    defined_if,
    map_elements,
)


def operator(*names: str) -> Callable[[Function], Function]:
    """Like `semantics`. No tensor may be without elements."""

    def register(function: Function) -> Function:
        def checked(op: Op, *operands: Value) -> Value:
            defined_if(all(one.count for one in operands if isinstance(one, Tensor)))
            result = function(op, *operands)
            defined_if(not isinstance(result, Tensor) or result.count)
            return result

        semantics(*(f"tosa.{name}" for name in names))(checked)
        return function

    return register


def element_types(op: Op) -> list[Type]:
    return list(map(element_of, op.operand_types))


def supported_if(op: Op, condition: object) -> None:
    if not condition:
        raise NoSemantics(f"{op.name} on these element types")


def computes_on(op: Op, *types: Type) -> None:
    """They must all be integers, or all be floats."""
    are_integers = all(isinstance(one, IntegerType) and one.width for one in types)
    supported_if(op, are_integers or all(isinstance(one, FloatType) for one in types))


def keeps_type(op: Op, *positions: int) -> None:
    """The verifier does not always ask that these operands have the result's element type."""
    supported_if(op, all(element_types(op)[at] is op.type.element for at in positions))


def fitting(number: int, type: IntegerType) -> int:
    defined_if(type.least <= number <= type.greatest)
    return number


def clipped(number: int, type: IntegerType) -> int:
    return min(max(number, type.least), type.greatest)


def only_element(tensor: Tensor) -> Value:
    defined_if(tensor.count == 1)
    return tensor.flat[0]


def zero_point(tensor: Tensor, type: Type) -> int:
    """Only an integer of 8 bits may have one that is not zero."""
    point = only_element(tensor)
    defined_if(not point or (isinstance(type, IntegerType) and type.width == 8))
    return int(point)


def extents_of(tensor: Tensor, rank: int) -> Index:
    """The verifier cannot know the rank of an unranked operand."""
    defined_if(len(tensor.shape) == rank)
    return tensor.shape


def axis_of(op: Op, tensor: Tensor) -> int:
    axis: int = op["axis"]
    defined_if(0 <= axis < len(tensor.shape))
    return axis


def replaced(index: Sequence[int], axis: int, position: int) -> Index:
    return (*index[:axis], position, *index[axis + 1 :])


def broadcast(function: Function, *tensors: Tensor) -> Tensor:
    """The ranks must be equal, and an extent of 1 is repeated."""
    shapes = [extents_of(one, len(tensors[0].shape)) for one in tensors]
    shape = tuple(map(max, zip(*shapes, strict=True)))

    def expanded(tensor: Tensor) -> Value:
        own = tensor.shape
        if own == shape:
            return tensor
        defined_if(all(old in (1, new) for old, new in zip(own, shape, strict=True)))
        if tensor.count == 1:
            return tensor.flat[0]
        return Tensor.by_index(shape, lambda index: tensor[list(map(int.__mod__, index, own))])

    result: Tensor = map_elements(function, *map(expanded, tensors))
    return result
