"""Lowers `tosa.resize`, and the transposed convolutions that upstream decomposes wrongly."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from mlir import ir
from mlir.dialects import arith, linalg, tensor, tosa

from shapetools.ir.edits import before, ops_in, refusal, replace
from shapetools.rewrite.constants import constant
from shapetools.rewrite.queries import constant_ints
from shapetools.runtime.builders import signless
from shapetools.runtime.extents import (
    Index,
    add,
    at_least,
    equal,
    extent,
    floor_divide,
    maximum,
    minimum,
    multiply,
    require,
    subtract,
    value_of,
)
from shapetools.runtime.passes.tosa_elements import (
    converted,
    is_ranked,
    is_unsigned,
    mapped,
    tosa_constant,
)

_DYNAMIC = -(2**63)


def lower_image_ops(module: ir.Operation) -> None:
    for op in filter(is_ranked, ops_in(module, {"tosa.resize", "tosa.transpose_conv2d"})):
        with before(op):
            if op.operation.name == "tosa.resize":
                _lower_resize(op)
            elif _decomposes_wrongly(op):
                _convolve_by_phase(op)


def numbers_in(shape: ir.Value) -> list[int]:
    """The entries of a `!tosa.shape`, or none if it is not constant."""
    return constant_ints(shape) or []


def tosa_shape(numbers: Sequence[int]) -> ir.Value:
    values = ir.Attribute.parse(f"dense<{list(numbers)}> : tensor<{len(numbers)}xindex>")
    return tosa.const_shape(ir.Type.parse(f"!tosa.shape<{len(numbers)}>"), values)


def _lower_resize(op: Any) -> None:
    """Upstream's weights are wrong before the first pixel, and coarse in a narrow float."""
    scale, offsets, borders = map(numbers_in, (op.scale, op.offset, op.border))
    source, result = op.input.type.element_type, op.output.type.element_type
    kind = ir.FloatType if isinstance(source, ir.FloatType) else ir.IntegerType
    if not (
        scale and offsets and borders and isinstance(source, kind) and isinstance(result, kind)
    ):
        raise refusal(op, "'tosa.resize' needs constant parameters, and floats or plain integers")
    if min(scale) < 1:
        raise refusal(op, "'tosa.resize' has a scale that is not positive")
    sizes = [extent(op.input, axis) for axis in range(4)]
    axes = []
    for at, (offset, border) in enumerate(zip(offsets, borders, strict=True)):
        (numerator, denominator), last = scale[2 * at : 2 * at + 2], subtract(sizes[at + 1], 1)
        require(op, at_least(last, 0), "the image is empty")
        span = add(multiply(last, numerator), border - offset)
        # The verifier lets an extent of 1 be repeated any number of times.
        is_repeated = last == 0 and not op.output.type.is_dynamic_dim(at + 1)
        size = add(floor_divide(span, denominator), 1)
        sizes[at + 1] = op.output.type.shape[at + 1] if is_repeated else size
        axes.append((numerator, denominator, offset, last))
    resized = mapped([], sizes, result, functools.partial(_resized_element, op, axes))
    replace(op, [tensor.cast(op.output.type, resized)])


