"""The shape dialect's ops, as `ShapeOps.td` describes them.

These functions return ERROR freely: `fit` makes that undefined when the result type cannot hold it.
"""

import math
import operator
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from shapetools.semantics import ops
from shapetools.semantics.dialects.cf import require
from shapetools.semantics.dialects.tensor import extents
from shapetools.semantics.ops import Function, Op
from shapetools.semantics.types import SHAPE, SIZE, IntegerType, ShapedType
from shapetools.semantics.values import (
    ERROR,
    POISON,
    NoSemantics,
    Special,
    Tensor,
    Undecided,
    defined_if,
)


def semantics(*names: str) -> Callable[[Function], Function]:
    """Registers a function whose operands may be errors, but no other `Special`."""

    def register(function: Function) -> Function:
        @ops.semantics(*(f"shape.{name}" for name in names))
        def apply(op: Op, *operands: Any) -> Any:
            defined_if(POISON not in operands)
            if any(isinstance(one, Special) and one is not ERROR for one in operands):
                raise Undecided
            return function(op, *operands)

        return function

    return register


def propagating(*names: str) -> Callable[[Function], Function]:
    """Registers a function that is given extent tensors as tuples, and never an error operand."""

    def register(function: Function) -> Function:
        @semantics(*names)
        def apply(op: Op, *operands: Any) -> Any:
            given = [extents(operand) for operand in operands]
            return [ERROR] * len(op.result_types) if ERROR in given else function(op, *given)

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


@semantics("const_shape")
def const_shape(op: Op) -> Any:
    shape = tuple(op["shape"].elements)
    return POISON if op.type.name == SHAPE and min(shape, default=0) < 0 else shape


@semantics("const_size")
def const_size(op: Op) -> Any:
    size = op["value"]
    return POISON if size < 0 else size


@semantics("const_witness")
def const_witness(op: Op) -> Any:
    return op["passing"]


@propagating("debug_print")
def debug_print(op: Op, value: Any) -> Any:
    if op.operand_types[0] is not op.type:  # The verifier allows that.
        raise NoSemantics("a shape.debug_print that changes the type")
    return value


@propagating("from_extent_tensor", "index_to_size", "size_to_index", "to_extent_tensor")
def convert(op: Op, value: Any) -> Any:
    return value


@propagating("add")
def add(op: Op, lhs: Any, rhs: Any) -> Any:
    return lhs + rhs


@propagating("mul")
def mul(op: Op, lhs: Any, rhs: Any) -> Any:
    return lhs * rhs


