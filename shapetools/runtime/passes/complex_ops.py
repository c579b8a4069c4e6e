"""Rewrites the ops that convert-complex-to-standard gets wrong."""

from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, complex, math

from shapetools.ir.edits import refusal, replace
from shapetools.rewrite.constants import constant

_LOWERED_PARTS = ("bf16", "f16", "f32", "f64", "f80", "f128")


def _parts(number: ir.Value) -> tuple[ir.Value, ir.Value]:
    return complex.re(number), complex.im(number)


def _test(predicate: str, part: ir.Value, number: float) -> ir.Value:
    return arith.cmpf(arith.CmpFPredicate[predicate], part, constant(part, number))


def _sin_or_cos(op: Any) -> None:
    """The lowering subtracts two exponentials, which loses a small imaginary part."""
    re, im = _parts(op.complex)
    sin, cos = math.sin(re), math.cos(re)
    even, odd = (sin, cos) if isinstance(op, complex.SinOp) else (cos, arith.negf(sin))
    parts = _scaled(even, math.cosh(im)), _scaled(odd, math.sinh(im))
    replace(op, [complex.create_(op.result.type, *parts)])


def _scaled(factor: ir.Value, scale: ir.Value) -> ir.Value:
    """A zero factor gives zero even if the scale has overflowed."""
    sign = math.copysign(constant(scale, 1.0), scale)
    return arith.mulf(factor, arith.select(_test("OEQ", factor, 0.0), sign, scale))


def _keep_zero_parts(op: Any) -> None:
    """A zero part of the operand is that part of a tangent. The lowering loses its sign."""
    pairs = zip(_parts(op.complex), _parts(op.clone().result), strict=True)
    parts = [arith.select(_test("OEQ", given, 0.0), given, made) for given, made in pairs]
    replace(op, [complex.create_(op.result.type, *parts)])


def _log_near_minus_one(op: Any) -> None:
    """The lowering subtracts 1 from the size of `1 + z`, which loses that size if it is small."""
    re, im = _parts(op.complex)
    moved = complex.create_(op.result.type, arith.addf(re, constant(re, 1.0)), im)
    replace(op, [arith.select(_test("OLT", re, -0.5), complex.log(moved), op.clone().result)])


def _power_of_zero(op: Any) -> None:
    """The lowering gives NaN for a power of zero whose exponent has an imaginary part."""
    zero = constant(op.result.type, 0j)
    is_zero = arith.andi(complex.eq(op.lhs, zero), _test("OGT", complex.re(op.rhs), 0.0))
    replace(op, [arith.select(is_zero, zero, op.clone().result)])


def _bitcast(op: Any) -> None:
    """Upstream has no lowering. The real part has the low bits, as in memory."""
    source, type = op.operand, op.result.type
    if source.type == type:
        replace(op, [source])
        return
    part = (type if isinstance(type, ir.ComplexType) else source.type).element_type
    half, whole = (ir.IntegerType.get_signless(n * part.width) for n in (1, 2))
    shift = constant(whole, part.width)
    if isinstance(type, ir.ComplexType):
        bits = arith.bitcast(whole, source)
        halves = (arith.trunci(half, one) for one in (bits, arith.shrui(bits, shift)))
        replace(op, [complex.create_(type, *(arith.bitcast(part, one) for one in halves))])
    else:
        low, high = (arith.extui(whole, arith.bitcast(half, one)) for one in _parts(source))
        replace(op, [arith.bitcast(type, arith.ori(low, arith.shli(high, shift)))])


_REPAIRS: dict[str, Callable[[Any], None]] = {
    "complex.cos": _sin_or_cos,
    "complex.log1p": _log_near_minus_one,
    "complex.pow": _power_of_zero,
    "complex.sin": _sin_or_cos,
    "complex.tan": _keep_zero_parts,
    "complex.tanh": _keep_zero_parts,
}


def _rewrite(op: Any) -> None:
    """The lowerings build infinities and NaNs, and put the op's `ninf` and `nnan` on them."""
    if str(op.operands[0].type.element_type) not in _LOWERED_PARTS:
        raise refusal(op, f"there is no '{op.operation.name}' of a {op.operands[0].type}")
    op.attributes["fastmath"] = ir.Attribute.parse("#arith.fastmath<none>")
    if repair := _REPAIRS.get(op.operation.name):
        repair(op)


_FUNCTIONS = "abs atan2 cos div exp expm1 log log1p pow powi rsqrt sign sin sqrt tan tanh"
REWRITES: dict[str, Callable[[Any], None]] = {
    "complex.bitcast": _bitcast,
    **{f"complex.{name}": _rewrite for name in _FUNCTIONS.split()},
}
