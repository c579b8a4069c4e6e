"""The operators that combine all the elements along an axis, or in a plane."""

import functools
import math

from shapetools.semantics.accuracy import tolerance, widened
from shapetools.semantics.dialects.tosa.arithmetic import (
    adder,
    dot_product,
    extremum,
    float_test,
    ignores_nan,
    shifter,
    zero_of,
)
from shapetools.semantics.dialects.tosa.operators import (
    axis_of,
    computes_on,
    element_types,
    extents_of,
    keeps_type,
    operator,
    replaced,
    supported_if,
    zero_point,
)
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Function, Op, strict
from shapetools.semantics.types import I1
from shapetools.semantics.values import (
    UNKNOWN,
    Index,
    Special,
    Tensor,
    Value,
    defined_if,
    indices_of,
    spend,
)


def _along_axis(op: Op, tensor: Tensor, function: Function) -> Tensor:
    """`function` takes the list of the elements on one line. The axis is left with extent 1."""
    axis = axis_of(op, tensor)
    extent, step = tensor.shape[axis], math.prod(tensor.shape[axis + 1 :])

    def element_at(offset: int) -> Value:
        spend(extent)
        first = offset // step * step * extent + offset % step
        return function([tensor.flat[first + at * step] for at in range(extent)])

    return Tensor.by_offset(replaced(tensor.shape, axis, 1), element_at)


def _reduced(op: Op, tensor: Tensor, combine: Function, *initial: Value) -> Tensor:
    keeps_type(op, 0)
    computes_on(op, op.type.element)
    return _along_axis(op, tensor, lambda line: functools.reduce(combine, line, *initial))


@operator("reduce_all", "reduce_any")
def reduce_logically(op: Op, tensor: Tensor) -> Tensor:
    type, name = op.type.element, "arith.andi" if op.name == "tosa.reduce_all" else "arith.ori"
    # On an axis of extent 1 nothing is combined, whatever the type is.
    supported_if(op, type.name == "i1" or tensor.shape[axis_of(op, tensor)] == 1)
    return _reduced(op, tensor, op.scalar(name, [I1, I1], I1))


@operator("reduce_max", "reduce_min")
def reduce_to_extremum(op: Op, tensor: Tensor) -> Tensor:
    return _reduced(op, tensor, extremum(op, op.name[-3:], op.type.element))


@operator("reduce_sum")
def reduce_sum(op: Op, tensor: Tensor) -> Tensor:
    return _reduced(op, tensor, adder(op, op.type.element), zero_of(op.type.element))


@operator("reduce_product")
def reduce_product(op: Op, tensor: Tensor) -> Tensor:
    """The specification has no product of integers. It wraps, as that of `tosa.mul` does."""
    type = op.type.element
    computes_on(op, type)
    name = "arith.mulf" if isinstance(type, FloatType) else "arith.muli"
    return _reduced(op, tensor, op.scalar(name, [type, type], type, is_unordered=True))


@operator("argmax")
def argmax(op: Op, tensor: Tensor) -> Tensor:
    source, type, axis = element_types(op)[0], op.type.element, axis_of(op, tensor)
    computes_on(op, source)
    computes_on(op, type)
    is_greater = float_test(op, "ogt", source) if isinstance(source, FloatType) else int.__gt__

    def position(*line: Value) -> Value:
        nans = [at for at, one in enumerate(line) if one != one]
        if nans and (not ignores_nan(op) or len(nans) == len(line)):
            return nans[0]
        best, *others = (at for at, one in enumerate(line) if one == one)
        for at in others:
            wins = is_greater(line[at], line[best])
            if isinstance(wins, Special):
                return UNKNOWN
            best = at if wins else best
        return best

    defined_if(tensor.shape[axis] - 1 <= type.greatest)
    found = _along_axis(op, tensor, lambda line: strict(position)(*line))
    return found.reshaped(tensor.shape[:axis] + tensor.shape[axis + 1 :])


@operator("matmul")
def matmul(op: Op, a: Tensor, b: Tensor, a_zp: Tensor, b_zp: Tensor) -> Tensor:
    (a_type, b_type, *_), type = element_types(op), op.type.element
    computes_on(op, type, *element_types(op))
    lhs = shifter(op, a_type, zero_point(a_zp, a_type), type)
    rhs = shifter(op, b_type, zero_point(b_zp, b_type), type)
    (batches, height, depth), dot = extents_of(a, 3), dot_product(op, type)
    defined_if(extents_of(b, 3)[:2] == (batches, depth))

    def element_at(index: Index) -> Value:
        n, h, w = index
        return dot((lhs(a[n, h, c]), rhs(b[n, c, w])) for c in range(depth))

    return Tensor.by_index((batches, height, b.shape[2]), element_at)


@operator("fft2d", "rfft2d")
def fourier_transform(op: Op, real: Tensor, imaginary: Tensor | None = None) -> list[Tensor]:
    type, (batches, height, width) = op.type.element, extents_of(real, 3)
    supported_if(op, isinstance(type, FloatType) and type.precision <= 53)
    defined_if(height.bit_count() == width.bit_count() == 1)
    defined_if(imaginary is None or imaginary.shape == real.shape)
    dot, sign = dot_product(op, type), 1 if op["inverse"] else -1

    def cosine(turns: float) -> Value:
        factor = type.round(0 if turns % 0.5 == 0.25 else math.cos(math.tau * (turns % 1)))
        return factor if op.machine.is_target else widened(factor, type, tolerance(type), 1)

    def element_at(phase: float, index: Index) -> Value:
        """The imaginary part is the real part of the result when turned back by a quarter."""
        n, v, u = index
        pairs = []
        for y, x in indices_of((height, width)):
            turns = sign * (y * v / height + x * u / width) + phase
            pairs.append((real[n, y, x], cosine(turns)))
            if imaginary is not None:
                pairs.append((imaginary[n, y, x], cosine(turns + 0.25)))
        return dot(pairs)

    shape = batches, height, width // 2 + 1 if imaginary is None else width
    return [Tensor.by_index(shape, functools.partial(element_at, phase)) for phase in (0, -0.25)]
