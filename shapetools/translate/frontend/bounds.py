"""Interval arithmetic: the bounds of the integers that Python's operators give."""

import math
import operator
from collections.abc import Callable
from typing import Any

from shapetools.translate.tree import P, Primitive
from shapetools.translate.types import BIG, COUNT, NEVER, AssumedBound, Int, Type

MIRRORED = {P.LT: P.GT, P.GT: P.LT, P.LE: P.GE, P.GE: P.LE}
OPPOSITE = {P.LT: P.GE, P.GE: P.LT, P.GT: P.LE, P.LE: P.GT}
_MAX_EXPONENT = 256


def magnitude(bounds: Int) -> Any:
    return max(-bounds.low, bounds.high)


def of_binary(primitive: Primitive, left: Int, right: Int) -> Int:
    match primitive:
        case P.ADD | P.SUB:
            result = _extremes(operator.add if primitive is P.ADD else operator.sub, left, right)
            return _as_loop_counter(result, left) if magnitude(right) <= COUNT.high else result
        case P.MUL:
            return _extremes(lambda x, y: x * y if x and y else 0, left, right)
        case P.MIN | P.MAX:
            pick = min if primitive is P.MIN else max
            return Int(pick(left.low, right.low), pick(left.high, right.high))
        case P.GCD:
            return Int(0, max(magnitude(left), magnitude(right)))
        case P.MOD:
            return Int(min(right.low + 1, 0), max(right.high - 1, 0))
        case P.FLOOR_DIV:
            flipped = Int(-left.high, -left.low) if right.low < 0 else left
            return Int(min(left.low, flipped.low, 0), max(left.high, flipped.high, 0))
        case P.POW:
            size, high = max(magnitude(left), 1), max(right.high, 0)
            limit = size**high if high <= _MAX_EXPONENT else (1 if size == 1 else math.inf)
            return Int(-limit if left.low < 0 else min(left.low, 1), limit)
        case P.SHIFT_LEFT:
            return of_binary(P.MUL, left, of_binary(P.POW, Int(2, 2), right))
        case P.SHIFT_RIGHT:
            if left.is_big or right.low < 0:
                return Int(min(left.low, 0), max(left.high, 0))
            return _extremes(operator.rshift, left, Int(min(right.low, 64), min(right.high, 64)))
    return _of_bitwise(primitive, left, right)


def _extremes(function: Callable[[Any, Any], Any], first: Int, second: Int) -> Int:
    try:
        xs, ys = (first.low, first.high), (second.low, second.high)
        corners = [function(x, y) for x in xs for y in ys]
    except OverflowError:  # An infinity has met an integer that no float holds.
        return BIG
    return BIG if any(one != one for one in corners) else Int(min(corners), max(corners))


def _as_loop_counter(result: Int, before: Int) -> Int:
    low = before.low if isinstance(before.low, AssumedBound) else result.low
    return Int(low, before.high if isinstance(before.high, AssumedBound) else result.high)


def _of_bitwise(primitive: Primitive, left: Int, right: Int) -> Int:
    natural = [one.high for one in (left, right) if one.low >= 0]
    if primitive is P.BIT_AND and natural:
        return Int(0, stated(min(natural)))
    largest = max(max(-one.low - 1, one.high) for one in (left, right))
    end = math.inf if largest == math.inf else 1 << int(largest).bit_length()
    return Int(0 if len(natural) == 2 else -end, end - 1)


def stated(bound: Any) -> Any:
    """A bound that holds whatever is assumed."""
    return int(bound) if isinstance(bound, AssumedBound) else bound


def related(number: Int, relation: Primitive | None, other: Int) -> Type:
    """What is left of an integer that stands in that relation to another. None is `!=`."""
    low, high = number.low, number.high
    if relation in (P.LT, P.LE, P.EQ):
        high = min(high, other.high - (relation is P.LT))
    if relation in (P.GT, P.GE, P.EQ):
        low = max(low, other.low + (relation is P.GT))
    if relation is None and other.low == other.high:
        low, high = low + (low == other.low), high - (high == other.low)
    if (low, high) == (number.low, number.high):
        return number
    low = max(low, 0) if number.is_size and low > number.low else low
    return Int(low, high, is_size=number.is_size and low < 0) if low <= high else NEVER
