"""Terms over the integers, truth values and floats. Equal terms are one object.

An integer never wraps unless `wrap` says so, as in the interpreter and in Python. Each knows its
least and greatest value, so that it can also be printed as a bit vector that is wide enough.
"""

import functools
import itertools
import operator
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple, NoReturn, TypeAlias


class FloatSort(NamedTuple):
    exponent: int
    precision: int


Sort: TypeAlias = Literal["bool", "int"] | FloatSort
Integer: TypeAlias = "Term | int"


class Term:
    """`==` is identity; `equal` makes a term. On truth values, `&`, `|` and `~` are logical."""

    __slots__ = ("__weakref__", "data", "high", "low", "operands", "operator", "serial", "sort")
    operator: str
    operands: tuple["Term", ...]
    data: Any
    sort: Sort
    low: int
    high: int
    serial: int

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value")

    def __add__(self, other: Integer) -> "Term":
        return _linear([(1, self), (1, term(other))])

    def __sub__(self, other: Integer) -> "Term":
        return _linear([(1, self), (-1, term(other))])

    def __rsub__(self, other: int) -> "Term":
        return term(other) - self

    def __neg__(self) -> "Term":
        return _linear([(-1, self)])

    def __mul__(self, other: Integer) -> "Term":
        lhs, rhs = _ordered(self, term(other))
        if is_known(lhs) or is_known(rhs):
            return _linear([(lhs.low, rhs) if is_known(lhs) else (rhs.low, lhs)])
        return _integer("*", (lhs, rhs), _corners(operator.mul, lhs, rhs))

    __radd__, __rmul__ = __add__, __mul__

    def __lt__(self, other: Integer) -> "Term":
        difference = self - other
        if difference.high < 0 or difference.low >= 0:
            return truth(difference.high < 0)
        return _made("<", (self, term(other)), "bool")

    def __gt__(self, other: Integer) -> "Term":
        return term(other) < self

    def __le__(self, other: Integer) -> "Term":
        return ~(self > other)

    def __ge__(self, other: Integer) -> "Term":
        return ~(self < other)

    def __invert__(self) -> "Term":
        if self.operator == "not":
            return self.operands[0]
        return truth(self is FALSE) if self.operator == "truth" else _made("not", (self,), "bool")

    def __and__(self, other: "Term") -> "Term":
        return every([self, other])

    def __or__(self, other: "Term") -> "Term":
        return some([self, other])


_terms: weakref.WeakValueDictionary[object, Term] = weakref.WeakValueDictionary()
_serials = itertools.count()


def _made(
    name: str, operands: tuple[Term, ...], sort: Sort, data: Any = None, low: int = 0, high: int = 0
) -> Term:
    key = name, operands, sort, data, low, high
    if (found := _terms.get(key)) is None:
        found = _terms[key] = Term()
        found.operator, found.operands, found.sort, found.data, found.low, found.high = key
        found.serial = next(_serials)
    return found


def _integer(
    name: str, operands: tuple[Term, ...], extremes: Iterable[int], data: Any = None
) -> Term:
    low, *_, high = sorted([*extremes] * 2)
    return term(low) if low == high else _made(name, operands, "int", data, low, high)


def _ordered(*terms: Term) -> tuple[Term, ...]:
    return tuple(sorted(terms, key=lambda one: one.serial))


def _corners(function: Any, lhs: Term, rhs: Term) -> list[int]:
    return [function(x, y) for x in (lhs.low, lhs.high) for y in (rhs.low, rhs.high)]


FALSE, TRUE = (_made("truth", (), "bool", value) for value in (False, True))


def truth(value: object) -> Term:
    return TRUE if value else FALSE


def term(number: Integer) -> Term:
    if isinstance(number, Term):
        return number
    return _made("number", (), "int", None, int(number), int(number))


def is_known(number: Term) -> bool:
    return number.operator == "number"


def unknown(name: str, low: int, high: int, *arguments: Term) -> Term:
    """With arguments, of 64 bits, it is an uninterpreted function. A name has one range."""
    return _integer("unknown", arguments, (low, high), name)


def flag(name: str, *arguments: Term) -> Term:
    return _made("unknown", arguments, "bool", name)


def applied(function: str, sort: Sort, *operands: Term) -> Term:
    """One of SMT-LIB's functions on floats, such as "fp.add RNE"."""
    return _made("float", operands, sort, function)


def converted(name: str, sort: Sort, operand: Term, width: int = 0) -> Term:
    """`name` is "from bits", "from integer" or "to integer", which gives `width` signed bits."""
    half = 1 << width >> 1
    return _made(name, (operand,), sort, width, -half, max(half - 1, 0))


def parts_of(roots: Iterable[Term]) -> Iterator[Term]:
    pending, seen = list(roots), set[Term]()
    while pending:
        if (one := pending.pop()) not in seen:
            seen.add(one)
            pending += one.operands
            yield one


