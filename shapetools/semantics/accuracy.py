"""What a float op may give besides its correctly rounded result: the error of a function such as
`exp`, and what each fast-math flag allows.

In the original program such a result is an interval, which later ops carry on. The rewritten
program computes the correctly rounded value, which must then lie in that interval.
"""

import itertools
import math
from collections.abc import Sequence

from shapetools.semantics.floats import FloatType, central, is_finite, is_same
from shapetools.semantics.ops import Function, Op
from shapetools.semantics.values import POISON, UNKNOWN, Inexact, Special, Value

_ALL_FLAGS = frozenset({"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"})
_SUMS = {"addf", "subf", "fadd", "fsub", "fma", "fmuladd"}
_PRODUCTS = {"mulf", "fmul"}
_QUOTIENTS = {"divf", "fdiv"}
_NOT_MONOTONE = {"remf", "frem", "sin", "cos", "tan"}
_CONTRACTED = _PRODUCTS | {"truncf", "fptrunc"}


def tolerance(type: FloatType) -> float:
    """The relative error that an approximate function may have: 2^-16 in f32."""
    return float(2 ** (-2 * type.precision / 3))


def widened(number: Value, type: FloatType, relative: float, scale: Value = None) -> Value:
    """Adds an error that is relative to `scale`, by default to the number itself."""
    if isinstance(number, Special) or not is_finite(central(number)):
        return number
    value = central(number)
    low, high = (number.low, number.high) if isinstance(number, Inexact) else (value, value)
    error = relative * (max(abs(low), abs(high)) if scale is None else scale) + 4 * type.least
    low, high = type.arithmetic.sub(low, error), type.arithmetic.add(high, error)
    greatest, least = type.greatest, type.held(type.arithmetic.minus(type.greatest))
    if not type.has_sign:
        return UNKNOWN
    return Inexact(value, type.held(max(low, least)), type.held(min(high, greatest)))


def fastmath_of(op: Op) -> frozenset[str]:
    flags = op.flags("fastmathFlags" if op.name.startswith("llvm.") else "fastmath")
    return _ALL_FLAGS if "fast" in flags else flags


def floating(op: Op, function: Function, *, is_approximate: bool = False) -> Function:
    """`function` takes numbers, and gives the correctly rounded result, or a non-float."""
    flags, type, is_target = fastmath_of(op), op.type, op.machine.is_target
    is_float = isinstance(type, FloatType)
    result = _at_centres(function, is_float) if is_target else _over_intervals(function, is_float)
    if is_float and not is_target and _stem(op.name) in _NOT_MONOTONE:
        result = _where_monotone(result, _stem(op.name), type)
    if is_float and is_target and is_approximate:
        result = _inexactly(result, _as_inexact)
    elif is_float and not is_target:
        result = _with_error(op, result, flags, is_approximate)
    if "nsz" in flags:
        result = _flipping_zero(result) if is_target else _with_either_zero(result, is_float)
    if flags & {"nnan", "ninf"}:
        result = _only_numbers(result, "nnan" in flags, "ninf" in flags)
    return result


def _at_centres(function: Function, is_float: bool) -> Function:
    def apply(*operands: Value) -> Value:
        for operand in operands:
            if operand.__class__ is Inexact:
                result = function(*map(central, operands))
                return _as_inexact(result) if is_float else result
        return function(*operands)

    return apply


def _as_inexact(number: Value) -> Value:
    is_plain = not isinstance(number, Special | Inexact) and is_finite(number)
    return Inexact(number, number, number) if is_plain else number


def _inexactly(function: Function, make_inexact: Function) -> Function:
    """As IEEE 754 says, the zero that a function gives at a zero is exact, and so is its sign."""

    def apply(*operands: Value) -> Value:
        result = function(*operands)
        return result if result == 0 and 0 in operands else make_inexact(result)

    return apply


def _over_intervals(function: Function, is_float: bool) -> Function:
    """The functions are monotone over so short an interval, unless it has a zero."""

    def apply(*operands: Value) -> Value:
        for operand in operands:
            if operand.__class__ is Inexact:
                break
        else:
            return function(*operands)
        value = function(*map(central, operands))
        results = [value, *itertools.starmap(function, itertools.product(*map(_ends, operands)))]
        if is_float:
            return hull(results)
        return value if results.count(value) == len(results) else UNKNOWN

    return apply


