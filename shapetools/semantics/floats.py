"""MLIR's float types: their rounding, which MPFR does, and their bits."""

import math
import re
from typing import Any

import gmpy2

from shapetools.semantics.values import UNKNOWN, Inexact, Special, Value

# The bits of the exponent and of the fraction. The other types have these in their names.
_FIELDS = {
    "f16": (5, 10),
    "bf16": (8, 7),
    "tf32": (8, 10),
    "f32": (8, 23),
    "f64": (11, 52),
    "f80": (15, 63),
    "f128": (15, 112),
}
_NAME = re.compile(r"f\d+E(\d+)M(\d+)(?:B(\d+))?(\w*)")
_ROUNDINGS = {
    "to_nearest_even": gmpy2.RoundToNearest,
    "downward": gmpy2.RoundDown,
    "upward": gmpy2.RoundUp,
    "toward_zero": gmpy2.RoundToZero,
}


def is_finite(number: float) -> bool:
    """`math.isfinite` would round a wide float to a double first."""
    return -math.inf < number < math.inf


def is_negative(number: float) -> bool:
    """Also true of -0."""
    return bool(gmpy2.is_signed(number))


def is_same(first: float, second: float) -> bool:
    """Tells the zeros apart, and takes all NaNs for one."""
    if first == second:
        return first != 0 or is_negative(first) == is_negative(second)
    return first != first and second != second


def central(number: Value) -> Value:
    return number.value if isinstance(number, Inexact) else number


class FloatType:
    """`held(type.arithmetic.add(x, y))` is a correctly rounded sum, and so on.

    The operands must be values of the type: MPFR brings them into its range first.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        bias, suffix = None, ""
        if parts := _NAME.fullmatch(name):
            exponent, fraction, bias, suffix = int(parts[1]), int(parts[2]), parts[3], parts[4]
        else:
            exponent, fraction = _FIELDS[name]
        self._exponent_bits, self._fraction_bits = exponent, fraction
        self.has_sign, self.has_negative_zero = suffix != "FNU", "U" not in suffix
        self.width = self.has_sign + exponent + fraction + (name == "f80")
        self.has_infinity, self.has_nan = not suffix, self.width >= 8
        self._bias = int(bias or (1 << exponent - 1) - (suffix != "FNUZ"))
        self.precision = fraction + 1
        self.least_exponent = self.has_sign - self._bias
        self.greatest_exponent = (1 << exponent) - 1 - self._bias - (suffix in ("", "FNU"))
        self.arithmetic: Any = gmpy2.context(
            precision=self.precision,
            emin=self.least_exponent - fraction + 1,
            emax=self.greatest_exponent + 1,
            subnormalize=True,
        )
        self._as_value = float if self.precision <= 53 else _unchanged
        # In f8E4M3FN, the greatest pattern is the NaN.
        significand = (1 << self.precision) - 1 - (suffix == "FN" and self.has_nan)
        self.greatest = self._scaled(significand, self.greatest_exponent - fraction)
        self.least_normal = self._scaled(1, self.least_exponent)
        self.least = self._scaled(1, self.least_exponent - fraction)
        self.held = self._as_value if self.has_infinity else self._without_infinity

    def __repr__(self) -> str:
        return self.name

    def _scaled(self, significand: int, exponent: int) -> Value:
        if self.precision <= 53:
            return math.ldexp(significand, exponent)
        return gmpy2.mpfr(significand * gmpy2.mpq(2) ** exponent, context=self.arithmetic)

    def _without_infinity(self, rounded: Value) -> Value:
        number = float(rounded)
        if not self.has_sign and number < self.least:
            return UNKNOWN
        if abs(number) <= self.greatest:
            return number if self.has_negative_zero else number + 0.0
        if self.has_nan:
            return math.nan
        return math.copysign(self.greatest, number) if number == number else UNKNOWN

    def round(self, number: Value, mode: str = "to_nearest_even") -> Value:
        """Rounds an integer, a fraction or a float of any type in one step."""
        if self.precision == 1 and isinstance(number, int):
            number = gmpy2.mpq(number)  # For an integer, gmpy2 takes one bit to mean all of them.
        if mode == "to_nearest_even":
            return self.held(gmpy2.mpfr(number, context=self.arithmetic))
        if mode in _ROUNDINGS:
            directed = gmpy2.context(self.arithmetic, round=_ROUNDINGS[mode])
            return self.held(gmpy2.mpfr(number, context=directed))
        nearer, farther = (self.round(number, one) for one in ("downward", "upward"))
        if isinstance(nearer, Special) or isinstance(farther, Special):
            return UNKNOWN
        is_tie = is_finite(nearer) and is_finite(farther) and nearer != farther
        if is_tie and gmpy2.mpq(nearer) + gmpy2.mpq(farther) == 2 * gmpy2.mpq(number):
            return farther if number > 0 else nearer
        return self.round(number)

    def fit(self, value: Value) -> Value:
        return value

    def from_bits(self, bits: int) -> Value:
        fraction_bits, all_ones = self._fraction_bits, (1 << self._exponent_bits) - 1
        magnitude_bits = self.width - self.has_sign
        negative, magnitude = divmod(bits % (1 << self.width), 1 << magnitude_bits)
        exponent = magnitude >> magnitude_bits - self._exponent_bits
        fraction = magnitude % (1 << fraction_bits)
        if self.has_infinity and exponent == all_ones:
            return math.nan if fraction else -math.inf if negative else math.inf
        if self.has_nan and bits % (1 << self.width) in self._nan_bits():
            return math.nan
        if not magnitude and self.has_sign:
            return -0.0 if negative else 0.0
        if exponent or not self.has_sign:
            fraction += 1 << fraction_bits
        scale = max(exponent - self._bias, self.least_exponent) - fraction_bits
        return self._scaled(-fraction if negative else fraction, scale)

    def _nan_bits(self) -> tuple[int, ...]:
        if self.has_sign and not self.has_negative_zero:
            return (1 << self.width - 1,)
        return (1 << self.width) - 1, (1 << self.width - self.has_sign) - 1

    def to_bits(self, number: Value) -> Value:
        """The payload of a NaN is not kept."""
        if isinstance(number, Inexact) or number != number:
            return UNKNOWN
        fraction_bits = self._fraction_bits
        exponent, significand = (1 << self._exponent_bits) - 1, 1 << fraction_bits
        if number == 0:
            exponent = significand = 0
        elif is_finite(number):
            numerator, denominator = map(abs, map(int, number.as_integer_ratio()))
            power = max(numerator.bit_length() - denominator.bit_length(), self.least_exponent)
            significand = int(
                gmpy2.mpq(numerator, denominator) / gmpy2.mpq(2) ** (power - fraction_bits)
            )
            exponent = power + self._bias if significand >> fraction_bits else 0
        stored_bits = self.width - self.has_sign - self._exponent_bits
        sign = is_negative(number) << self.width - 1
        return sign | exponent << stored_bits | significand % (1 << stored_bits)


def _unchanged(number: Value) -> Value:
    return number