# Logic


def every(conditions: Iterable[Term]) -> Term:
    listed = dict.fromkeys(one for one in conditions if one is not TRUE)
    if FALSE in listed or any(x.operator == "not" and x.operands[0] in listed for x in listed):
        return FALSE
    if len(listed) < 2:
        return next(iter(listed), TRUE)
    return _made("and", _ordered(*listed), "bool")


def some(conditions: Iterable[Term]) -> Term:
    return ~every(~one for one in conditions)


def choose(condition: Term, if_true: Integer, if_false: Integer) -> Term:
    first, second = term(if_true), term(if_false)
    if condition.operator == "truth" or first is second:
        return first if condition is TRUE else second
    if condition.operator == "not":
        return choose(~condition, second, first)
    if first.sort == "bool":
        return (condition & first) | (~condition & second)
    low, high = min(first.low, second.low), max(first.high, second.high)
    return _made("ite", (condition, first, second), first.sort, None, low, high)


def equal(first: Integer, second: Integer) -> Term:
    """Floats are equal if both are NaNs, and not if they are zeros of different signs."""
    lhs, rhs = term(first), term(second)
    if lhs is rhs:
        return TRUE
    if lhs.sort == "bool":
        return choose(lhs, rhs, ~rhs)
    if lhs.sort == "int":
        difference = lhs - rhs
        if is_known(difference) or not difference.low <= 0 <= difference.high:
            return truth(difference.low == difference.high == 0)
        if lhs.operator == "ite" and all(map(is_known, (rhs, *lhs.operands[1:]))):
            return choose(lhs.operands[0], *(equal(one, rhs) for one in lhs.operands[1:]))
    return _made("=", _ordered(lhs, rhs), "bool")


def within(number: Term, low: Integer, high: Integer) -> Term:
    return (number >= low) & (number <= high)


# Arithmetic


def summands(number: Term) -> list[tuple[int, Term]]:
    """Each with its factor."""
    is_sum = number.operator == "+"
    return list(zip(number.data, number.operands, strict=True)) if is_sum else [(1, number)]


def _linear(parts: Iterable[tuple[int, Term]]) -> Term:
    factors: dict[Term, int] = {}
    constant = 0
    for outer, part in parts:
        for inner, atom in summands(part):
            if is_known(atom):
                constant += outer * inner * atom.low
            else:
                factors[atom] = factors.get(atom, 0) + outer * inner
    atoms = [one for one in _ordered(*factors) if factors[one]]
    if not constant and [factors[one] for one in atoms] == [1]:
        return atoms[0]
    ends = [sorted((factors[one] * one.low, factors[one] * one.high)) for one in atoms]
    extremes = (constant + sum(pair[side] for pair in ends) for side in (0, 1))
    last = (term(constant),) if constant else ()
    return _integer("+", (*atoms, *last), extremes, (*map(factors.get, atoms), *[1] * len(last)))


def total(numbers: Iterable[Integer]) -> Term:
    return _linear((1, term(one)) for one in numbers)


def product(numbers: Iterable[Term]) -> Term:
    return functools.reduce(operator.mul, _ordered(*numbers), term(1))


def narrowed(number: Term, low: int, high: int) -> Term:
    """The number if it is in that range, and else any that is."""
    if low <= number.low and number.high <= high:
        return number
    if number.high < low or high < number.low:
        return term(low)
    low, high = max(low, number.low), min(high, number.high)
    return _integer("ite", (within(number, low, high), number, term(low)), (low, high))


def wrap(number: Term, width: int, is_signed: bool = True) -> Term:
    modulus = 1 << width
    least = -(modulus >> 1) if is_signed else 0
    if least <= number.low and number.high < least + modulus:
        return number
    number = _linear(
        (factor, one.operands[0] if one.operator == "wrap" and one.data >= width else one)
        for factor, one in summands(number)
    )
    turns = (number.low - least) // modulus
    if turns == (number.high - least) // modulus and (not turns or is_known(number)):
        return number - turns * modulus
    return _integer("wrap", (number,), (least, least + modulus - 1), width)


def least(first: Term, second: Term) -> Term:
    return _either(first < second, first, second, min)


def greatest(first: Term, second: Term) -> Term:
    return _either(first < second, second, first, max)


def _either(condition: Term, first: Term, second: Term, pick: Any) -> Term:
    if condition.operator == "truth":
        return choose(condition, first, second)
    extremes = pick(first.low, second.low), pick(first.high, second.high)
    return _integer("ite", (condition, first, second), extremes)


def magnitude(number: Term) -> Term:
    if number.low >= 0 or number.high <= 0:
        return number if number.low >= 0 else -number
    return _integer("ite", (number < 0, -number, number), (0, max(-number.low, number.high)))


