"""The complex dialect.

An op that works on each part alone is exact. The error of any other op is relative to the modulus
of its result. The docs give these ops no value at infinities and NaNs, and no way to avoid an
overflow on the way, so there the result is unknown.
"""

import itertools
from collections.abc import Callable, Sequence

import gmpy2

from shapetools.semantics.accuracy import fastmath_of, floating, hull, tolerance, widened
from shapetools.semantics.floats import FloatType, central, is_finite, is_negative
from shapetools.semantics.ops import Function, Op, elementwise, semantics, strict
from shapetools.semantics.scalars import FLOAT_PREDICATES, repack
from shapetools.semantics.types import I1, ComplexType, Type
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    Complex,
    Inexact,
    Special,
    Value,
    spend,
)

_MAX_ANGLE = 1024
"""The modulus up to which a periodic function is computed."""


def _pair(re: Value, im: Value) -> Value:
    """A poison part makes the whole number poison, and an unknown part may be poison."""
    if re is POISON or im is POISON:
        return POISON
    return UNKNOWN if re is UNKNOWN or im is UNKNOWN else Complex(re, im)


def _on_parts(op: Op, name: str, arity: int) -> Function:
    part = op.type.part
    return op.scalar(f"arith.{name}", [part] * arity, part, fastmath=op.get("fastmath", "none"))


@semantics("complex.constant")
def constant(op: Op) -> Value:
    part = op.type.part
    if not isinstance(part, FloatType):
        return Complex(*map(part.wrap, op["value"]))
    if part.precision <= 53:
        return Complex(*op["value"])
    # The bindings would round these to doubles.
    assert op.source is not None
    texts = (str(one).partition(" ")[0] for one in op.source.attributes["value"])
    return Complex(*(part.from_bits(int(x, 16)) if "x" in x else part.round(x) for x in texts))


@elementwise("complex.create", is_strict=False)
def create(op: Op) -> Function:
    return _pair


@elementwise("complex.re", "complex.im")
def part_of(op: Op) -> Function:
    name, flagged = op.name[-2:], strict(floating(op, lambda number: number))
    return lambda number: flagged(getattr(number, name))


@elementwise("complex.add", "complex.sub")
def add_or_sub(op: Op) -> Function:
    combine = _on_parts(op, f"{op.name[-3:]}f", 2)
    return lambda lhs, rhs: _pair(combine(lhs.re, rhs.re), combine(lhs.im, rhs.im))


@elementwise("complex.neg")
def neg(op: Op) -> Function:
    negate = _on_parts(op, "negf", 1)
    return lambda number: _pair(negate(number.re), negate(number.im))


@elementwise("complex.conj")
def conj(op: Op) -> Function:
    negate = _on_parts(op, "negf", 1)
    return lambda number: _pair(number.re, negate(number.im))


@elementwise("complex.eq", "complex.neq")
def compare(op: Op) -> Function:
    part = op.operand_types[0].part
    predicate, junction = ("oeq", "andi") if op.name == "complex.eq" else ("une", "ori")
    test = op.scalar("arith.cmpf", [part, part], I1, predicate=FLOAT_PREDICATES.index(predicate))
    join = op.scalar(f"arith.{junction}", [I1, I1], I1)
    return lambda lhs, rhs: join(test(lhs.re, rhs.re), test(lhs.im, rhs.im))


def _part_type(type: Type) -> Type:
    return type.part if isinstance(type, ComplexType) else type


@semantics("complex.bitcast")
def bitcast(op: Op, number: Value) -> Value:
    """The docs give no layout. The real part has the low bits, as in little-endian memory."""
    source = op.operand_types[0]
    if source is op.type or isinstance(number, Special):
        return number
    parts = [number.re, number.im] if isinstance(number, Complex) else [number]
    parts = repack(parts, _part_type(source), _part_type(op.type))
    return _pair(*parts) if len(parts) == 2 else parts[0]


