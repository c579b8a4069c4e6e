"""Fourier-Motzkin elimination, in which each monomial is treated as an independent variable."""

from collections.abc import Iterable

from shapetools.analysis.conditions import Condition, Truth, at_least
from shapetools.analysis.operations import all_atoms
from shapetools.analysis.terms import (
    ONE,
    ZERO,
    Extent,
    extent_of,
    minus,
    order_of,
    plus,
    polynomial,
    range_of,
    terms_of,
    times,
)

_MAX_ROWS = 48


def are_contradictory(facts: Iterable[Condition]) -> bool:
    """Whether the inequalities among `facts` have no solution.

    Each quotient `a // c` by a constant adds the rows `0 <= a - c * (a // c) < c`.
    """
    rows: list[Truth] = [fact for fact in facts if fact.kind == "not-negative"]
    for part in dict.fromkeys(part for row in rows for part in all_atoms(row)):
        if part.kind == "quotient" and part.operands[1].constant:
            dividend, divisor = part.operands
            remainder = minus(dividend, times(divisor, polynomial({(part,): 1})))
            rows += [at_least(remainder, ZERO), at_least(minus(divisor, ONE), remainder)]
    if len(rows) < 2:
        return False
    # `at_least` gives False for a row that the ranges refute, so those bounds are used as well.
    while False not in rows and 0 < len(rows) <= _MAX_ROWS:
        sums = {row.operands[0] for row in rows if isinstance(row, Condition)}
        rows = _without_greatest(sorted(sums, key=order_of)) if sums else []
    return False in rows


def _without_greatest(sums: list[Extent]) -> list[Truth]:
    """Eliminates the greatest monomial from the inequalities `sum >= 0`."""
    monomial = terms_of(sums[-1])[0][0]
    variable = polynomial({monomial: 1})
    low, high = map(extent_of, range_of(variable))
    bounds = [minus(variable, low), minus(high, variable)]
    factors = [(dict(terms_of(one)).get(monomial, 0), one) for one in sums + bounds]
    return [at_least(one, ZERO) for factor, one in factors if not factor] + [
        at_least(plus(times(lower, extent_of(-down)), times(upper, extent_of(up))), ZERO)
        for up, lower in factors
        for down, upper in factors
        if up > 0 > down
    ]