def _divisor(number: Term) -> Term:
    """1 stands in for 0, which the caller rules out."""
    if number.low == 0:
        return narrowed(number, 1, max(number.high, 1))
    return choose(equal(number, 0), 1, number)


def _truncated(lhs: int, rhs: int) -> int:
    return lhs // rhs if (lhs < 0) == (rhs < 0) else -(-lhs // rhs)


def quotient(lhs: Term, rhs: Term) -> Term:
    """Rounded towards zero."""
    rhs = _divisor(rhs)
    if is_known(rhs) and abs(rhs.low) == 1:
        return lhs * rhs
    if lhs.low >= 0 and (bits := _log2(rhs)) is not None:
        return shift_right(lhs, term(bits))
    if rhs.low > 0 or rhs.high < 0:
        return _integer("quotient", (lhs, rhs), _corners(_truncated, lhs, rhs))
    size = max(-lhs.low, lhs.high)
    return _integer("quotient", (lhs, rhs), (-size, size))


def remainder(lhs: Term, rhs: Term) -> Term:
    rhs = _divisor(rhs)
    if lhs.low >= 0 and (bits := _log2(rhs)) is not None:
        return wrap(lhs, bits, is_signed=False)
    if is_known(step := quotient(lhs, rhs)):
        return lhs - step * rhs
    size = max(-rhs.low, rhs.high) - 1
    extremes = max(min(lhs.low, 0), -size), min(max(lhs.high, 0), size)
    return _integer("remainder", (lhs, rhs), extremes)


def _log2(number: Term) -> int | None:
    is_power = is_known(number) and number.low > 0 and number.low.bit_count() == 1
    return number.low.bit_length() - 1 if is_power else None


def _was_rounded_up(lhs: Term, rhs: Term) -> Term:
    return ~equal(lhs < 0, rhs < 0) & ~equal(remainder(lhs, rhs), 0)


def floor_divide(lhs: Term, rhs: Term) -> Term:
    if (bits := _log2(rhs)) is not None:
        return shift_right(lhs, term(bits))
    rhs = _divisor(rhs)
    return quotient(lhs, rhs) - choose(_was_rounded_up(lhs, rhs), 1, 0)


def ceil_divide(lhs: Term, rhs: Term) -> Term:
    rhs = _divisor(rhs)
    was_rounded_down = equal(lhs < 0, rhs < 0) & ~equal(remainder(lhs, rhs), 0)
    return quotient(lhs, rhs) + choose(was_rounded_down, 1, 0)


def modulo(lhs: Term, rhs: Term) -> Term:
    """With the sign of the divisor."""
    if (bits := _log2(rhs)) is not None:
        return wrap(lhs, bits, is_signed=False)
    rhs = _divisor(rhs)
    result = remainder(lhs, rhs) + choose(_was_rounded_up(lhs, rhs), rhs, 0)
    return narrowed(result, min(rhs.low + 1, 0), max(rhs.high - 1, 0))


def shift_left(number: Term, by: Term) -> Term:
    """`by` is not negative, and has a small bound."""
    if is_known(by):
        return number * (1 << by.low)
    return _integer("<<", (number, by), _corners(operator.lshift, number, by))


def shift_right(number: Term, by: Term) -> Term:
    if by.high == 0:
        return number
    return _integer(">>", (number, by), _corners(operator.rshift, number, by))


def signed_width(number: Term) -> int:
    return max(~number.low, number.high, 0).bit_length() + 1


def bitwise(name: Literal["and", "or", "xor"], first: Term, second: Term) -> Term:
    lhs, rhs = _ordered(first, second)
    if lhs is rhs:
        return term(0) if name == "xor" else lhs
    if is_known(lhs) and is_known(rhs):
        return term(getattr(operator, f"__{name}__")(lhs.low, rhs.low))
    for one, other in ((lhs, rhs), (rhs, lhs)):
        if one.low >= -1 and one.high <= 0:
            cases: dict[str, tuple[Integer, Integer]] = {
                "and": (0, other),
                "or": (other, -1),
                "xor": (other, -1 - other),
            }
            return choose(equal(one, 0), *cases[name])
        if name == "and" and (bits := _log2(one + 1)) is not None:
            return wrap(other, bits, is_signed=False)
    half = 1 << max(signed_width(lhs), signed_width(rhs)) - 1
    naturals = [one.high for one in (lhs, rhs) if one.low >= 0]
    extremes = (0 if naturals[1:] else -half), half - 1
    return _integer(
        f"bv{name}", (lhs, rhs), (0, min(naturals)) if name == "and" and naturals else extremes
    )


def bit_length(natural: Term) -> Term:
    length = term(0)
    for bit in range(natural.high.bit_length()):
        length = choose(natural >= 1 << bit, bit + 1, length)
    return length


def bit_count(natural: Term) -> Term:
    bits = range(natural.high.bit_length())
    return total(wrap(shift_right(natural, term(bit)), 1, is_signed=False) for bit in bits)