def _ends(part: Value, ignores_zero_sign: bool) -> Sequence[Value]:
    """The docs do not say that -0 picks the lower side of a branch cut, so it may pick either."""
    if isinstance(part, Inexact):
        return (part.low, part.high, *((0.0, -0.0) if part.low <= 0 <= part.high else ()))
    return (0.0, -0.0) if part == 0 and (ignores_zero_sign or is_negative(part)) else (part,)


def _approximate(
    op: Op, formula: Function, error_scale: Function | None = None, is_periodic: bool = False
) -> Function:
    """`formula` takes MPC's numbers. `error_scale` takes its result's modulus, and then those."""
    type, flags = op.operand_types[0].part, fastmath_of(op)
    context = gmpy2.context(precision=2 * type.precision + 16)
    relative = tolerance(type) ** (0.5 if "afn" in flags else 1)
    # Between these, the square of a modulus is a normal number.
    least, greatest = (context.exp2(n // 2) for n in (type.least_exponent, type.greatest_exponent))

    def numbers_of(parts: Sequence[Value]) -> list[Value]:
        return list(map(gmpy2.mpc, parts[::2], parts[1::2]))

    def rounded(number: Value) -> list[Value]:
        return [type.round(number.real), type.round(number.imag)]

    def allowed(parts: Sequence[Value], numbers: Sequence[Value], result: Value) -> list[Value]:
        if not all(one == 0 or least <= abs(one) <= greatest for one in (*numbers, result)):
            return [UNKNOWN, UNKNOWN]
        for at, part in enumerate(parts):
            limit = 1 if is_periodic else abs(numbers[at // 2])
            if isinstance(part, Inexact) and part.high - part.low > limit / 4:
                return [UNKNOWN, UNKNOWN]
        corners = list(itertools.product(*(_ends(one, "nsz" in flags) for one in parts)))
        spend(len(corners))
        results = [result, *(formula(*numbers_of(one)) for one in corners if len(corners) > 1)]
        scale = error_scale(abs(result), *numbers) if error_scale else abs(result)
        # A part need not be monotone between the corners, but it bends less than it moves.
        scale += max(abs(one - result) for one in results) / (4 * relative)
        if not is_finite(scale):
            return [UNKNOWN, UNKNOWN]
        hulls = map(hull, zip(*map(rounded, results), strict=True))
        return [widened(one, type, relative, scale) for one in hulls]

    def apply(*operands: Complex) -> Value:
        parts = [part for one in operands for part in (one.re, one.im)]
        if any(isinstance(one, Special) or not is_finite(central(one)) for one in parts):
            return POISON if POISON in parts else UNKNOWN
        with gmpy2.context(context):
            numbers = numbers_of(list(map(central, parts)))
            if is_periodic and abs(numbers[-1]) > _MAX_ANGLE:
                return UNKNOWN
            result = formula(*numbers)
            found = rounded(result)
            if any(isinstance(one, Special) or not is_finite(one) for one in found):
                return UNKNOWN
            if op.machine.is_target:
                found = [Inexact(one, one, one) for one in found]
            else:
                found = allowed(parts, numbers, result)
        return _pair(*found) if isinstance(op.type, ComplexType) else found[0]

    return apply


def _near_zero(formula: Function) -> Function:
    """For a function that is z + O(z^2), and that would lose a tiny z in a sum with 1."""
    return lambda z: z if abs(z) < gmpy2.exp2(-gmpy2.get_context().precision // 2) else formula(z)


def _power(base: Value, exponent: Value) -> Value:
    if base == 0:
        return gmpy2.mpc(0 if exponent.real > 0 else "nan")
    return gmpy2.exp(exponent * gmpy2.log(base))


def _power_error(size: Value, base: Value, exponent: Value) -> Value:
    """An error of the logarithm is multiplied by the exponent."""
    return size and size * (1 + abs(exponent) * (1 + abs(gmpy2.log(base))))


def _with_signed_zeros(op: Op, function: Function) -> Function:
    """Where a part of a product is a sum of two zeros, every algorithm gives it the same sign.

    That also holds for a quotient, if the divisor is a positive real number.
    """

    def apply(lhs: Complex, rhs: Complex) -> Value:
        result, parts = function(lhs, rhs), (lhs.re, lhs.im, rhs.re, rhs.im)
        if isinstance(result, Special) or not all(isinstance(one, float) for one in parts):
            return result
        a, b, c, d = parts
        if op.name == "complex.div":
            if d != 0 or c <= 0:
                return result
            d = -d
        re = a * c - b * d if 0 in (a, c) and 0 in (b, d) else result.re
        return Complex(re, a * d + b * c if 0 in (a, d) and 0 in (b, c) else result.im)

    return function if fastmath_of(op) else apply


_FUNCTIONS: dict[str, Callable[[Op], Function]] = {
    "abs": lambda op: _approximate(op, abs),
    "angle": lambda op: _approximate(op, lambda z: gmpy2.phase(z) if z != 0 else gmpy2.nan()),
    "sign": lambda op: _approximate(op, lambda z: z / abs(z) if z != 0 else z),
    "mul": lambda op: _with_signed_zeros(op, _approximate(op, gmpy2.mul)),
    "div": lambda op: _with_signed_zeros(
        op, _approximate(op, lambda x, y: x / y if y != 0 else gmpy2.nan())
    ),
    "sqrt": lambda op: _approximate(op, gmpy2.sqrt),
    "rsqrt": lambda op: _approximate(op, lambda z: 1 / gmpy2.sqrt(z) if z != 0 else gmpy2.nan()),
    # Near 1, the rounding of the modulus is an absolute error of the logarithm.
    "log": lambda op: _approximate(op, gmpy2.log, lambda size, z: size + 1),
    "log1p": lambda op: _approximate(
        op, _near_zero(lambda z: gmpy2.log(z + 1)), lambda size, z: size + min(abs(z), 1)
    ),
    "exp": lambda op: _approximate(op, gmpy2.exp, is_periodic=True),
    "expm1": lambda op: _approximate(
        op, _near_zero(lambda z: gmpy2.exp(z) - 1), lambda size, z: size + min(abs(z), 1), True
    ),
    "sin": lambda op: _approximate(op, gmpy2.sin, is_periodic=True),
    "cos": lambda op: _approximate(op, gmpy2.cos, is_periodic=True),
    "tan": lambda op: _approximate(op, gmpy2.tan, is_periodic=True),
    "tanh": lambda op: _approximate(op, gmpy2.tanh, is_periodic=True),
    "pow": lambda op: _approximate(op, _power, _power_error, is_periodic=True),
}
for _name, _factory in _FUNCTIONS.items():
    elementwise(f"complex.{_name}")(_factory)


@elementwise("complex.powi")
def powi(op: Op) -> Function:
    power = _FUNCTIONS["pow"](op)
    return lambda base, exponent: power(base, Complex(exponent, 0))


@elementwise("complex.atan2")
def atan2(op: Op) -> Function:
    """The formula in the docs: -i * log((x + i * y) / sqrt(x^2 + y^2))."""
    type, flags, negate = op.type, op.get("fastmath", "none"), _on_parts(op, "negf", 1)
    add, mul, div, sqrt, log = (
        op.scalar(f"complex.{name}", [type], type, fastmath=flags)
        for name in ("add", "mul", "div", "sqrt", "log")
    )

    def apply(y: Complex, x: Complex) -> Value:
        length = sqrt(add(mul(x, x), mul(y, y)))
        turned = log(div(add(x, _pair(negate(y.im), y.re)), length))
        return turned if isinstance(turned, Special) else _pair(turned.im, negate(turned.re))

    return apply