def _resized_element(op: Any, axes: list[tuple[int, int, int, Index]]) -> ir.Value:
    type, is_bilinear = signless(op.output.type.element_type), "BILINEAR" in str(op.mode)
    is_float = isinstance(type, ir.FloatType)
    working = ir.F32Type.get() if is_float and is_bilinear and type.width < 32 else type
    plus, times = (arith.addf, arith.mulf) if is_float else (arith.addi, arith.muli)
    batch, *position, channel = (linalg.IndexOp(axis).result for axis in range(4))

    def weight(part: Index, numerator: int) -> ir.Value:
        if not is_float:
            return arith.index_cast(type, value_of(part))
        number = arith.index_cast(ir.IntegerType.get_signless(32), value_of(part))
        return arith.divf(arith.sitofp(working, number), constant(working, float(numerator)))

    def sample(*place: Index) -> ir.Value:
        """Interpolates along the axes that `place` does not give yet."""
        if len(place) == 2:
            element = tensor.extract(op.input, [batch, *map(value_of, place), channel])
            return converted(element, working, is_unsigned(element.type))
        numerator, denominator, offset, last = axes[len(place)]
        scaled = add(multiply(position[len(place)], denominator), offset)
        if not is_bilinear:
            scaled = add(scaled, numerator // 2)
        at = floor_divide(scaled, numerator)
        low = sample(*place, maximum(minimum(at, last), 0))
        if not is_bilinear or (is_float and last == 0):
            return low
        high = sample(*place, maximum(minimum(add(at, 1), last), 0))
        rest = subtract(scaled, multiply(at, numerator))
        low = times(low, weight(subtract(numerator, rest), numerator))
        return plus(low, times(high, weight(rest, numerator)))

    return converted(sample(), type)


def _decomposes_wrongly(op: Any) -> bool:
    """Upstream pads the kernel with zeros of the image's type, and 0 * inf is NaN."""
    image, weights = op.input.type, op.weight.type
    if not (weights.has_static_shape and op.bias.type.has_static_shape) or set(op.stride) == {1}:
        return False
    is_padded = any(size % step for size, step in zip(weights.shape[1:3], op.stride, strict=True))
    is_float = isinstance(image.element_type, ir.FloatType)
    return image.element_type != weights.element_type or (is_padded and is_float)


def _convolve_by_phase(op: Any) -> None:
    """The taps that are a stride apart give the results that are a stride apart."""
    element, strides = op.output.type.element_type, list(op.stride)
    (channels, *kernel, depth), pads = op.weight.type.shape, list(op.out_pad)
    batch, *image = (extent(op.input, axis) for axis in range(3))
    lows, whole, kept = [max(pad, 0) for pad in pads[::2]], [], []
    for axis, (low, high) in enumerate(zip(pads[::2], pads[1::2], strict=True)):
        size = add(multiply(subtract(image[axis], 1), strides[axis]), kernel[axis])
        whole.append(add(size, max(low, 0) + max(high, 0)))
        kept.append(add(size, low + high))
    require(op, equal(extent(op.input, 3), depth), "the image and the weights differ in channels")
    empty = tensor.empty([batch, *whole, channels], element)
    result = linalg.fill(constant(element, 0), outs=[empty])
    zero, steps = tosa_constant(0, op.bias.type.element_type), [1, *strides, 1]
    for phase in itertools.product(*map(range, map(min, strides, kernel))):
        taps = [len(range(*one)) for one in zip(phase, kernel, strides, strict=True)]
        weights = _extract(op.weight, [0, *phase, 0], [channels, *taps, depth], steps)
        weights = tosa.reverse(weights.type, tosa.reverse(weights.type, weights, 1), 2)
        sizes = [batch, *(add(n, k - 1) for n, k in zip(image, taps, strict=True)), channels]
        type = ir.RankedTensorType.get(_static(sizes), element)
        operands = op.input, weights, zero, op.input_zp, op.weight_zp
        padding = [taps[0] - 1] * 2 + [taps[1] - 1] * 2
        window = map(ir.DenseI64ArrayAttr.get, (padding, [1, 1], [1, 1]))
        part = tosa.conv2d(type, *operands, *window, op.acc_type)
        starts = [0, *map(add, lows, phase), 0]
        lists: Any = [], _dynamic(sizes), [], starts, _static(sizes), steps
        result = tensor.InsertSliceOp(part, result, *lists).result
    starts = [0, *(max(-pad, 0) for pad in pads[::2]), 0]
    result = _extract(result, starts, [batch, *kept, channels], [1] * 4)
    bias = tosa.reshape(op.bias, tosa_shape([1, 1, 1, *op.bias.type.shape]))
    bias = tosa.cast(ir.RankedTensorType.get(bias.type.shape, element), bias)
    replace(op, [tensor.cast(op.output.type, tosa.add(result.type, result, bias))])


def _static(sizes: Sequence[Index]) -> list[int]:
    return [size if isinstance(size, int) else _DYNAMIC for size in sizes]


def _dynamic(sizes: Sequence[Index]) -> list[ir.Value]:
    return [size for size in sizes if not isinstance(size, int)]


def _extract(source: ir.Value, starts: list[int], sizes: list[Index], steps: list[int]) -> ir.Value:
    type = ir.RankedTensorType.get(_static(sizes), source.type.element_type)
    lists: Any = [], _dynamic(sizes), [], starts, _static(sizes), steps
    return tensor.ExtractSliceOp(type, source, *lists).result
