"""Lowers integer arithmetic: to `int64_t` where the bounds allow, and else to `DynamicAPInt`."""

from dataclasses import replace

from shapetools.translate.spelling import spelling_of
from shapetools.translate.transforms.conversions import as_known, convert, exact
from shapetools.translate.tree import (
    Application,
    Expr,
    Intrinsic,
    Operator,
    P,
    cpp,
    having,
    literal,
)
from shapetools.translate.types import BIG, INT64, Int, known, present

PRIMITIVES = (
    P.ADD, P.SUB, P.MUL, P.FLOOR_DIV, P.MOD, P.POW, P.BIT_AND, P.BIT_OR, P.BIT_XOR, P.SHIFT_LEFT,
    P.SHIFT_RIGHT, P.NEGATE, P.ABS, P.MIN, P.MAX, P.GCD, P.BIT_LENGTH, P.BIT_COUNT,
)  # fmt: skip
_BITWISE = {P.BIT_AND: "and", P.BIT_OR: "or", P.BIT_XOR: "xor"}


def bounds_of(value: Expr) -> Int:
    assert isinstance(value.type, Int)
    return value.type


def integer(value: Expr) -> Expr:
    """With the bounds that are known of it, and in 64 bits if those allow."""
    value = as_known(value)
    value = value if isinstance(value.type, Int) else convert(value, INT64)
    have, knowledge = bounds_of(value), present(value.known)
    if not isinstance(knowledge, Int):
        return value
    bounds = Int(max(have.low, knowledge.low), min(have.high, knowledge.high))
    bounds = knowledge if bounds.low > bounds.high else bounds
    if have.is_big and not bounds.is_big:
        return cpp("static_cast<int64_t>(x)", bounds, x=value)
    return value if have.is_big else replace(value, type=replace(bounds, spelling=have.spelling))


def is_unsigned(value: Expr) -> bool:
    return isinstance(value.type, Int) and value.type.spelling in ("size_t", "unsigned", "uint64_t")


def signed(value: Expr) -> Expr:
    value = integer(value)
    if not is_unsigned(value):
        return value
    return exact(value, replace(bounds_of(value), spelling=""))


def index(value: Expr) -> Expr:
    """For a parameter of any built-in integer type."""
    value = integer(value)
    return convert(value, INT64) if bounds_of(value).is_big else value


def _is_big(*values: Expr) -> bool:
    return any(bounds_of(one).is_big for one in values)


def _wide(value: Expr) -> Expr:
    return convert(value, BIG)


def _narrowed(found: Intrinsic, result: Int) -> Expr:
    """`found` is computed without a limit."""
    if result.is_big:
        return replace(found, type=result)
    return cpp("static_cast<int64_t>(x)", result, x=found)


def _function(name: str, wide_name: str, result: Int, *operands: Expr) -> Expr:
    names = ["x", "y"][: len(operands)]
    if result.is_big or _is_big(*operands):
        given = dict(zip(names, map(_wide, operands), strict=True))
        return _narrowed(cpp(f"{wide_name}({', '.join(names)})", BIG, **given), result)
    if name in ("std::min", "std::max", "std::gcd") and any(spelling_of(x.type) for x in operands):
        name += "<int64_t, int64_t>" if name == "std::gcd" else "<int64_t>"
    return cpp(f"{name}({', '.join(names)})", result, **dict(zip(names, operands, strict=True)))


def _binary(left: Expr, symbol: str, right: Expr, result: Int) -> Expr:
    code = f"x {symbol} y"
    if result.is_big or _is_big(left, right):
        # The other operand of an operator converts by itself.
        left = left if _is_big(right) else _wide(left)
        return _narrowed(having(cpp(code, BIG, x=left, y=right), name="binary"), result)
    if spelling_of(left.type) == spelling_of(right.type) == "int":
        if max(-result.low, result.high) < 2**31:
            return cpp(code, replace(result, spelling="int"), x=left, y=right)
        left = exact(left, INT64)
    return having(cpp(code, result, x=left, y=right), name="binary")


