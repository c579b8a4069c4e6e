"""Predicates on extents, in a normal form. One that the ranges decide is built as True or False."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, zip_longest
from typing import Any, TypeAlias

from shapetools.analysis.sources import Naming, Source, print_source
from shapetools.analysis.terms import (
    ONE,
    Extent,
    Term,
    atoms_in,
    extent_of,
    memoized,
    minus,
    only_atom,
    order_of,
    plus,
    polynomial,
    print_term,
    range_of,
    split,
    symbol_in,
    symbols_in,
    terms_of,
    times,
    unwrapped,
)

_MAX_PAIRS = 19
"""For one broadcast. A condition on more pairs of extents would exceed the size limit of a term."""
_OPERATORS = {"zero": "==", "not-zero": "!=", "not-negative": ">="}


class Condition(Term):
    """A predicate that holds for some inputs and not for others, as far as the ranges show.

    By `kind`, the operands are:
    - "zero", "not-zero", "not-negative": one extent;
    - "broadcastable": two extents;
    - "all", "any": conditions;
    - "flag", "not-flag": a label, and the sources that an uninterpreted predicate is about.
    """

    __slots__ = ("kind", "operands")
    kind: str
    operands: tuple[Any, ...]

    def _print(self, name: Naming) -> str:
        if "flag" in self.kind:
            label, *sources = self.operands
            listed = ", ".join(print_source(source, name) for source in sources)
            text = f"{label}({listed})" if label else listed
            return text if self.kind == "flag" else f"not {text}"
        if self.kind in _OPERATORS:
            return _print_relation(self.operands[0], _OPERATORS[self.kind], name)
        if self.kind == "broadcastable":
            lhs, rhs = (print_term(operand, name) for operand in self.operands)
            return f"{lhs} and {rhs} are equal, or one is 1"
        texts = []
        for operand in self.operands:
            text = print_term(operand, name)
            texts.append(f"({text})" if operand.kind in ("all", "any", "broadcastable") else text)
        return (" and " if self.kind == "all" else " or ").join(texts)


Truth: TypeAlias = Condition | bool


def _print_relation(difference: Extent, operator: str, name: Naming) -> str:
    """Prints `a - b >= 0` as `a >= b`, with a constant on the right."""
    lhs = polynomial({key: number for key, number in terms_of(difference) if number > 0})
    rhs = minus(lhs, difference)
    if lhs.constant is not None or (operator != ">=" and rhs.constant is None):
        lhs, rhs, operator = rhs, lhs, operator.replace(">", "<")
    return f"{print_term(lhs, name)} {operator} {print_term(rhs, name)}"


def _condition(kind: str, *operands: Any) -> Condition:
    identity = (kind, operands)
    if (found := Term._all.get(identity)) is not None:
        return found  # type: ignore[no-any-return]
    made, is_flag = Condition(), kind in ("flag", "not-flag")
    made.kind, made.operands = kind, operands
    made._order = (kind, operands if is_flag else tuple(map(order_of, operands)))
    made = made._register(identity, () if is_flag else operands)
    if is_flag:
        made._symbols = frozenset(operands[1:])
    return made


def flag(what: str, *sources: Source) -> Condition:
    """An uninterpreted predicate. Flags with the same label and sources are the same condition."""
    return _condition("flag", what, *sources)


@memoized
def equal(lhs: Extent, rhs: Extent) -> Truth:
    difference = minus(lhs, rhs)
    low, high = range_of(difference)
    if not low <= 0 <= high or low == high:
        return low == 0
    for bits in {part.bits for part in atoms_in(difference) if part.kind == "wrap"}:
        factor, _, offset = split(unwrapped(difference, bits))
        if offset % math.gcd(factor, 1 << bits):
            return False  # Even their low bits differ.
    factor, core, offset = split(difference)
    if offset % factor:
        return False
    return _condition("zero", plus(core, extent_of(offset // factor)))


@memoized
def at_least(lhs: Extent, rhs: Extent) -> Truth:
    difference = minus(lhs, rhs)
    low, high = range_of(difference)
    if low >= 0 or high < 0:
        return low >= 0
    factor, core, offset = split(difference)
    scale = abs(factor)
    reduced = plus(times(core, extent_of(factor // scale)), extent_of(offset // scale))
    return _condition("not-negative", reduced)


def less(lhs: Extent, rhs: Extent) -> Truth:
    return at_least(rhs, plus(lhs, ONE))


_OPPOSITES = {"zero": "not-zero", "not-zero": "zero", "flag": "not-flag", "not-flag": "flag"}


@memoized
def negation(truth: Truth) -> Truth:
    if isinstance(truth, bool):
        return not truth
    if truth.kind in _OPPOSITES:
        return _condition(_OPPOSITES[truth.kind], *truth.operands)
    if truth.kind == "not-negative":
        return less(truth.operands[0], extent_of(0))
    if truth.kind == "broadcastable":
        return negation(alternatives(*truth.operands))
    return (any_of if truth.kind == "all" else all_of)(map(negation, truth.operands))


def all_of(truths: Iterable[Truth]) -> Truth:
    return _joined("all", truths, decisive=False)


def any_of(truths: Iterable[Truth]) -> Truth:
    return _joined("any", truths, decisive=True)


def _joined(kind: str, truths: Iterable[Truth], decisive: bool) -> Truth:
    parts: set[Condition] = set()
    for truth in truths:
        if truth is decisive:
            return decisive
        if isinstance(truth, Condition):
            parts.update(truth.operands if truth.kind == kind else [truth])
    if len(parts) < 2:
        return parts.pop() if parts else not decisive
    return _condition(kind, *sorted(parts, key=order_of))


def conjuncts(truth: Truth) -> Sequence[Truth]:
    return truth.operands if isinstance(truth, Condition) and truth.kind == "all" else [truth]


def broadcast_parts(extent: Extent) -> Sequence[Extent]:
    inner = only_atom(extent)
    return inner.operands if inner and inner.kind == "broadcast" else [extent]


@memoized
def broadcastable(lhs: Extent, rhs: Extent) -> Truth:
    """Extents within one broadcast atom are compatible already, so only the other pairs count."""
    return all_of(_pair(*pair) for pair in _pairs_in([lhs, rhs]))


def _pairs_in(column: Iterable[Extent]) -> Iterator[tuple[Extent, Extent]]:
    groups = [
        dict.fromkeys(broadcast_parts(one)) for one in dict.fromkeys(column) if one is not ONE
    ]
    for left, right in combinations(groups, 2):
        others = [part for part in right if part not in left]
        yield from ((a, b) for a in left if a not in right for b in others)


def _pair(lhs: Extent, rhs: Extent) -> Truth:
    if order_of(rhs) < order_of(lhs):
        lhs, rhs = rhs, lhs
    if symbol_in(lhs) and symbol_in(rhs):
        return _condition("broadcastable", lhs, rhs)
    truth = alternatives(lhs, rhs)
    is_open = isinstance(truth, Condition) and truth.kind == "any"
    return _condition("broadcastable", lhs, rhs) if is_open else truth


def is_independent(truth: Truth) -> bool:
    """Whether `truth` is a flag, or says that two symbols broadcast.

    No set of such conditions implies another one, so a look-up decides them.
    """
    if isinstance(truth, bool):
        return False
    return truth.kind == "flag" or (
        truth.kind == "broadcastable" and all(map(symbol_in, truth.operands))
    )


def alternatives(lhs: Extent, rhs: Extent) -> Truth:
    """Two extents broadcast if they are equal, or if either is 1."""
    return any_of([equal(lhs, rhs), equal(lhs, ONE), equal(rhs, ONE)])


def columns(shapes: Iterable[Sequence[Extent]]) -> list[tuple[Extent, ...]]:
    """For each axis of a broadcast, the extent of each shape. A shorter shape is padded with 1."""
    return list(zip_longest(*map(reversed, shapes), fillvalue=ONE))[::-1]


def shapes_broadcast(shapes: Iterable[Sequence[Extent]]) -> Truth | None:
    """The condition that the shapes broadcast. It is quadratic in size, and None if too large."""
    listed = {one: list(islice(_pairs_in(one), _MAX_PAIRS + 1)) for one in columns(shapes)}
    is_small = sum(map(len, listed.values())) <= _MAX_PAIRS
    truths: list[Truth] = []
    for column, pairs in listed.items():
        if not is_small and len(pairs) > 1 and (sources := _sources_in(column)):
            truths.append(flag("broadcastable", *sources))
        elif len(pairs) <= _MAX_PAIRS:
            truths += (_pair(*pair) for pair in pairs)
        else:
            return None
    return all_of(truths)


def _sources_in(column: Iterable[Extent]) -> list[Source] | None:
    """The sources of the column's extents. None unless all are symbols or broadcasts of them."""
    parts = {part for extent in column for part in broadcast_parts(extent)} - {ONE}
    if not all(map(symbol_in, parts)):
        return None
    return sorted(source for part in parts for source in symbols_in(part))


def shapes_equal(shapes: Sequence[Sequence[Extent]]) -> Truth:
    if len({len(shape) for shape in shapes}) > 1:
        return False
    return all_of(
        equal(*pair) for shape in shapes[1:] for pair in zip(shapes[0], shape, strict=True)
    )
