"""Python's arithmetic. An integer is an `int64_t` where its bounds allow, and else has no limit."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from shapetools.translate.body import Body
from shapetools.translate.code import (
    ATOM,
    BITWISE,
    CHOICE,
    PREFIX,
    PRODUCT,
    SHIFT,
    SUM,
    Expr,
    binary,
    truth,
)
from shapetools.translate.coercion import coerce, exact, unwrap
from shapetools.translate.types import (
    BIG,
    BOOL,
    COUNT,
    FLOAT,
    INT64,
    AssumedBound,
    Enum,
    Int,
    describe,
)

_PLAIN: dict[type, tuple[str, int, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", SUM, operator.add),
    ast.Sub: ("-", SUM, operator.sub),
    ast.Mult: ("*", PRODUCT, lambda x, y: x * y if x and y else 0),
}
_BITWISE = {ast.BitAnd: ("&", "and"), ast.BitOr: ("|", "or"), ast.BitXor: ("^", "xor")}
_ON_CONSTANTS = {ast.Pow: operator.pow, ast.LShift: operator.lshift}


def literal(number: int | float) -> Expr:
    if isinstance(number, bool):
        return truth(number)
    if isinstance(number, float):
        if math.isfinite(number):
            code = repr(abs(number))
        else:
            special = "quiet_NaN" if math.isnan(number) else "infinity"
            code = f"std::numeric_limits<double>::{special}()"
        is_negative = math.copysign(1, number) < 0
        return Expr(f"-{code}", FLOAT, PREFIX) if is_negative else Expr(code, FLOAT, ATOM)
    type = Int(number, number)
    if type.is_big:
        return Expr(f'DynamicAPInt(APInt({number.bit_length() + 2}, "{number}", 10))', type)
    code = {INT64.low: "INT64_MIN", INT64.high: "INT64_MAX"}.get(number, str(number))
    spelling = "int" if abs(number) < 2**31 else ""
    return Expr(code, type, PREFIX if code[0] == "-" else ATOM, spelling)


def known(value: Expr) -> int | None:
    is_one = isinstance(value.type, Int) and value.type.low == value.type.high
    return value.type.low if is_one else None  # type: ignore[union-attr]


def number(body: Body, value: Expr) -> Expr:
    """Of what Python can count with. It is signed."""
    value = unwrap(body, value)
    if value.type is BOOL or isinstance(value.type, Enum):
        return coerce(body, value, INT64)
    if not isinstance(value.type, Int) and value.type is not FLOAT:
        raise body.refusal(f"this is {describe(value.type)}, where a number is needed")
    return exact(body, value) if value.spelling in ("size_t", "unsigned") else value


def bounds(value: Expr) -> Int:
    assert isinstance(value.type, Int)
    return value.type


def arithmetic(body: Body, left: Expr, op: ast.operator, right: Expr) -> Expr:
    if left.type is right.type is BOOL and type(op) in _BITWISE:
        symbol = {"&": "&&", "|": "||", "^": "!="}[_BITWISE[type(op)][0]]
        return Expr(
            f"{exact(body, left).within(PREFIX)} {symbol} {exact(body, right).within(PREFIX)}",
            BOOL,
            CHOICE,
        )
    if isinstance(left.type, Enum) and left.type == right.type and type(op) in _BITWISE:
        return binary(left, _BITWISE[type(op)][0], right, left.type, BITWISE)
    left, right = number(body, left), number(body, right)
    if FLOAT in (left.type, right.type) or isinstance(op, ast.Div):
        return _of_floats(body, left, op, right)
    x, y = known(left), known(right)
    if type(op) in _ON_CONSTANTS and x is not None and y is not None and 0 <= y <= 256:
        return literal(_ON_CONSTANTS[type(op)](x, y))
    if type(op) in _PLAIN:
        symbol, precedence, function = _PLAIN[type(op)]
        result = _extremes(function, bounds(left), bounds(right))
        if result.low == result.high and (bounds(left).is_big or bounds(right).is_big):
            return literal(result.low)
        if symbol != "*" and max(-bounds(right).low, bounds(right).high) <= COUNT.high:
            result = _as_loop_counter(result, bounds(left))
        return _apply(
            body, left, right, result, lambda a, b, t: binary(a, symbol, b, t, precedence)
        )
    if isinstance(op, ast.FloorDiv | ast.Mod):
        return _divide(body, left, right, isinstance(op, ast.Mod))
    if type(op) in _BITWISE:
        return _bitwise(body, left, right, *_BITWISE[type(op)])
    if isinstance(op, ast.Pow):
        return _power(body, left, right)
    if isinstance(op, ast.LShift | ast.RShift):
        return _shift(body, left, right, isinstance(op, ast.LShift))
    raise body.refusal("`@` has no meaning for numbers")


def negative(body: Body, value: Expr) -> Expr:
    value = number(body, value)
    if value.type is FLOAT:
        return Expr(f"-{value.within(ATOM)}", FLOAT, PREFIX)
    if (constant := known(value)) is not None:
        return literal(-constant)
    type = Int(-bounds(value).high, -bounds(value).low)
    return _apply(body, value, value, type, lambda a, _, t: Expr(f"-{a.within(ATOM)}", t, PREFIX))


def absolute(body: Body, value: Expr) -> Expr:
    value = number(body, value)
    if value.type is FLOAT:
        return Expr(f"std::abs({value.code})", FLOAT)

    def build(operand: Expr, _: Expr, type: Int) -> Expr:
        return Expr(f"{'' if type.is_big else 'std::'}abs({operand.code})", type)

    return _apply(body, value, value, Int(0, max(-bounds(value).low, bounds(value).high)), build)


def extremum(body: Body, name: str, left: Expr, right: Expr) -> Expr:
    left, right = number(body, left), number(body, right)
    if FLOAT in (left.type, right.type):
        return Expr(
            f"std::{name}({coerce(body, left, FLOAT).code}, {coerce(body, right, FLOAT).code})",
            FLOAT,
        )
    pick, first, second = min if name == "min" else max, bounds(left), bounds(right)

    def build(a: Expr, b: Expr, type: Int) -> Expr:
        explicit = "<int64_t>" if "int" in (a.spelling, b.spelling) else ""
        return Expr(f"std::{name}{explicit}({a.code}, {b.code})", type)

    result = Int(pick(first.low, second.low), pick(first.high, second.high))
    return _apply(body, left, right, result, build, are_alike=True)


def _apply(
    body: Body,
    left: Expr,
    right: Expr,
    result: Int,
    build: Callable[[Expr, Expr, Int], Expr],
    are_alike: bool = False,
) -> Expr:
    """Computes without a limit if an operand or the result needs it."""
    if not (result.is_big or bounds(left).is_big or bounds(right).is_big):
        is_wide = max(-result.low, result.high) >= 2**31
        if left.spelling == right.spelling == "int" and not is_wide and not are_alike:
            return build(left, right, result)._replace(spelling="int")
        return build(exact(body, left) if left.spelling == right.spelling else left, right, result)
    # The other operand of an operator converts by itself.
    if are_alike or not bounds(right).is_big:
        left = coerce(body, left, BIG)
    found = build(left, coerce(body, right, BIG) if are_alike else right, BIG)
    return found._replace(type=result) if result.is_big else Expr(f"int64_t({found.code})", result)


def _extremes(function: Callable[[Any, Any], Any], first: Int, second: Int) -> Int:
    corners = [function(x, y) for x in (first.low, first.high) for y in (second.low, second.high)]
    return BIG if any(one != one for one in corners) else Int(min(corners), max(corners))


def _as_loop_counter(result: Int, before: Int) -> Int:
    low = before.low if isinstance(before.low, AssumedBound) else result.low
    return Int(low, before.high if isinstance(before.high, AssumedBound) else result.high)


def _divide(body: Body, left: Expr, right: Expr, is_remainder: bool) -> Expr:
    dividend, divisor = bounds(left), bounds(right)
    if body.unit.for_jit and divisor.low <= 0 <= divisor.high:
        right = Expr(f"nonZero({exact(body, right).code})", divisor)
    if is_remainder:
        result = Int(min(divisor.low + 1, 0), max(divisor.high - 1, 0))
    else:
        flipped = Int(-dividend.high, -dividend.low) if divisor.low < 0 else dividend
        result = Int(min(dividend.low, flipped.low, 0), max(dividend.high, flipped.high, 0))
    if dividend.low >= 0 and divisor.low >= 0:
        symbol = "%" if is_remainder else "/"
        return _apply(body, left, right, result, lambda a, b, t: binary(a, symbol, b, t, PRODUCT))

    def build(a: Expr, b: Expr, type: Int) -> Expr:
        if not is_remainder:
            name = "floorDiv" if type.is_big else "llvm::divideFloorSigned"
        elif divisor.low > 0:
            name = "mod" if type.is_big else "llvm::mod"
        else:
            name = "floorMod" if type.is_big else "floorMod<int64_t>"
        return Expr(f"{name}({a.code}, {b.code})", type)

    return _apply(body, left, right, result, build, are_alike=True)


def _bitwise(body: Body, left: Expr, right: Expr, symbol: str, name: str) -> Expr:
    both = bounds(left), bounds(right)
    natural = [one.high for one in both if one.low >= 0]
    largest = max(max(-one.low - 1, one.high) for one in both)
    end = math.inf if largest == math.inf else 1 << int(largest).bit_length()
    result = Int(0 if len(natural) == 2 else -end, end - 1)
    if symbol == "&" and natural:
        result = Int(0, min(natural))

    def build(a: Expr, b: Expr, type: Int) -> Expr:
        if type.is_big:
            return Expr(f"applyBitwise({a.code}, {b.code}, std::bit_{name}<int64_t>())", type)
        return binary(a, symbol, b, type, BITWISE)

    return _apply(body, left, right, result, build, any(one.is_big for one in both))


def _power(body: Body, base: Expr, exponent: Expr) -> Expr:
    """A negative exponent, which gives a float in Python, fails an assertion."""
    size, high = max(-bounds(base).low, bounds(base).high, 1), bounds(exponent).high
    limit = size ** max(high, 0) if high <= 256 else math.inf
    if high < 0:
        raise body.refusal("a negative power is a float; write 1.0 / base ** n")
    code = f"powerOf({coerce(body, base, BIG).code}, {coerce(body, exponent, INT64).code})"
    type = Int(-limit if bounds(base).low < 0 else min(bounds(base).low, 1), limit)
    return Expr(code if type.is_big else f"int64_t({code})", type)


def _shift(body: Body, left: Expr, right: Expr, is_left: bool) -> Expr:
    value, count = bounds(left), bounds(right)
    if count.low >= 0 and count.high < 63 and not value.is_big:
        result = _extremes(operator.lshift if is_left else operator.rshift, value, count)
        if not result.is_big and (value.low >= 0 or not is_left):
            return binary(exact(body, left), "<<" if is_left else ">>", right, result, SHIFT)
    factor = _power(body, literal(2), right)
    if is_left and known(left) == 1:
        return factor
    return arithmetic(body, left, ast.Mult() if is_left else ast.FloorDiv(), factor)


def _of_floats(body: Body, left: Expr, op: ast.operator, right: Expr) -> Expr:
    if not isinstance(op, ast.Add | ast.Sub | ast.Mult | ast.Div):
        raise body.refusal("of the operators on floats, only +, -, * and / are translated")
    if FLOAT not in (left.type, right.type):
        raise body.refusal("`/` of two integers gives a float; write `//`, or float(x) / y")
    symbol, precedence, _ = _PLAIN.get(type(op), ("/", PRODUCT, None))
    left, right = coerce(body, left, FLOAT), coerce(body, right, FLOAT)
    if symbol == "/" and body.unit.for_jit:
        right = Expr(f"nonZero({right.code})", FLOAT)
    return binary(left, symbol, right, FLOAT, precedence)
