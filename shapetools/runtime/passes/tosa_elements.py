"""Lowers the elementwise TOSA ops that upstream gets wrong, such as those on unsigned integers."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir
from mlir.dialects import arith, linalg, math, tensor, tosa

from shapetools.ir.edits import before, ops_in, refusal, replace
from shapetools.rewrite.constants import constant
from shapetools.rewrite.queries import constant_int, constant_ints
from shapetools.runtime.builders import signless, with_signedness
from shapetools.runtime.extents import Index, equal, extent, require, value_of

Compute = Callable[[Any, ir.Value], ir.Value]
"""Gets the op and one element, and works on signless integers."""


def lower_elementwise_ops(module: ir.Operation) -> None:
    for op in ops_in(module, {"tosa.mul"}):
        if is_ranked(op) and isinstance(op.input1.type.element_type, ir.IntegerType):
            with before(op):
                _prepare_product(op)
    for op in ops_in(module, {"tosa.cast", "tosa.clamp", "tosa.negate", "tosa.rescale"}):
        if is_ranked(op) and (compute := _own_formula(op)):
            with before(op):
                _replace_with_map(op, compute)


def spell_out_unsigned_splats(module: ir.Operation) -> None:
    """Fusion would turn one into a scalar constant, which cannot be unsigned."""
    for op in ops_in(module, {"arith.constant"}):
        type = op.result.type
        is_candidate = isinstance(type, ir.RankedTensorType) and is_unsigned(type.element_type)
        if is_candidate and (number := constant_int(op.result)) is not None:
            with before(op):
                make = functools.partial(constant, signless(type.element_type), number)
                replace(op, [mapped([], type.shape, type.element_type, make)])


def is_ranked(op: ir.OpView) -> bool:
    return all(getattr(value.type, "has_rank", True) for value in (*op.operands, *op.results))


def is_unsigned(type: ir.Type) -> bool:
    return isinstance(type, ir.IntegerType) and type.is_unsigned


def with_elements(value: ir.Value, element: ir.Type) -> ir.Type:
    return ir.RankedTensorType.get(value.type.shape, element)


def tosa_constant(number: float, element: ir.Type, rank: int = 1) -> ir.Value:
    kind = ir.FloatAttr if isinstance(element, ir.FloatType) else ir.IntegerAttr
    type = ir.RankedTensorType.get([1] * rank, element)
    return tosa.const(ir.DenseElementsAttr.get_splat(type, kind.get(element, number)))


def mapped(
    inputs: Sequence[ir.Value], sizes: Sequence[Index], type: ir.Type, compute: Callable[..., Any]
) -> ir.Value:
    """A tensor of `type`. `compute` gets an element of each input, and works without signedness."""
    empty = tensor.empty(sizes, type)
    mapping = linalg.MapOp([empty.type], inputs, empty)
    body = mapping.mapper.blocks.append(*(value.type.element_type for value in inputs), type)
    with ir.InsertionPoint(body):
        elements = [with_signedness(one, signless(one.type)) for one in list(body.arguments)[:-1]]
        linalg.YieldOp([with_signedness(compute(*elements), type)])
    return mapping.results[0]


def converted(x: ir.Value, type: ir.Type, unsigned: bool = False) -> ir.Value:
    """From one float type to another, or from one integer type to a signless one."""
    x = with_signedness(x, signless(x.type))
    if x.type == type:
        return x
    if isinstance(type, ir.IntegerType):
        extend = arith.extui if unsigned else arith.extsi
        return (extend if type.width > x.type.width else arith.trunci)(type, x)
    if type.width == x.type.width:
        x = arith.extf(ir.F64Type.get(), x)
    return (arith.extf if type.width > x.type.width else arith.truncf)(type, x)


def _own_formula(op: Any) -> Compute | None:
    """None if upstream's lowering is right."""
    source, result = op.operands[0].type.element_type, op.output.type.element_type
    are_integers = isinstance(source, ir.IntegerType) and isinstance(result, ir.IntegerType)
    match op.operation.name:
        case "tosa.clamp" if is_unsigned(source):
            return _clamp
        case "tosa.negate" if are_integers and source == result and source.width >= 64:
            return lambda op, x: arith.subi(constant(x, 0), x)
        case "tosa.rescale" if are_integers and _rescales_wrongly(op):
            return _rescale
        case "tosa.cast" if are_integers:
            return _convert if is_unsigned(source) and result.width >= source.width else None
        case "tosa.cast" if isinstance(source, ir.FloatType) and is_unsigned(result):
            return _round_and_saturate
        case "tosa.cast" if {str(source), str(result)} == {"bf16", "f16"}:
            return _convert
    return None