def _where_monotone(function: Function, name: str, type: FloatType) -> Function:
    """The ends of an interval say nothing of a jump, a pole or a whole period within it."""

    def is_monotone(number: Value, *divisor: Value) -> bool:
        if any(isinstance(one, Inexact) for one in divisor):
            return False
        if not isinstance(number, Inexact):
            return True
        if not number.high - number.low < (abs(divisor[0]) if divisor else tolerance(type) ** 0.5):
            return False
        low, high = (function(end, *divisor) for end in (number.low, number.high))
        return name in ("sin", "cos") or (UNKNOWN not in (low, high) and bool(low <= high))

    def apply(*operands: Value) -> Value:
        return function(*operands) if is_monotone(*operands) else UNKNOWN

    return apply


def _ends(number: Value) -> Sequence[Value]:
    if not isinstance(number, Inexact):
        return (number,)
    if number.low <= 0 <= number.high:
        return number.low, number.high, 0.0, -0.0
    return number.low, number.high


def hull(numbers: Sequence[Value]) -> Value:
    """Any of these floats, of which the first is the central one."""
    if any(isinstance(one, Special) for one in numbers):
        return UNKNOWN
    ends = [end for one in numbers for end in _ends(one)]
    if all(map(is_finite, ends)) and (low := min(ends)) != (high := max(ends)):
        return Inexact(central(numbers[0]), low, high)
    if all(is_same(ends[0], one) for one in ends):
        return ends[0]
    return Inexact(central(numbers[0]), -0.0, 0.0) if not any(ends) else UNKNOWN


def _stem(name: str) -> str:
    return name.rpartition(".")[2]


def _with_error(
    op: Op, function: Function, flags: frozenset[str], is_approximate: bool
) -> Function:
    type, name = op.type, _stem(op.name)
    rounding = min(2.0 ** (4 - type.precision), tolerance(type))
    reorders = "reassoc" in flags or op.is_unordered
    if "afn" in flags and (is_approximate or name == "sqrt"):
        return _moderately(function, type, math.sqrt(tolerance(type)), is_sum=False)
    if is_approximate and "reassoc" in flags:
        return _moderately(function, type, tolerance(type), is_sum=False)
    if is_approximate:
        return _inexactly(function, lambda number: widened(number, type, tolerance(type)))
    if reorders and name in _SUMS:
        return _moderately(function, type, rounding, is_sum=True)
    if (
        (reorders and name in _PRODUCTS)
        or (name in _QUOTIENTS and flags & {"arcp", "reassoc"})
        or (name == "sqrt" and "reassoc" in flags)
        or (name in _CONTRACTED and "contract" in flags and _has_contracting_user(op))
    ):
        return _moderately(function, type, rounding, is_sum=False)
    return function


def _has_contracting_user(op: Op) -> bool:
    """Such a user may take the result before it is rounded."""
    if op.source is None:
        return True
    users = (use.owner.operation for use in op.source.result.uses)
    attributes = (one.attributes for one in users if _stem(one.name) not in _PRODUCTS | _QUOTIENTS)
    texts = (str(one[name]) for one in attributes for name in one if name.startswith("fastmath"))
    return any("contract" in text or "<fast>" in text for text in texts)


def _moderately(function: Function, type: FloatType, relative: float, is_sum: bool) -> Function:
    """Where another order of evaluation could overflow or underflow, the result is unknown."""
    least = 0 if is_sum else type.round(2 ** (max(type.least_exponent, -1022) // 3))
    greatest = type.round(2 ** (min(type.greatest_exponent, 1023) * (2 if is_sum else 1) // 3 + 1))

    def apply(*operands: Value) -> Value:
        result = function(*operands)
        if isinstance(result, Special):
            return result
        sizes = [abs(central(one)) for one in (result, *operands)]
        if not all(size == 0 or least <= size <= greatest for size in sizes):
            return UNKNOWN
        return widened(result, type, relative, sum(sizes) if is_sum else None)

    return apply


def _with_either_zero(function: Function, is_float: bool) -> Function:
    def either(number: Value) -> Value:
        return Inexact(number, -0.0, 0.0) if number == 0 and not isinstance(number, int) else number

    def apply(*operands: Value) -> Value:
        result = function(*map(either, operands))
        return either(result) if is_float else result

    return apply


def _flipping_zero(function: Function) -> Function:
    """Of the two zeros that `nsz` allows, this one shows if the flag was not in the original."""

    def apply(*operands: Value) -> Value:
        result = function(*operands)
        return -result if result == 0 and not isinstance(result, int) else result

    return apply


def _only_numbers(function: Function, no_nan: bool, no_infinity: bool) -> Function:
    def is_excluded(number: Value) -> bool:
        if isinstance(number, Special | Inexact | int):
            return False
        return no_nan if number != number else no_infinity and not is_finite(number)

    def apply(*operands: Value) -> Value:
        if any(map(is_excluded, operands)):
            return POISON
        result = function(*operands)
        return POISON if is_excluded(result) else result

    return apply
