"""Symbolic integers: an `Extent` is a polynomial with integer coefficients over `Atom`s.

The arithmetic is that of unbounded integers. Where a machine integer may overflow, its value is a
"wrap" atom around the exact polynomial. Terms are interned, so they compare and hash by identity.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeAlias
from weakref import WeakValueDictionary

from shapetools.analysis.sources import Naming, Source, default_name, print_source

MAX_INDEX = 2**63 - 1

memoized = functools.lru_cache(maxsize=1024)
"""For a pure function of terms. A model repeats the same few computations in every layer."""


class Term:
    """The base of `Atom`, `Extent` and `Condition`."""

    __slots__ = ("__weakref__", "_order", "_size", "_symbols")
    _all: ClassVar[WeakValueDictionary[object, Any]] = WeakValueDictionary()
    _order: tuple[Any, ...]
    _size: int
    _symbols: frozenset[Source]

    def _register(self, identity: object, parts: Sequence["Term"]) -> Self:
        if len(parts) == 1:
            self._size, self._symbols = 1 + parts[0]._size, parts[0]._symbols
        else:
            self._size = 1 + sum([part._size for part in parts])
            self._symbols = frozenset().union(*[part._symbols for part in parts])
        found: Self = self._all.setdefault(identity, self)
        return found

    def _print(self, name: Naming) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self._print(default_name)

    __repr__ = __str__


def order_of(term: Term) -> tuple[Any, ...]:
    return term._order


def size_of(term: "Term | bool") -> int:
    return 0 if isinstance(term, bool) else term._size


def symbols_in(term: "Term | bool") -> frozenset[Source]:
    """The sources of all symbols and flags in `term`, at any depth."""
    return frozenset() if isinstance(term, bool) else term._symbols


class Atom(Term):
    """A symbol, or an operation that a polynomial cannot express. It lies in [low, high].

    `kind` is "symbol", "wrap", "quotient", "min", "max", "choice", "broadcast", or the name of an
    op that the analysis leaves uninterpreted.
    """

    __slots__ = ("bits", "high", "kind", "low", "operands", "source")
    kind: str
    operands: tuple[Any, ...]
    source: Source | None
    low: int
    high: int
    bits: int

    def _print(self, name: Naming) -> str:
        return _print_atom(self, name, is_factor=False)


def atom(kind: str, operands: tuple[Any, ...], low: int, high: int, bits: int = 0) -> "Extent":
    is_symbol = kind == "symbol"
    identity = (kind, operands, low, high, bits)
    made = Term._all.get(identity)
    if made is None:
        made = Atom()
        made.kind, made.low, made.high, made.bits = kind, low, high, bits
        made.source, made.operands = (operands[0], ()) if is_symbol else (None, operands)
        inner = operands if is_symbol else tuple(map(order_of, operands))
        made._order = (0 if is_symbol else 1 + sum(map(size_of, operands)), kind, bits, inner)
        made = made._register(identity, made.operands)
        if is_symbol:
            made._symbols = frozenset(operands)
    return extent_of_atom(made)


def extent_of_atom(part: Atom) -> "Extent":
    return Term._all.get((((part,), 1),)) or polynomial({(part,): 1})


Monomial: TypeAlias = tuple[Atom, ...]


class Extent(Term):
    """A symbolic integer. `+`, `-`, `*` and `//` work on extents and integers, as on an `index`.

    `==` tests whether two extents are the same expression. `Shapes.equal` also uses the run-time
    checks that have passed.
    """

    __slots__ = ("_atom", "_high", "_low", "_terms")
    _terms: tuple[tuple[Monomial, int], ...]
    _atom: Atom | None
    _low: int
    _high: int

    @property
    def constant(self) -> int | None:
        """The integer, if the extent is a constant."""
        return self._low if self._size == 1 else None

    def __add__(self, other: "Extent | int") -> "Extent":
        return _as_index(plus, self, other)

    def __sub__(self, other: "Extent | int") -> "Extent":
        return _as_index(minus, self, other)

    def __rsub__(self, other: int) -> "Extent":
        return _as_index(minus, other, self)

    def __mul__(self, other: "Extent | int") -> "Extent":
        return _as_index(times, self, other)

    def __floordiv__(self, other: "Extent | int") -> "Extent":
        return _as_index(quotient, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, int) and self.constant == other)

    __hash__ = Term.__hash__

    def _print(self, name: Naming) -> str:
        return _print_polynomial(self, name)


def _as_index(
    operation: Callable[[Extent, Extent], Extent], lhs: Extent | int, rhs: Extent | int
) -> Extent:
    for operand in (lhs, rhs):
        if not isinstance(operand, Extent | int):
            raise TypeError(f"an extent goes with extents and integers, not {operand!r}")
    return wrapped(operation(extent_of(lhs), extent_of(rhs)), 64)


def terms_of(extent: Extent) -> tuple[tuple[Monomial, int], ...]:
    """Each monomial with its coefficient, in descending order, and so with the constant last."""
    return extent._terms


def range_of(extent: Extent) -> tuple[int, int]:
    return extent._low, extent._high


def only_atom(extent: Extent) -> Atom | None:
    return extent._atom


def symbol_in(extent: Extent) -> Atom | None:
    """The symbol, if `extent` is a single symbol."""
    part = extent._atom
    return part if part and part.source else None


@memoized
def atoms_in(extent: Extent) -> tuple[Atom, ...]:
    return tuple(dict.fromkeys(part for monomial, _ in extent._terms for part in monomial))


def polynomial(coefficients: Mapping[Monomial, int]) -> Extent:
    terms = [(monomial, number) for monomial, number in coefficients.items() if number]
    if len(terms) > 1:
        terms.sort(key=lambda term: _rank_of(term[0]), reverse=True)
    identity = tuple(terms)
    if (found := Term._all.get(identity)) is not None:
        return found  # type: ignore[no-any-return]
    made = Extent()
    made._terms = identity
    match identity:
        case [([only], 1)]:
            made._atom = only
        case _:
            made._atom = None
    made._order = tuple([(_rank_of(monomial), number) for monomial, number in terms])
    made._low, made._high = interval(made, {})
    return made._register(identity, [part for monomial, _ in terms for part in monomial])


def _rank_of(monomial: Monomial) -> tuple[Any, ...]:
    return len(monomial), tuple([part._order for part in monomial])


def interval(extent: Extent, ranges: Mapping[Atom, tuple[int, int]]) -> tuple[int, int]:
    """A lower and an upper bound of `extent`. `ranges` overrides the bounds of some atoms."""
    least = greatest = 0
    for monomial, number in extent._terms:
        low = high = number
        for part in monomial:
            first, last = ranges.get(part) or (part.low, part.high)
            corners = low * first, low * last, high * first, high * last
            low, high = min(corners), max(corners)
        least, greatest = least + low, greatest + high
    return least, greatest


@memoized
def extent_of(number: Extent | int) -> Extent:
    return number if isinstance(number, Extent) else polynomial({(): int(number)})


ZERO, ONE = extent_of(0), extent_of(1)


@memoized
def plus(lhs: Extent, rhs: Extent, sign: int = 1) -> Extent:
    total = dict(lhs._terms)
    for monomial, number in rhs._terms:
        total[monomial] = total.get(monomial, 0) + sign * number
    return polynomial(total)


def minus(lhs: Extent, rhs: Extent) -> Extent:
    return plus(lhs, rhs, -1)


@memoized
def times(lhs: Extent, rhs: Extent) -> Extent:
    total: dict[Monomial, int] = {}
    for left, first in lhs._terms:
        for right, second in rhs._terms:
            monomial = tuple(sorted(left + right, key=order_of))
            total[monomial] = total.get(monomial, 0) + first * second
    return polynomial(total)


def substituted(extent: Extent, values: Mapping[Atom, Extent]) -> Extent:
    total: dict[Monomial, int] = {}
    for monomial, number in extent._terms:
        kept = tuple([part for part in monomial if part not in values])
        factors = [values[part] for part in monomial if part in values]
        product = functools.reduce(times, factors) if factors else ONE
        for rest, factor in product._terms:
            key = tuple(sorted(kept + rest, key=order_of)) if kept and rest else kept + rest
            total[key] = total.get(key, 0) + number * factor
    return polynomial(total)


@memoized
def exact_quotient(dividend: Extent, divisor: Extent) -> Extent | None:
    """Polynomial long division. None if there is a remainder."""
    if divisor is ZERO:
        return None
    (leading, factor), quotient = divisor._terms[0], ZERO
    while dividend is not ZERO:
        monomial, number = dividend._terms[0]
        rest = list(monomial)
        if number % factor or any(leading.count(part) > rest.count(part) for part in leading):
            return None
        for part in leading:
            rest.remove(part)
        step = polynomial({tuple(rest): number // factor})
        quotient, dividend = plus(quotient, step), minus(dividend, times(step, divisor))
    return quotient


@memoized
def quotient(dividend: Extent, divisor: Extent) -> Extent:
    """Floor division. Division by zero is undefined behaviour, so any result is right for it."""
    if (exact := exact_quotient(dividend, divisor)) is not None:
        return exact
    number = divisor.constant
    if number is None or number == 0:
        low, high = range_of(dividend)
        largest = max(-low, high)
        is_natural = low >= 0 and range_of(divisor)[0] >= 0
        return atom("quotient", (dividend, divisor), 0 if is_natural else -largest, largest)
    if number < 0:
        return quotient(minus(ZERO, dividend), extent_of(-number))
    whole = polynomial({key: n // number for key, n in terms_of(dividend) if n % number == 0})
    rest = minus(dividend, times(whole, divisor))
    low, high = (end // number for end in range_of(rest))
    part = extent_of(low) if low == high else atom("quotient", (rest, divisor), low, high)
    return plus(whole, part)


@memoized
def split(extent: Extent) -> tuple[int, Extent, int]:
    """Writes `extent` as `factor * core + offset`. All multiples of a polynomial share one core."""
    if extent._atom:
        return 1, extent, 0
    terms = dict(extent._terms)
    offset = terms.pop((), 0)
    factor = math.gcd(*terms.values())
    if terms and extent._terms[0][1] < 0:
        factor = -factor
    return factor, polynomial({key: number // factor for key, number in terms.items()}), offset


def signed_range(bits: int) -> tuple[int, int]:
    return -(1 << bits - 1), (1 << bits - 1) - 1


@memoized
def unwrapped(extent: Extent, bits: int) -> Extent:
    """Replaces "wrap" atoms by their operands. The result equals `extent` modulo 2^bits."""
    wraps = (part for part in atoms_in(extent) if part.kind == "wrap" and part.bits >= bits)
    inner = {part: part.operands[0] for part in wraps}
    return substituted(extent, inner) if inner else extent


@memoized
def wrapped(extent: Extent, bits: int) -> Extent:
    """The value of `extent` after truncation to a signed integer of this width."""
    low, high = signed_range(bits)
    extent = unwrapped(extent, bits)
    if not low <= extent._low <= extent._high <= high:
        extent = polynomial({key: (n - low) % (1 << bits) + low for key, n in extent._terms})
    if low <= extent._low <= extent._high <= high:
        return extent
    return atom("wrap", (extent,), low, high, bits)


def print_term(term: Term | bool, name: Naming = default_name) -> str:
    return str(term).lower() if isinstance(term, bool) else term._print(name)


def print_number(number: int) -> str:
    """A large power of two, or its predecessor, is printed as such: `2^63 - 1`."""
    for offset, suffix in ((0, ""), (1, " - 1")):
        if number > 1 << 16 and (number + offset).bit_count() == 1:
            return f"2^{(number + offset).bit_length() - 1}{suffix}"
    return str(number)


def _print_polynomial(extent: Extent, name: Naming) -> str:
    def printing_order(term: tuple[Monomial, int]) -> tuple[bool, bool]:
        """Positive terms come before negative ones, and in each group the constant is last."""
        monomial, number = term
        return number < 0, not monomial

    text = ""
    for monomial, number in sorted(reversed(extent._terms), key=printing_order):
        is_factor = len(monomial) > 1 or number != 1
        factors = [_print_atom(part, name, is_factor) for part in monomial]
        if abs(number) != 1 or not factors:
            factors.insert(0, print_number(abs(number)))
        if text:
            text += " - " if number < 0 else " + "
        elif number < 0:
            text = "-"
        text += " * ".join(factors)
    return text or "0"


def _print_atom(part: Atom, name: Naming, is_factor: bool) -> str:
    if part.source:
        return print_source(part.source, name)
    operands = [print_term(operand, name) for operand in part.operands]
    if part.kind == "wrap" and part.bits == 64:  # Every index wraps, so that is not shown.
        return f"({operands[0]})" if is_factor else operands[0]
    if part.kind == "choice":
        test, if_true, if_false = operands
        return f"({if_true} if {test} else {if_false})"
    if part.kind == "quotient":
        sides = zip(operands, part.operands, strict=True)
        lhs, rhs = (f"({text})" if _needs_parentheses(side) else text for text, side in sides)
        return f"({lhs} // {rhs})" if is_factor else f"{lhs} // {rhs}"
    function = f"i{part.bits}" if part.kind == "wrap" else part.kind.removeprefix("arith.")
    return f"{function}({', '.join(operands)})"


def _needs_parentheses(extent: Extent) -> bool:
    part = extent._atom
    return part.kind in ("wrap", "quotient") if part else extent.constant is None