def _replace_with_map(op: Any, compute: Compute) -> None:
    source = op.operands[0]
    sizes = [extent(source, axis) for axis in range(source.type.rank)]
    if op.operation.name == "tosa.rescale":
        channels = sizes[-1] if op.per_channel.value else 1
        for value in (op.multiplier, op.shift):
            message = "it needs one multiplier and one shift for each channel"
            require(op, equal(extent(value, 0), channels), message)
    result = mapped([source], sizes, op.output.type.element_type, lambda x: compute(op, x))
    replace(op, [tensor.cast(op.output.type, result)])


def _prepare_product(op: Any) -> None:
    source, result = op.input1.type.element_type, op.output.type.element_type
    shift = constant_int(op.shift)
    if source.width != 32 and shift is None:
        # Only a product of 32 bits may be shifted, and upstream takes any other for one.
        given = tensor.extract(op.shift, [value_of(0)])
        is_zero = arith.cmpi(arith.CmpIPredicate.eq, given, constant(given, 0))
        require(op, is_zero, f"a product of {source} cannot be shifted")
        op.operands[2] = tosa_constant(0, op.shift.type.element_type)
    elif source.is_unsigned and shift != 0:
        raise refusal(op, "upstream cannot shift a 'tosa.mul' of unsigned integers")
    if source.is_unsigned and isinstance(result, ir.IntegerType) and result.width > source.width:
        for position, factor in enumerate([op.input1, op.input2]):
            op.operands[position] = tosa.cast(with_elements(factor, result), factor)


def _clamp(op: Any, x: ir.Value) -> ir.Value:
    least, greatest = constant(x, op.min_val.value), constant(x, op.max_val.value)
    return arith.minui(arith.maxui(x, least), greatest)


def _convert(op: Any, x: ir.Value) -> ir.Value:
    return converted(x, signless(op.output.type.element_type), unsigned=True)


def _round_and_saturate(op: Any, x: ir.Value) -> ir.Value:
    type = signless(op.output.type.element_type)
    if x.type.width < 32:  # The limit below may be too large for it.
        x = arith.extf(ir.F32Type.get(), x)
    rounded = arith.maxnumf(math.roundeven(x), constant(x, 0.0))
    is_too_large = arith.cmpf(arith.CmpFPredicate.OGE, rounded, constant(x, 2.0**type.width))
    return arith.select(is_too_large, constant(type, -1), arith.fptoui(type, rounded))


def _rescales_wrongly(op: Any) -> bool:
    """Upstream is right on constant parameters, if a signed 32 bits hold all numbers."""
    source, result = op.input.type.element_type.width, op.output.type.element_type.width
    return "INEXACT" not in str(op.rounding_mode) and (
        any(constant_ints(value) is None for value in list(op.operands)[1:])
        or result + op.output_unsigned.value > 32
        or (op.input_unsigned.value and source >= 32)
    )


def _rescale(op: Any, x: ir.Value) -> ir.Value:
    wide, type = ir.IntegerType.get_signless(64), signless(op.output.type.element_type)
    from_unsigned, to_unsigned = op.input_unsigned.value, op.output_unsigned.value
    first, one = value_of(0), constant(wide, 1)
    channel = linalg.IndexOp(op.input.type.rank - 1).result if op.per_channel.value else first

    def read(values: ir.Value, at: ir.Value, unsigned: bool = False) -> ir.Value:
        return converted(tensor.extract(values, [at]), wide, unsigned)

    x = arith.subi(converted(x, wide, from_unsigned), read(op.input_zp, first, from_unsigned))
    shift = read(op.shift, channel)
    half = arith.shrui(arith.shli(one, shift), one)
    if "DOUBLE" in str(op.rounding_mode):
        is_negative = arith.cmpi(arith.CmpIPredicate.slt, x, constant(wide, 0))
        nudge = arith.select(is_negative, constant(wide, -(2**30)), constant(wide, 2**30))
        is_long = arith.cmpi(arith.CmpIPredicate.sgt, shift, constant(wide, 31))
        half = arith.select(is_long, arith.addi(half, nudge), half)
    x = arith.shrsi(arith.addi(arith.muli(x, read(op.multiplier, channel)), half), shift)
    x = arith.addi(x, read(op.output_zp, first, to_unsigned))
    limit = 2 ** min(type.width - (not to_unsigned), 63)
    x = arith.maxsi(x, constant(wide, 0 if to_unsigned else -limit))
    return converted(arith.minsi(x, constant(wide, limit - 1)), type)