def lower(node: Operator) -> Expr:
    result, primitive = node.type, node.primitive
    assert isinstance(result, Int)
    result = replace(result, spelling="")
    given = [integer(one) for one in node.operands]
    is_natural = min(result.low, *(bounds_of(one).low for one in given)) >= 0
    is_count = is_natural and primitive in (P.ADD, P.SUB) and result.high < 2**40
    if is_count and any(map(is_unsigned, given)) and all(spelling_of(one.type) for one in given):
        size = replace(result, spelling="size_t")
        return cpp(f"x {primitive.value} y", size, x=given[0], y=given[1])
    left, *rest = map(signed, given)
    match primitive:
        case P.NEGATE if result.is_big or _is_big(left):
            return _narrowed(cpp("-x", BIG, x=_wide(left)), result)
        case P.NEGATE:
            return cpp("-x", result, x=exact(left, INT64))
        case P.ABS:
            return _function("std::abs", "abs", result, left)
        case P.BIT_LENGTH | P.BIT_COUNT:
            return _bits(left, primitive is P.BIT_LENGTH, result)
    (right,) = rest
    match primitive:
        case P.ADD | P.SUB | P.MUL:
            return _binary(left, primitive.value, right, result)
        case P.MIN | P.MAX:
            name = f"std::{primitive.value}"
            return _function(name, name, result, left, right)
        case P.GCD:
            return _function("std::gcd", "gcd", result, left, right)
        case P.FLOOR_DIV | P.MOD:
            return _divide(left, right, primitive is P.MOD, result)
        case P.POW:
            return _power(left, right, result)
        case P.SHIFT_LEFT | P.SHIFT_RIGHT:
            return _shift(left, right, primitive is P.SHIFT_LEFT, result)
    if not _is_big(left, right):
        return _binary(left, primitive.value, right, result)
    code = f"applyBitwise(x, y, std::bit_{_BITWISE[primitive]}<int64_t>())"
    return _narrowed(cpp(code, BIG, x=_wide(left), y=_wide(right)), result)


def _divide(left: Expr, right: Expr, is_remainder: bool, result: Int) -> Expr:
    dividend, divisor = bounds_of(left), bounds_of(right)
    if divisor.low <= 0 <= divisor.high:
        right = having(cpp("x", right.type, x=right), checked="nonZero(x)")
    if dividend.low >= 0 and divisor.low >= 0:
        return _binary(left, "%" if is_remainder else "/", right, result)
    if not is_remainder:
        return _function("llvm::divideFloorSigned", "floorDiv", result, left, right)
    if divisor.low > 0:
        return _function("llvm::mod", "mod", result, left, right)
    return _function("floorMod<int64_t>", "floorMod", result, left, right)


def _power(base: Expr, exponent: Expr, result: Int) -> Expr:
    """A negative exponent, which gives a float in Python, fails an assertion."""
    if known(base.type) == 2 and not result.is_big:
        checked = "" if bounds_of(exponent).low >= 0 else "int64_t(1) << natural(n)"
        return having(cpp("int64_t(1) << n", result, n=index(exponent)), checked=checked)
    if known(exponent.type) == 2 and not isinstance(base, Application):
        return _binary(base, "*", base, result)
    return _narrowed(cpp("powerOf(x, n)", BIG, x=_wide(base), n=index(exponent)), result)


def _shift(left: Expr, right: Expr, is_left: bool, result: Int) -> Expr:
    value, count = bounds_of(left), bounds_of(right)
    is_defined = count.low >= 0 and count.high < 63 and (value.low >= 0 or not is_left)
    if is_defined and not (value.is_big or result.is_big):
        return cpp(f"x {'<<' if is_left else '>>'} n", result, x=exact(left, INT64), n=right)
    largest = 2**count.high if 0 <= count.high < 63 else BIG.high
    factor = _power(literal(2), right, Int(1, largest))
    if not is_left:
        return _divide(left, factor, False, result)
    if known(left.type) == 1 and bounds_of(factor).is_big == result.is_big:
        return convert(factor, result)
    return _binary(left, "*", factor, result)


def _bits(value: Expr, is_length: bool, result: Int) -> Expr:
    if _is_big(value):
        code = f"getSignedBits(x).abs().{'getActiveBits' if is_length else 'popcount'}()"
        return cpp(code, replace(result, spelling="unsigned"), x=value)
    size = "llvm::AbsoluteValue(x)" if bounds_of(value).low < 0 else "x"
    code = f"llvm::{'bit_width' if is_length else 'popcount'}<uint64_t>({size})"
    return cpp(code, replace(result, spelling="int"), x=value)
