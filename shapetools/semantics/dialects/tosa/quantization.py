"""Fixed-point scaling, tables, and the types that are scaled by blocks."""

from shapetools.semantics.dialects.tosa.arithmetic import converter, dot_product
from shapetools.semantics.dialects.tosa.operators import (
    broadcast,
    clipped,
    computes_on,
    element_types,
    extents_of,
    fitting,
    only_element,
    operator,
    supported_if,
)
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Function, Op, elementwise, strict
from shapetools.semantics.types import I32, IntegerType, Type
from shapetools.semantics.values import (
    UNKNOWN,
    Index,
    Tensor,
    Value,
    defined_if,
)

_BLOCK = 32
_DOUBLE = FloatType("f64")
"""It holds the product of an element and its scale exactly."""


def scaled(number: int, multiplier: int, shift: int, mode: str = "SINGLE_ROUND") -> int:
    half = (1 << shift) // 2
    if mode == "DOUBLE_ROUND" and shift > 31:
        half += 1 << 30 if number >= 0 else -(1 << 30)
    return number * multiplier + half >> shift


def _can_scale(number: int, multiplier: int, shift: int, is_scale32: bool) -> bool:
    if multiplier < 0 or not 2 <= shift <= 62:
        return False
    if is_scale32:
        return -(1 << shift - 1) <= number < 1 << shift - 1
    return I32.least <= scaled(number, multiplier, shift) <= I32.greatest


@elementwise("tosa.apply_scale")
def apply_scale(op: Op) -> Function:
    """The specification has no such operator. Lowerings also use it for `tosa.mul`, which does not
    have the limits of `tosa.rescale`, so beyond those it is open rather than undefined."""
    computes_on(op, I32, op.type, *op.operand_types)
    mode, is_scale32 = op["rounding_mode"], op.operand_types[0].width <= 32

    def apply(number: int, multiplier: int, shift: int) -> Value:
        if mode == "INEXACT_ROUND" or not 0 <= shift < 64:
            return UNKNOWN
        result = scaled(number, multiplier, shift, mode)
        is_specified = _can_scale(number, multiplier, shift, is_scale32)
        is_specified = is_specified and op.type.wrap(result) == result
        return op.type.wrap(result) if is_specified or op.machine.is_target else UNKNOWN

    return apply


def _viewed(type: IntegerType, is_unsigned: bool, point: Tensor) -> tuple[IntegerType, int]:
    """The type as the attribute signs it, and its zero point. No wide type may be unsigned."""
    defined_if(not is_unsigned or type.width < 32)
    view = IntegerType(f"{'ui' if is_unsigned else 'i'}{type.width}", type.width)
    zero = view.wrap(only_element(point))
    defined_if(zero == 0 or type.width == 8 or (type.width == 16 and zero == 32768))
    return view, zero


@operator("rescale")
def rescale(
    op: Op, tensor: Tensor, multipliers: Tensor, shifts: Tensor, input_zp: Tensor, output_zp: Tensor
) -> Tensor:
    type, mode, is_scale32 = op.type.element, op["rounding_mode"], op["scale32"]
    computes_on(op, type, *element_types(op))
    source, before = _viewed(element_types(op)[0], op["input_unsigned"], input_zp)
    target, after = _viewed(type, op["output_unsigned"], output_zp)
    defined_if(source.width <= 32 if is_scale32 else mode != "DOUBLE_ROUND")
    defined_if(tensor.shape or not op["per_channel"])
    channels = tensor.shape[-1] if op["per_channel"] else 1
    defined_if(multipliers.shape == shifts.shape == (channels,))

    @strict
    def apply(number: int, multiplier: int, shift: int) -> Value:
        number = source.wrap(number) - before
        defined_if(_can_scale(number, multiplier, shift, is_scale32))
        result = fitting(scaled(number, multiplier, shift, mode) + after, I32)
        return UNKNOWN if mode == "INEXACT_ROUND" else type.wrap(clipped(result, target))

    shape = (*[1] * len(tensor.shape), channels)[1:]
    return broadcast(apply, tensor, multipliers.reshaped(shape), shifts.reshaped(shape))


@operator("table")
def table(op: Op, tensor: Tensor, entries: Tensor) -> Tensor:
    source, entry = element_types(op)
    computes_on(op, I32, source, entry, op.type.element)
    widths = source.width, entry.width, op.type.element.width
    is_signed = not any(one.is_unsigned for one in (source, entry, op.type.element))
    supported_if(op, is_signed and widths in ((8, 8, 8), (16, 16, 32)))
    defined_if(entries.shape == (256 if source.width == 8 else 513,))
    if source.width == 8:
        return broadcast(strict(lambda number: entries.flat[number + 128]), tensor)
    between = strict(lambda low, high, part: (low << 7) + fitting(high - low, entry) * part)

    def interpolated(number: int) -> Value:
        at, fraction = divmod(number + 32768, 128)
        return between(entries.flat[at], entries.flat[at + 1], fraction)

    return broadcast(strict(interpolated), tensor)


def _unscaled(op: Op, data: Tensor, scales: Tensor, type: Type) -> Tensor:
    defined_if(data.shape and data.shape[-1] % _BLOCK == 0)
    defined_if(scales.shape == (*data.shape[:-1], data.shape[-1] // _BLOCK))
    multiply, narrow = op.scalar("arith.mulf", [_DOUBLE] * 2, _DOUBLE), converter(op, _DOUBLE, type)
    return Tensor.by_offset(
        data.shape, lambda at: narrow(multiply(data.flat[at], scales.flat[at // _BLOCK]))
    )


@operator("cast_from_block_scaled")
def cast_from_block_scaled(op: Op, data: Tensor, scales: Tensor) -> Tensor:
    computes_on(op, *element_types(op))
    return _unscaled(op, data, scales, op.type.element)


@operator("matmul_t_block_scaled")
def matmul_t_block_scaled(
    op: Op, a: Tensor, a_scales: Tensor, b: Tensor, b_scales: Tensor
) -> Tensor:
    type = op.type.element
    computes_on(op, *element_types(op))
    (batches, height, depth), (b_batches, width, b_depth) = extents_of(a, 3), extents_of(b, 3)
    defined_if(depth == b_depth and b_batches in (1, batches))
    lhs, rhs = _unscaled(op, a, a_scales, type), _unscaled(op, b, b_scales, type)
    dot = dot_product(op, type)

    def element_at(index: Index) -> Value:
        n, h, w = index
        return dot((lhs[n, h, c], rhs[n % b_batches, w, c]) for c in range(depth))

    return Tensor.by_index((batches, height, width), element_at)
