"""The analysis's only kind of assumption: an upper limit on a product of arguments' extents.

It rules out overflow in arithmetic on extents, and is checked at run time on entry to the function.
"""

from typing import NamedTuple

from mlir import ir
from mlir.dialects import arith, cf

from shapetools.analysis.conditions import Truth, at_least, equal, negation
from shapetools.analysis.operations import maximum
from shapetools.analysis.sources import Naming, Source, default_name
from shapetools.analysis.terms import (
    ONE,
    ZERO,
    Atom,
    Extent,
    Monomial,
    atoms_in,
    extent_of,
    plus,
    polynomial,
    print_number,
    print_term,
    quotient,
    substituted,
    terms_of,
    unwrapped,
)

MESSAGE = "the arguments are too large: it is assumed that "
_USUAL_LIMIT = 2**52
_MIN_LIMIT = 2**24
"""An assumption with a lower limit would reject ordinary inputs."""


class Assumption(NamedTuple):
    """The product of `max(factor, 1)` over all `factors` is at most `limit`."""

    factors: Monomial
    limit: int

    def text(self, name: Naming = default_name) -> str:
        return f"{print_term(polynomial({self.factors: 1}), name)} <= {print_number(self.limit)}"

    def condition(self) -> Truth:
        """The condition that the analysis derives from the ops of `build_check`."""
        rest, extents = extent_of(self.limit), [polynomial({(one,): 1}) for one in self.factors]
        if len(extents) == 1:
            return at_least(rest, extents[0])
        for extent in extents:
            rest = quotient(rest, maximum(extent, ONE))
        return negation(equal(rest, ZERO))

    def build_check(self, extents: list[ir.Value]) -> cf.AssertOp:
        """The check divides the limit by each extent, since their product could overflow."""
        index = ir.IndexType.get()
        rest = arith.constant(index, self.limit)
        if len(extents) == 1:
            holds = arith.cmpi(arith.CmpIPredicate.sle, extents[0], rest)
        else:
            for extent in extents:
                rest = arith.divui(rest, arith.maxsi(extent, arith.constant(index, 1)))
            holds = arith.cmpi(arith.CmpIPredicate.ne, rest, arith.constant(index, 0))
        return cf.AssertOp(holds, MESSAGE + self.text())

    def holds_in_memory(self) -> bool:
        """Whether it only limits the size of one argument, as the size of memory does anyway."""
        owners = {source.number for source in self.sources()}
        is_plain = len(owners) == 1 and len(set(self.factors)) == len(self.factors)
        return is_plain and self.limit == _USUAL_LIMIT

    def sources(self) -> list[Source]:
        return [factor.source for factor in self.factors if factor.source]

    def order(self) -> tuple[object, ...]:
        return self.sources(), self.limit


def assumed_by(check: ir.OpView) -> str | None:
    """The text of the assumption, if `check` is the check of an assumption."""
    for name in check.attributes:
        if isinstance(message := check.attributes[name], ir.StringAttr):
            before, _, text = str(message.value_bytes, errors="replace").partition(MESSAGE)
            if text and not before and text.isprintable():
                return text
    return None


def needed_to_fit(extent: Extent, largest: int) -> list[Assumption] | None:
    """Assumptions under which `abs(extent) <= largest`. None if they would be too strict."""
    bound = _upper_bound(extent)
    if bound is None:
        return None
    terms = dict(terms_of(bound))
    room = largest - terms.pop((), 0)
    if not terms:
        return [] if room >= 0 else None
    limit = min(room // sum(terms.values()), _USUAL_LIMIT)
    return [Assumption(factors, limit) for factors in terms] if limit >= _MIN_LIMIT else None


def _upper_bound(extent: Extent) -> Extent | None:
    """A polynomial in the arguments' extents, with no negative coefficient, >= `abs(extent)`."""
    bounds = {}
    for part in atoms_in(extent):
        if (bound := _upper_bound_of(part)) is None:
            return None
        bounds[part] = bound
    return substituted(polynomial({key: abs(number) for key, number in terms_of(extent)}), bounds)


def _upper_bound_of(part: Atom) -> Extent | None:
    largest = max(-part.low, part.high)
    if largest < _MIN_LIMIT:
        return extent_of(largest)
    if part.source:
        is_assumable = not part.source.is_local and not part.source.is_element
        return polynomial({(part,): 1}) if is_assumable else None
    if part.kind in ("wrap", "quotient"):  # Neither increases the magnitude.
        return _upper_bound(part.operands[0])
    if part.kind not in ("broadcast", "choice", "max", "min"):
        return None
    total = ZERO
    # The first operand of a choice is its condition.
    for operand in part.operands[1:] if part.kind == "choice" else part.operands:
        if (bound := _upper_bound(operand)) is None:
            return None
        total = plus(total, bound)
    return total


def without_wrapping(extent: Extent, bits: int = 64) -> tuple[Extent, list[Assumption]]:
    """The exact value of `extent`, and the assumptions under which it does not overflow `bits`.

    If there are no such assumptions, the result is `extent` itself and an empty list.
    """
    exact = unwrapped(extent, bits)
    needed = None if exact is extent else needed_to_fit(exact, (1 << bits - 1) - 1)
    return (extent, []) if needed is None else (exact, needed)
