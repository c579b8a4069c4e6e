"""The math dialect. A function that IEEE 754 does not require to be exact is approximate."""

import math

from shapetools.semantics.accuracy import floating
from shapetools.semantics.floats import is_finite, is_negative
from shapetools.semantics.ops import Factory, Function, Op, elementwise
from shapetools.semantics.scalars import approximate, exactly_rounded, integer, mpfr
from shapetools.semantics.types import IntegerType
from shapetools.semantics.values import UNKNOWN, Inexact, Value, defined_if

_SAME_IN_MPFR = (
    "acos acosh asin asinh atan atan2 atanh cbrt cosh erf erfc exp exp2 expm1 log log10 log1p log2"
    " sinh tanh"
)
_MAX_EXPONENT = 64


def _power(type: IntegerType, base: int, exponent: int) -> int:
    if exponent >= 0:
        return pow(base, exponent, type.modulus)
    defined_if(base)
    return int(base ** (exponent % 2)) if abs(base) == 1 else 0


def _periodic(name: str) -> Factory:
    def factory(op: Op) -> Function:
        function = approximate(mpfr(name))(op)

        def apply(angle: Value) -> Value:
            is_vague = isinstance(angle, Inexact) and angle.high - angle.low > 2**-8
            return UNKNOWN if is_vague else function(angle)

        return apply

    return factory


def _test(holds: Function) -> Factory:
    return lambda op: floating(op, lambda number: -int(holds(op.operand_types[0], number)))


FUNCTIONS: dict[str, Factory] = {
    **{name: approximate(mpfr(name)) for name in _SAME_IN_MPFR.split()},
    **{name: _periodic(name) for name in ("cos", "sin", "tan")},
    "powf": approximate(lambda f, x, y: f.pow(f.plus(x), y)),
    "rsqrt": approximate(lambda f, x: f.rec_sqrt(x) if x else f.div(1.0, x)),
    "absf": exactly_rounded(lambda f, x: f.minus(x) if is_negative(x) else x),
    "ceil": exactly_rounded(mpfr("rint_ceil")),
    "floor": exactly_rounded(mpfr("rint_floor")),
    "fma": exactly_rounded(mpfr("fma")),
    "round": exactly_rounded(mpfr("rint_round")),
    "roundeven": exactly_rounded(mpfr("rint")),
    "sqrt": exactly_rounded(mpfr("sqrt")),
    "trunc": exactly_rounded(mpfr("rint_trunc")),
    "isfinite": _test(lambda type, x: is_finite(x)),
    "isinf": _test(lambda type, x: x in (math.inf, -math.inf)),
    "isnan": _test(lambda type, x: x != x),
    "isnormal": _test(lambda type, x: is_finite(x) and type.arithmetic.abs(x) >= type.least_normal),
    "absi": integer(lambda type, x: abs(x)),
    "ctlz": integer(lambda type, x: type.width - x.bit_length(), unsigned=True),
    "ctpop": integer(lambda type, x: x.bit_count(), unsigned=True),
    "cttz": integer(lambda type, x: (x & -x).bit_length() - 1 if x else type.width, unsigned=True),
    "ipowi": integer(_power),
}
for _name, _factory in FUNCTIONS.items():
    elementwise(f"math.{_name}")(_factory)


@elementwise("math.copysign")
def copysign(op: Op) -> Function:
    type = op.type

    def apply(number: float, sign: float) -> Value:
        if sign != sign and number == number:  # The sign of a NaN is not kept.
            return UNKNOWN
        is_same = is_negative(number) == is_negative(sign)
        return number if is_same else type.held(type.arithmetic.minus(number))

    return floating(op, apply)


@elementwise("math.clampf")
def clampf(op: Op) -> Function:
    """The formula in the docs has the bounds swapped; this is what its summary says."""

    def clamp(number: float, low: float, high: float) -> Value:
        if not low <= high or number != number or (number == 0 and 0 in (low, high)):
            return UNKNOWN
        return min(max(number, low), high)

    return floating(op, clamp)


@elementwise("math.fpowi")
def fpowi(op: Op) -> Function:
    power = approximate(lambda f, x, n: f.pow(f.plus(x), n))(op)

    def apply(base: Value, exponent: int) -> Value:
        # Repeated multiplication has an error that grows with the exponent.
        return UNKNOWN if abs(exponent) > _MAX_EXPONENT else power(base, exponent)

    return apply


@elementwise("math.sincos")
def sincos(op: Op) -> Function:
    sin, cos = FUNCTIONS["sin"](op), FUNCTIONS["cos"](op)
    return lambda angle: (sin(angle), cos(angle))