@semantics("div")
def div(op: Op, lhs: Any, rhs: Any) -> Any:
    if op.type.name == SIZE:
        defined_if(all(operand is ERROR or operand >= 0 for operand in (lhs, rhs)))
    if ERROR in (lhs, rhs):
        return ERROR
    defined_if(rhs != 0 and lhs // rhs < 1 << 63)
    return lhs // rhs


@propagating("max", "min")
def extremum(op: Op, lhs: Any, rhs: Any) -> Any:
    choose = max if op.name == "shape.max" else min
    if isinstance(lhs, tuple) != isinstance(rhs, tuple):
        return ERROR
    if not isinstance(lhs, tuple):
        return choose(lhs, rhs)
    return tuple(map(choose, lhs, rhs)) if len(lhs) == len(rhs) else ERROR


@propagating("meet")
def meet(op: Op, lhs: Any, rhs: Any) -> Any:
    defined_if(isinstance(lhs, tuple) or min(lhs, rhs) >= 0)
    return lhs if lhs == rhs else ERROR


@propagating("any")
def any_of(op: Op, *shapes: Any) -> Any:
    defined_if(len(set(shapes)) == 1)
    return shapes[0]


@propagating("broadcast")
def broadcast_op(op: Op, *shapes: Any) -> Any:
    defined_if(shapes)
    return broadcast(shapes)


@propagating("concat")
def concat(op: Op, lhs: Any, rhs: Any) -> Any:
    return lhs + rhs


@propagating("split_at")
def split_at(op: Op, shape: Any, position: Any) -> Any:
    if abs(position) > len(shape):
        return [ERROR, ERROR]
    return [shape[:position], shape[position:]]


@semantics("from_extents")
def from_extents(op: Op, *sizes: Any) -> Any:
    defined_if(all(size is ERROR or size >= 0 for size in sizes))
    return ERROR if ERROR in sizes else sizes


@propagating("rank")
def rank(op: Op, shape: Any) -> Any:
    return len(shape)


@propagating("num_elements")
def num_elements(op: Op, shape: Any) -> Any:
    return math.prod(shape)


@propagating("get_extent")
def get_extent(op: Op, shape: Any, position: Any) -> Any:
    # Unlike those of shape.dim, this op's docs promise no error for a position out of range.
    defined_if(0 <= position < len(shape))
    return shape[position]


@semantics("dim")
def dim(op: Op, tensor: Any, position: Any) -> Any:
    if position is ERROR or not 0 <= position < len(tensor.shape):
        return ERROR
    return tensor.shape[position]


@semantics("shape_of")
def shape_of(op: Op, tensor: Any) -> Any:
    return ERROR if tensor is ERROR else tensor.shape


class _NoExtents(Tensor):
    """An empty tensor of floats. A value-shape pair has no element type that would say so."""


@semantics("with_shape")
def with_shape(op: Op, tensor: Any, shape: Any) -> Any:
    claimed = extents(shape)
    if tensor is ERROR or tensor.shape != claimed:
        return ERROR
    type = op.operand_types[0]
    if (
        not tensor.count
        and isinstance(type, ShapedType)
        and not isinstance(type.element, IntegerType)
    ):
        return _NoExtents(tensor.shape, [])
    return tensor


@semantics("value_of")
def value_of(op: Op, pair: Any) -> Any:
    if pair is ERROR:
        return pair
    if not isinstance(pair, Tensor | Special) or op.type.kind != "tensor":
        raise NoSemantics("shape.value_of of a memref")
    return pair.reshaped(pair.shape)


@semantics("value_as_shape")
def value_as_shape(op: Op, tensor: Any) -> Any:
    if tensor is ERROR or len(tensor.shape) != 1 or isinstance(tensor, _NoExtents):
        return ERROR
    are_sizes = [isinstance(one, int | Special) and one >= 0 for one in tensor.elements]
    return tuple(tensor.elements) if all(are_sizes) else ERROR


@semantics("shape_eq")
def shape_eq(op: Op, *shapes: Any) -> Any:
    operands = [extents(shape) for shape in shapes]
    return all(map(operator.eq, operands, operands[1:]))


@semantics("is_broadcastable")
def is_broadcastable(op: Op, *shapes: Any) -> Any:
    return broadcast([extents(shape) for shape in shapes]) is not ERROR


@semantics("cstr_eq")
def cstr_eq(op: Op, *shapes: Any) -> Any:
    return require(op, shape_eq(op, *shapes))


@semantics("cstr_broadcastable")
def cstr_broadcastable(op: Op, *shapes: Any) -> Any:
    return require(op, is_broadcastable(op, *shapes))


@semantics("cstr_require")
def cstr_require(op: Op, condition: Any) -> Any:
    return require(op, condition)


@semantics("assuming_all")
def assuming_all(op: Op, *witnesses: Any) -> Any:
    return all(witnesses)


@semantics("assuming")
def assuming(op: Op, witness: Any) -> Any:
    require(op, witness)
    return op.regions[0]()


@ops.semantics("shape.reduce")
def reduce(op: Op, shape: Any, *initial: Any) -> Any:
    if shape is ERROR:
        return [ERROR] * len(initial)
    carried = list(initial)
    for axis, extent in enumerate(extents(shape)):
        carried = op.regions[0](axis, extent, *carried)
    return carried
