"""Non-polynomial operations on extents, and the case split that defines each of their atoms."""

from collections.abc import Callable, Iterable
from typing import Any

from shapetools.analysis.conditions import (
    Condition,
    Truth,
    at_least,
    broadcast_parts,
    equal,
    negation,
)
from shapetools.analysis.terms import (
    ONE,
    ZERO,
    Atom,
    Extent,
    atom,
    extent_of_atom,
    memoized,
    minus,
    order_of,
    plus,
    quotient,
    range_of,
    signed_range,
    symbol_in,
    terms_of,
    wrapped,
)


def ceiling_quotient(dividend: Extent, divisor: Extent) -> Extent:
    if (divisor.constant or 0) > 0:
        return quotient(plus(dividend, minus(divisor, ONE)), divisor)
    return minus(ZERO, quotient(minus(ZERO, dividend), divisor))


def minimum(lhs: Extent, rhs: Extent) -> Extent:
    return _extremum("min", min, lhs, rhs)


def maximum(lhs: Extent, rhs: Extent) -> Extent:
    return _extremum("max", max, lhs, rhs)


def _extremum(kind: str, pick: Callable[[int, int], int], lhs: Extent, rhs: Extent) -> Extent:
    for greater, lesser in ((lhs, rhs), (rhs, lhs)):
        if at_least(greater, lesser) is True:
            return greater if kind == "max" else lesser
    low, high = map(pick, range_of(lhs), range_of(rhs))
    return atom(kind, tuple(sorted((lhs, rhs), key=order_of, reverse=True)), low, high)


@memoized
def choice(test: Truth, if_true: Extent, if_false: Extent) -> Extent:
    if isinstance(test, bool) or if_true is if_false:
        return if_true if test else if_false
    for pick, greater, lesser in ((maximum, if_true, if_false), (minimum, if_false, if_true)):
        if test in (at_least(greater, lesser), negation(at_least(lesser, greater))):
            return pick(greater, lesser)
    if test.kind in ("not-zero", "not-flag"):
        return choice(negation(test), if_false, if_true)
    return atom("choice", (test, if_true, if_false), *_hull([if_true, if_false]))


def broadcast(extents: Iterable[Extent]) -> Extent:
    """The broadcast extent. The caller knows or assumes that the extents are compatible."""
    parts = {part for extent in extents for part in broadcast_parts(extent)} - {ONE}
    ordered = sorted(parts, key=order_of)
    for part in ordered:
        if not symbol_in(part) and equal(part, ONE) is False:
            return part
    if len(ordered) < 2:
        return ordered[0] if ordered else ONE
    return atom("broadcast", tuple(ordered), *_hull(ordered))


def _hull(extents: list[Extent]) -> tuple[int, int]:
    lows, highs = zip(*map(range_of, extents), strict=True)
    return min(lows), max(highs)


def opaque(name: str, bits: int, *operands: Extent) -> Extent:
    """An uninterpreted op: all that is known is that equal operands give equal results."""
    return atom(name, operands, *signed_range(bits), bits)


_BUILDERS: dict[str, Callable[..., Extent]] = {
    "broadcast": lambda *parts: broadcast(parts),
    "choice": choice,
    "max": maximum,
    "min": minimum,
    "quotient": quotient,
}


def rebuilt(old: Atom, operands: Iterable[Any]) -> Extent:
    """The operation of `old` on other operands, simplified again."""
    operands = tuple(operands)
    if all(new is kept for new, kept in zip(operands, old.operands, strict=True)):
        return extent_of_atom(old)
    if old.kind == "wrap":
        return wrapped(operands[0], old.bits)
    if old.kind in _BUILDERS:
        return _BUILDERS[old.kind](*operands)
    return opaque(old.kind, old.bits, *operands)


def cases_of(part: Atom | None) -> tuple[Truth, Extent, Extent] | None:
    """A condition, the atom's value where that holds, and the atom's value elsewhere."""
    match part:
        case Atom(kind="choice", operands=(test, if_true, if_false)):
            return test, if_true, if_false
        case Atom(kind="max", operands=(lhs, rhs)):
            return at_least(lhs, rhs), lhs, rhs
        case Atom(kind="min", operands=(lhs, rhs)):
            return at_least(rhs, lhs), lhs, rhs
        case Atom(kind="broadcast", operands=(first, *others)):
            return equal(first, ONE), broadcast(others), first
    return None


@memoized
def all_atoms(term: Extent | Truth) -> tuple[Atom, ...]:
    """The atoms at any depth, each after those of its operands."""
    if isinstance(term, bool) or (isinstance(term, Condition) and "flag" in term.kind):
        return ()
    if isinstance(term, Condition):
        return tuple(part for operand in term.operands for part in all_atoms(operand))
    found: list[Atom] = []
    for monomial, _ in terms_of(term):
        for part in monomial:
            for operand in part.operands:
                found += all_atoms(operand)
            found.append(part)
    return tuple(found)
