"""The operators that move a window over an image: convolutions, pools and `resize`."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from shapetools.semantics.accuracy import tolerance, widened
from shapetools.semantics.dialects.tosa.arithmetic import (
    adder,
    converter,
    dot_product,
    extremum,
    shifter,
    zero_of,
)
from shapetools.semantics.dialects.tosa.operators import (
    clipped,
    computes_on,
    element_types,
    extents_of,
    keeps_type,
    operator,
    zero_point,
)
from shapetools.semantics.dialects.tosa.quantization import scaled
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Op, strict
from shapetools.semantics.values import (
    MAX_EAGER,
    POISON,
    Index,
    Tensor,
    Value,
    defined_if,
    indices_of,
    spend,
)

_MAX_RESIZED = 16383
_MAX_NUMERATOR = 2048


class _Window:
    """Where a kernel lies on the spatial axes of an image, for each position of the result."""

    def __init__(self, op: Op, image: Index, kernel: Sequence[int]) -> None:
        self._image, self._strides = image, op["stride"]
        self._dilations = op["dilation"] if "conv" in op.name else [1] * len(image)
        self._lows, highs = op["pad"][::2], op["pad"][1::2]
        defined_if(min(op["pad"]) >= 0 and min(*kernel, *self._strides, *self._dilations) >= 1)
        self.shape: list[int] = []
        for extent, size, low, high, stride, dilation in zip(
            image, kernel, self._lows, highs, self._strides, self._dilations, strict=True
        ):
            steps, rest = divmod(extent - 1 + low + high - (size - 1) * dilation, stride)
            defined_if(steps >= 0 and not rest)
            self.shape.append(steps + 1)

    def source(self, position: Sequence[int], tap: Index) -> Sequence[int] | None:
        """None in the padding."""
        axes = zip(position, tap, self._strides, self._dilations, self._lows, strict=True)
        found = [at * stride + k * dilation - low for at, k, stride, dilation, low in axes]
        return found if all(0 <= at < n for at, n in zip(found, self._image, strict=True)) else None


Terms = Callable[[Index], list[tuple[Sequence[int] | None, Sequence[int]]]]
"""For an element of the result, the indices of the factors in the image and in the weights."""


def _convolved(op: Op, operands: Sequence[Tensor], shape: Index, terms: Terms) -> Tensor:
    """An implementation may skip the padding or multiply it. To multiply it covers both: if a
    weight is not finite, the sum is unknown."""
    image, weights, bias, image_zp, weight_zp = operands
    (image_type, weight_type, bias_type, *_), type = element_types(op), op.type.element
    accumulator = op["acc_type"]
    computes_on(op, type, accumulator, *element_types(op))
    defined_if(bias.shape in ((1,), shape[-1:]))
    lhs = shifter(op, image_type, zero_point(image_zp, image_type), accumulator)
    rhs = shifter(op, weight_type, zero_point(weight_zp, weight_type), accumulator)
    dot, add, zero = dot_product(op, accumulator), adder(op, type), zero_of(accumulator)
    narrow, widen = converter(op, accumulator, type), converter(op, bias_type, type)

    def element_at(index: Index) -> Value:
        total = dot(
            (zero if x is None else lhs(image[x]), rhs(weights[w])) for x, w in terms(index)
        )
        return add(narrow(total), widen(bias.flat[index[-1] % bias.count]))

    return Tensor.by_index(shape, element_at)


def _dense(weights: Tensor, source: Callable[[Index, Index], Sequence[int] | None]) -> Terms:
    """Each channel of the result takes all the channels of the image."""

    def terms(index: Index) -> list[tuple[Sequence[int] | None, Sequence[int]]]:
        spend(weights.count // weights.shape[0] // 4)
        places = ((tap, source(index[1:-1], tap)) for tap in indices_of(weights.shape[1:-1]))
        return [
            (None if place is None else (index[0], *place, c), (index[-1], *tap, c))
            for tap, place in places
            for c in range(weights.shape[-1])
        ]

    return terms


@operator("conv2d", "conv3d")
def conv(op: Op, image: Tensor, weights: Tensor, *others: Tensor) -> Tensor:
    rank = len(op["stride"]) + 2
    defined_if(extents_of(image, rank)[-1] == extents_of(weights, rank)[-1])
    window = _Window(op, image.shape[1:-1], weights.shape[1:-1])
    shape = image.shape[0], *window.shape, weights.shape[0]
    return _convolved(op, (image, weights, *others), shape, _dense(weights, window.source))


@operator("depthwise_conv2d")
def depthwise_conv2d(op: Op, image: Tensor, weights: Tensor, *others: Tensor) -> Tensor:
    *kernel, channels, multiplier = extents_of(weights, 4)
    defined_if(extents_of(image, 4)[-1] == channels)
    window = _Window(op, image.shape[1:3], kernel)

    def terms(index: Index) -> list[tuple[Sequence[int] | None, Sequence[int]]]:
        c, m = divmod(index[3], multiplier)
        places = ((tap, window.source(index[1:3], tap)) for tap in indices_of(kernel))
        return [(place and (index[0], *place, c), (*tap, c, m)) for tap, place in places]

    shape = image.shape[0], *window.shape, channels * multiplier
    return _convolved(op, (image, weights, *others), shape, terms)


def _has_poison(tensor: Tensor) -> bool:
    offsets = range(tensor.count) if tensor.count <= MAX_EAGER else tensor.hints
    return any(tensor.flat[offset] is POISON for offset in offsets)


@operator("transpose_conv2d")
def transpose_conv2d(op: Op, image: Tensor, weights: Tensor, *others: Tensor) -> Tensor:
    defined_if(extents_of(image, 4)[-1] == extents_of(weights, 4)[-1])
    lows, highs, strides = op["out_pad"][::2], op["out_pad"][1::2], op["stride"]
    extents, sizes = image.shape[1:3], []
    for extent, size, low, high, stride in zip(
        extents, weights.shape[1:3], lows, highs, strides, strict=True
    ):
        defined_if(min(low, high) > -size and stride >= 1)
        sizes.append((extent - 1) * stride + low + high + size)

    def source(position: Index, tap: Index) -> Sequence[int] | None:
        place = []
        for at, k, low, stride, extent in zip(position, tap, lows, strides, extents, strict=True):
            whole, rest = divmod(at - low - k, stride)
            if rest or not 0 <= whole < extent:
                return None
            place.append(whole)
        return place

    shape = image.shape[0], *sizes, weights.shape[0]
    result = _convolved(op, (image, weights, *others), shape, _dense(weights, source))
    if not op.machine.is_target and _has_poison(image):
        # TOSA has no poison. As a plain convolution, this multiplies the image by added zeros too.
        return Tensor.splat(shape, POISON)
    return result


def _pooled(op: Op, image: Tensor, combine: Callable[[list[Value]], Value]) -> Tensor:
    """`combine` takes the elements in a window, without the padding."""
    kernel, (batches, *_, channels) = op["kernel"], extents_of(image, 4)
    defined_if(all(pad < kernel[at // 2] for at, pad in enumerate(op["pad"])))
    window = _Window(op, image.shape[1:3], kernel)

    def element_at(index: Index) -> Value:
        places = (window.source(index[1:3], tap) for tap in indices_of(kernel))
        return combine([image[(index[0], *place, index[3])] for place in places if place])

    return Tensor.by_index((batches, *window.shape, channels), element_at)


@operator("max_pool2d")
def max_pool2d(op: Op, image: Tensor) -> Tensor:
    keeps_type(op, 0)
    larger = extremum(op, "max", op.type.element)
    return _pooled(op, image, lambda elements: functools.reduce(larger, elements))


@operator("avg_pool2d")
def avg_pool2d(op: Op, image: Tensor, input_zp: Tensor, output_zp: Tensor) -> Tensor:
    source, type, accumulator = element_types(op)[0], op.type.element, op["acc_type"]
    computes_on(op, type, accumulator, *element_types(op))
    term = shifter(op, source, zero_point(input_zp, source), accumulator)
    add, after = adder(op, accumulator), zero_point(output_zp, type)

    @strict
    def divide(total: Value, count: int) -> Value:
        if isinstance(type, FloatType):
            quotient = op.scalar("arith.divf", [accumulator] * 2, accumulator, is_unordered=True)
            return converter(op, accumulator, type)(quotient(total, accumulator.round(count)))
        bits = (count - 1).bit_length()
        return clipped(scaled(total, ((1 << 30) + 1 << bits) // count, 30 + bits) + after, type)

    def mean(elements: list[Value]) -> Value:
        total = functools.reduce(add, map(term, elements), zero_of(accumulator))
        return divide(total, len(elements))

    return _pooled(op, image, mean)


def _resized_extent(extent: int, numerator: int, denominator: int, offset: int, border: int) -> int:
    defined_if(0 < numerator <= _MAX_NUMERATOR and 0 < denominator < 16 * numerator)
    defined_if(-numerator <= offset < 16 * numerator and -16 * numerator <= border < numerator)
    steps, rest = divmod((extent - 1) * numerator - offset + border, denominator)
    defined_if(not rest and max(extent, steps + 1) <= _MAX_RESIZED)
    return steps + 1


@operator("resize")
def resize(op: Op, image: Tensor, scale: Index, offset: Index, border: Index) -> Tensor:
    source, type = element_types(op)[0], op.type.element
    batches, *extents, channels = extents_of(image, 4)
    numerators, denominators = scale[::2], scale[1::2]
    shape = (
        batches,
        *map(_resized_extent, extents, numerators, denominators, offset, border),
        channels,
    )
    convert = converter(op, source, type)

    def neighbours(axis: int, position: int) -> list[tuple[int, int]]:
        """The places before and after, with weights whose sum is the numerator."""
        at, rest = divmod(position * denominators[axis] + offset[axis], numerators[axis])
        return [(max(at, 0), numerators[axis] - rest), (min(at + 1, extents[axis] - 1), rest)]

    def nearest(index: Index) -> Value:
        pairs = map(neighbours, (0, 1), index[1:3])
        y, x = (after[0] if after[1] >= before[1] else before[0] for before, after in pairs)
        return convert(image[index[0], y, x, index[3]])

    def factor(weight: int) -> Value:
        """The result for integers is not divided by the numerators."""
        if not isinstance(type, FloatType):
            return weight
        share = type.round(Fraction(weight, math.prod(numerators)))
        return share if op.machine.is_target else widened(share, type, tolerance(type), 1)

    def bilinear(index: Index) -> Value:
        corners = itertools.product(*map(neighbours, (0, 1), index[1:3]))
        return dot_product(op, type)(
            (convert(image[index[0], y, x, index[3]]), factor(dy * dx))
            for (y, dy), (x, dx) in corners
        )

    return Tensor.by_index(shape, bilinear if op["mode"] == "BILINEAR" else nearest)
