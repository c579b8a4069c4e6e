"""The shape dialect's ops without regions, as `ShapeOps.td` describes them.

These functions return ERROR freely: `fit` makes that undefined when the result type cannot hold it.
"""

import math
import operator
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from mlir import ir

from shapetools.semantics.values import (
    ERROR,
    POISON,
    SHAPE,
    SIZE,
    AssertionFailed,
    OpSemantics,
    Tensor,
    defined_if,
    extents,
)

SEMANTICS: dict[str, OpSemantics] = {}


def semantics(*names: str) -> Callable[[OpSemantics], OpSemantics]:
    """Registers a function that is given the operands as they are."""

    def register(function: OpSemantics) -> OpSemantics:
        SEMANTICS.update({f"shape.{name}": function for name in names})
        return function

    return register


def propagating(*names: str) -> Callable[[OpSemantics], OpSemantics]:
    """Registers a function that is given extent tensors as tuples, and never an error operand."""

    def register(function: OpSemantics) -> OpSemantics:
        @semantics(*names)
        def apply(op: ir.Operation, *operands: Any) -> Any:
            given = [extents(operand) for operand in operands]
            return [ERROR] * len(op.results) if ERROR in given else function(op, *given)

        return function

    return register


def broadcast(shapes: Any) -> Any:
    if ERROR in shapes:
        return ERROR
    result = []
    for column in zip_longest(*map(reversed, shapes), fillvalue=1):
        stretched = set(column) - {1}
        if len(stretched) > 1:
            return ERROR
        result.append(stretched.pop() if stretched else 1)
    return tuple(reversed(result))


def require(condition: Any) -> Any:
    if not condition:
        raise AssertionFailed
    return True


def assertion(op: ir.Operation, condition: Any) -> list[Any]:
    require(condition)
    return []


@semantics("const_shape")
def const_shape(op: ir.Operation) -> Any:
    attribute = ir.DenseIntElementsAttr(op.attributes["shape"])
    shape = tuple(attribute[axis] for axis in range(len(attribute)))
    return POISON if str(op.result.type) == SHAPE and min(shape, default=0) < 0 else shape


@semantics("const_size")
def const_size(op: ir.Operation) -> Any:
    size = op.attributes["value"].value
    return POISON if size < 0 else size


@semantics("const_witness")
def const_witness(op: ir.Operation) -> Any:
    return op.attributes["passing"].value


@propagating("debug_print")
def debug_print(op: ir.Operation, value: Any) -> Any:
    if op.operands[0].type != op.result.type:  # The verifier allows that.
        raise NotImplementedError("no meaning is defined for a debug_print that changes the type")
    return value


@propagating("from_extent_tensor", "index_to_size", "size_to_index", "to_extent_tensor")
def convert(op: ir.Operation, value: Any) -> Any:
    return value


@propagating("add")
def add(op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    return lhs + rhs


@propagating("mul")
def mul(op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    return lhs * rhs


@semantics("div")
def div(op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    if str(op.result.type) == SIZE:
        defined_if(all(operand is ERROR or operand >= 0 for operand in (lhs, rhs)))
    if ERROR in (lhs, rhs):
        return ERROR
    defined_if(rhs != 0 and lhs // rhs < 1 << 63)
    return lhs // rhs


@propagating("max", "min")
def extremum(op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    choose = max if op.name == "shape.max" else min
    if isinstance(lhs, tuple) != isinstance(rhs, tuple):
        return ERROR
    if not isinstance(lhs, tuple):
        return choose(lhs, rhs)
    return tuple(map(choose, lhs, rhs)) if len(lhs) == len(rhs) else ERROR


@propagating("meet")
def meet(op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    defined_if(isinstance(lhs, tuple) or min(lhs, rhs) >= 0)
    return lhs if lhs == rhs else ERROR


@propagating("any")
def any_of(op: ir.Operation, *shapes: Any) -> Any:
    defined_if(len(set(shapes)) == 1)
    return shapes[0]


@propagating("broadcast")
def broadcast_op(op: ir.Operation, *shapes: Any) -> Any:
    defined_if(shapes)
    return broadcast(shapes)


@propagating("concat")
def concat(op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    return lhs + rhs


@propagating("split_at")
def split_at(op: ir.Operation, shape: Any, position: Any) -> Any:
    if abs(position) > len(shape):
        return [ERROR, ERROR]
    return [shape[:position], shape[position:]]


@semantics("from_extents")
def from_extents(op: ir.Operation, *sizes: Any) -> Any:
    defined_if(all(size is ERROR or size >= 0 for size in sizes))
    return ERROR if ERROR in sizes else sizes


@propagating("rank")
def rank(op: ir.Operation, shape: Any) -> Any:
    return len(shape)


@propagating("num_elements")
def num_elements(op: ir.Operation, shape: Any) -> Any:
    return math.prod(shape)


@propagating("get_extent")
def get_extent(op: ir.Operation, shape: Any, position: Any) -> Any:
    # Unlike those of shape.dim, this op's docs promise no error for a position out of range.
    defined_if(0 <= position < len(shape))
    return shape[position]


@semantics("dim")
def dim(op: ir.Operation, tensor: Any, position: Any) -> Any:
    if position is ERROR or not 0 <= position < len(tensor.shape):
        return ERROR
    return tensor.shape[position]


@semantics("shape_of")
def shape_of(op: ir.Operation, tensor: Any) -> Any:
    return ERROR if tensor is ERROR else tensor.shape


@semantics("with_shape")
def with_shape(op: ir.Operation, tensor: Any, shape: Any) -> Any:
    claimed = extents(shape)
    if tensor is ERROR or tensor.shape != claimed:
        return ERROR
    element = getattr(op.operands[0].type, "element_type", None)
    if not tensor.count and not isinstance(element, ir.IntegerType | ir.IndexType | None):
        # An empty pair has no element type, so a float marks that it holds no extents.
        return Tensor(tensor.shape, (0.0,))
    return tensor


@semantics("value_of")
def value_of(op: ir.Operation, pair: Any) -> Any:
    return pair


@semantics("value_as_shape")
def value_as_shape(op: ir.Operation, tensor: Any) -> Any:
    if tensor is ERROR or len(tensor.shape) != 1 or any(type(x) is float for x in tensor.stored):
        return ERROR
    defined_if(POISON not in tensor.elements)
    are_sizes = all(isinstance(element, int) and element >= 0 for element in tensor.elements)
    return tensor.elements if are_sizes else ERROR


@semantics("shape_eq")
def shape_eq(op: ir.Operation, *shapes: Any) -> Any:
    operands = [extents(shape) for shape in shapes]
    return all(map(operator.eq, operands, operands[1:]))


@semantics("is_broadcastable")
def is_broadcastable(op: ir.Operation, *shapes: Any) -> Any:
    return broadcast([extents(shape) for shape in shapes]) is not ERROR


@semantics("cstr_eq")
def cstr_eq(op: ir.Operation, *shapes: Any) -> Any:
    return require(shape_eq(op, *shapes))


@semantics("cstr_broadcastable")
def cstr_broadcastable(op: ir.Operation, *shapes: Any) -> Any:
    return require(is_broadcastable(op, *shapes))


@semantics("cstr_require")
def cstr_require(op: ir.Operation, condition: Any) -> Any:
    return require(condition)


@semantics("assuming_all")
def assuming_all(op: ir.Operation, *witnesses: Any) -> Any:
    return all(witnesses)
