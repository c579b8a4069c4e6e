"""The operators on `!tosa.shape`, whose values are tuples."""

import itertools
import operator

from shapetools.semantics.dialects.tosa.operators import axis_of, fitting, only_element
from shapetools.semantics.ops import Function, Op, semantics
from shapetools.semantics.scalars import ceil_divide
from shapetools.semantics.types import I64
from shapetools.semantics.values import Index, Tensor, defined_if


def _is_division(x: int, y: int) -> bool:
    return x >= 0 and y > 0


# The formula, and what it requires.
_ELEMENTWISE: dict[str, tuple[Function, Function | None]] = {
    "tosa.add_shape": (operator.add, None),
    "tosa.sub_shape": (operator.sub, None),
    "tosa.mul_shape": (operator.mul, None),
    "tosa.max_shape": (max, None),
    "tosa.min_shape": (min, None),
    "tosa.div_ceil_shape": (ceil_divide, _is_division),
    "tosa.div_floor_shape": (operator.floordiv, _is_division),
    "tosa.mod_shape": (operator.mod, _is_division),
    "tosa.exp2_shape": (lambda x: 1 << x, lambda x: 0 <= x < 63),
    "tosa.log2_ceil_shape": (lambda x: (x - 1).bit_length(), lambda x: x > 0),
    "tosa.log2_floor_shape": (lambda x: x.bit_length() - 1, lambda x: x > 0),
}


def _length(op: Op) -> int:
    return int(op.type.name.removeprefix("!tosa.shape<")[:-1])


def _as_result(op: Op, shape: Index) -> Index:
    defined_if(len(shape) == _length(op))
    return shape


@semantics(*_ELEMENTWISE)
def by_formula(op: Op, *shapes: Index) -> Index:
    formula, requirement = _ELEMENTWISE[op.name]
    defined_if(requirement is None or all(map(requirement, *shapes)))
    return tuple(fitting(one, I64) for one in map(formula, *shapes))


@semantics("tosa.const_shape")
def const_shape(op: Op) -> Index:
    """The attribute of an empty shape may have one element."""
    return tuple(op["values"].elements[: _length(op)])


@semantics("tosa.concat_shape")
def concat_shape(op: Op, *shapes: Index) -> Index:
    return _as_result(op, tuple(itertools.chain(*shapes)))


@semantics("tosa.slice_shape")
def slice_shape(op: Op, shape: Index, start: Tensor, size: Tensor) -> Index:
    first, count = only_element(start), only_element(size)
    defined_if(0 <= first < first + count <= len(shape))
    return _as_result(op, shape[first : first + count])


@semantics("tosa.dim")
def dim(op: Op, tensor: Tensor) -> Index:
    return _as_result(op, (tensor.shape[axis_of(op, tensor)],))
