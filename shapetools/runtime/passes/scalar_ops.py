"""Rewrites the ops of arith, index and math that upstream or LLVM lowers wrongly, or not at all."""

import math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, vector
from mlir.dialects.math import absf, absi, ctlz, fpowi

from shapetools.ir.edits import refusal, replace
from shapetools.rewrite.constants import constant
from shapetools.rewrite.queries import constant_int
from shapetools.runtime.builders import with_element_type

_NATIVE_FLOATS = ("bf16", "f16", "f32", "f64")
_F32_PRECISION = 24
_KEPT_BITS = 16
"""Enough for rounding to a bf16, and few enough for an f32."""


def _element(value: ir.Value) -> Any:
    return getattr(value.type, "element_type", value.type)


def _integers(type: ir.Type, width: int) -> ir.Type:
    return with_element_type(type, ir.IntegerType.get_signless(width))


def _compare(predicate: str, lhs: ir.Value, rhs: ir.Value) -> ir.Value:
    return arith.cmpf(arith.CmpFPredicate[predicate], lhs, rhs)


def _truncate_in_mode(op: Any) -> None:
    """The lowering only tells LLVM to assume the rounding mode, and nothing sets that mode.

    This rounds to the nearest, and then steps to a neighbour. The next larger magnitude has the
    next larger bits.
    """
    if op.roundingmode is None:
        return
    mode, exact, type = arith.RoundingMode(op.roundingmode.value), op.operands[0], op.result.type
    nearest = arith.truncf(type, exact)
    if mode == arith.RoundingMode.to_nearest_even:
        replace(op, [nearest])
        return
    if str(_element(nearest)) not in _NATIVE_FLOATS:
        raise refusal(op, f"there is no rounding '{mode}' to {type}")
    bits = arith.bitcast(_integers(type, _element(nearest).width), nearest)
    larger, smaller = (
        arith.bitcast(type, arith.addi(bits, constant(bits, step))) for step in (1, -1)
    )
    size, rounded = absf(exact), absf(arith.extf(exact.type, nearest))
    if mode == arith.RoundingMode.to_nearest_away:
        above = arith.subf(absf(arith.extf(exact.type, larger)), size)
        is_tie = _compare("OEQ", arith.subf(size, rounded), above)
        replace(op, [arith.select(is_tie, larger, nearest)])
        return
    result = arith.select(_compare("OGT", rounded, size), smaller, nearest)
    if mode != arith.RoundingMode.toward_zero:
        outward = arith.select(_compare("OLT", rounded, size), larger, nearest)
        side = "OGT" if mode == arith.RoundingMode.upward else "OLT"
        result = arith.select(_compare(side, exact, constant(exact, 0.0)), outward, result)
    replace(op, [result])


def _round_to_odd(op: Any) -> None:
    """LLVM converts an integer to bf16 by way of f32, and so rounds it twice.

    The bits that f32 could lose are gathered into one, which makes the first conversion exact.
    """
    number = op.operands[0]
    if str(_element(op.result)) != "bf16" or _element(number).width <= _F32_PRECISION:
        return
    size = _flat(absi, number) if isinstance(op, arith.SIToFPOp) else number
    ones = constant(number, -1)
    zeros = _flat(ctlz, arith.ori(size, constant(number, 1)))
    low = arith.shrui(arith.shrui(ones, constant(number, _KEPT_BITS)), zeros)
    carry = arith.addi(arith.andi(number, low), low)
    op.operands[0] = arith.andi(arith.ori(number, carry), arith.xori(low, ones))


def _avoid_minus_one(op: Any) -> None:
    """The remainder of the least integer by -1 is 0, but the machine traps on it."""
    is_bool = getattr(_element(op.rhs), "width", None) == 1
    if constant_int(op.rhs) in (None, -1) and not is_bool:
        is_minus_one = arith.cmpi(arith.CmpIPredicate.eq, op.rhs, constant(op.rhs, -1))
        op.operands[1] = arith.select(is_minus_one, constant(op.rhs, 1), op.rhs)


def _raise_float(op: Any) -> None:
    """An `index` exponent is not lowered, and 16 bits are too few for repeated multiplication."""
    if isinstance(_element(op.rhs), ir.IndexType):
        op.operands[1] = arith.index_cast(_integers(op.rhs.type, 64), op.rhs)
    if _element(op.lhs).width == 16:
        base = arith.extf(with_element_type(op.lhs.type, ir.F32Type.get()), op.lhs)
        replace(op, [arith.truncf(op.result.type, fpowi(base, op.rhs, fastmath=op.fastmath))])


def _is_flat(type: Any) -> bool:
    return not isinstance(type, ir.VectorType) or type.rank == 1 or type.scalable


def _cast(value: ir.Value, type: Any) -> ir.Value:
    """Changes the shape of a vector, and between `index` and `i64`."""
    if _element(value) != (element := getattr(type, "element_type", type)):
        value = arith.index_cast(with_element_type(value.type, element), value)
    return value if value.type == type else vector.shape_cast(type, value)


def _plain(type: Any) -> ir.Type:
    if isinstance(getattr(type, "element_type", type), ir.IndexType):
        type = _integers(type, 64)
    if _is_flat(type):
        return type
    return ir.VectorType.get([math.prod(type.shape)], type.element_type)


def _on_plain_types(op: Any) -> None:
    """Some lowerings take neither an `index` nor a vector whose rank is not 1."""
    types = [value.type for value in op.results]
    if _plain(op.operands[0].type) == op.operands[0].type:
        return
    for position, value in enumerate(op.operands):
        op.operands[position] = _cast(value, _plain(value.type))
    results = op.clone().results
    for result in results:
        result.set_type(_plain(result.type))
    replace(op, [_cast(*pair) for pair in zip(results, types, strict=True)])


def _flat(build: Callable[[ir.Value], ir.Value], value: ir.Value) -> ir.Value:
    return _cast(build(_cast(value, _plain(value.type))), value.type)


def _check_memref_cast(op: Any) -> None:
    type = op.result.type
    if isinstance(type, ir.MemRefType):
        sides = _element(op.operands[0]), type.element_type
        if any(getattr(side, "width", 64) != 64 for side in sides):
            raise refusal(op, f"a {op.operands[0].type} cannot be viewed as a {type}")


REWRITES: dict[str, Callable[[Any], None]] = {
    **dict.fromkeys(["arith.index_cast", "arith.index_castui"], _check_memref_cast),
    **dict.fromkeys(["arith.remsi", "index.rems"], _avoid_minus_one),
    **dict.fromkeys(["arith.sitofp", "arith.uitofp"], _round_to_odd),
    **{f"arith.{name}_extended": _on_plain_types for name in ("addui", "mulsi", "mului")},
    **{
        f"math.{name}": _on_plain_types
        for name in ("absi", "ctlz", "cttz", "ipowi", "isfinite", "isnan", "sincos")
    },
    "arith.truncf": _truncate_in_mode,
    "math.fpowi": _raise_float,
}
