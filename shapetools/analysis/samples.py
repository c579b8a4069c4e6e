"""Evaluates a condition on a few small inputs. A counterexample spares the search for a proof.

A sample never proves anything: it can keep a check in the IR, but never remove one.
"""

from collections.abc import Iterator, Sequence

from shapetools.analysis.conditions import Condition
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import Atom, Extent, signed_range, split, symbols_in, terms_of

_MAX_VARIED = 8


class _Undefined(Exception):
    """The sample divides by zero, or broadcasts incompatible extents."""


def has_example(truth: Condition, outcome: bool, facts: Sequence[Condition]) -> bool:
    """Whether `truth` has that outcome on some sample on which all the facts hold."""
    for sample in _samples(truth, facts):
        try:
            if sample.holds(truth) is outcome and all(map(sample.holds, facts)):
                return True
        except _Undefined:
            continue
    return False


def _samples(truth: Condition, facts: Sequence[Condition]) -> Iterator["_Sample"]:
    """Most facts hold if all extents are 1, so each sample varies only one or two extents."""
    yield _Sample({}, 1, True, facts)
    if not symbols_in(truth):
        return
    last, *others = sorted(symbols_in(truth), reverse=True)[:_MAX_VARIED]
    for other in others:
        yield _Sample({last: 3, other: 2}, 1, True, facts)
    for source in (last, *others):
        yield _Sample({source: 2}, 1, False, facts)
    if truth.kind in ("zero", "not-zero", "not-negative"):
        edge = abs(split(truth.operands[0])[2])
        if edge > 1:
            yield _Sample({last: edge}, 1, False, facts)
            yield _Sample({last: edge + 1}, 1, False, facts)
    yield _Sample({}, 2, False, facts)
    yield _Sample({}, 0, False, facts)


class _Sample:
    def __init__(
        self, chosen: dict[Source, int], usual: int, flags: bool, facts: Sequence[Condition]
    ) -> None:
        """A symbol not in `chosen` has the value `usual`. A flag not in `facts` has `flags`."""
        self._chosen, self._usual, self._flags, self._facts = chosen, usual, flags, facts
        self._values: dict[Atom, int] = {}

    def holds(self, truth: Condition) -> bool:
        kind, operands = truth.kind, truth.operands
        if kind == "broadcastable":
            lhs, rhs = map(self._value, operands)
            return lhs == rhs or lhs == 1 or rhs == 1
        if kind in ("all", "any"):
            return (all if kind == "all" else any)(map(self.holds, operands))
        if "flag" in kind:
            stated = (fact.kind == "flag" for fact in self._facts if fact.operands == operands)
            return next(stated, self._flags) is (kind == "flag")
        value = self._value(operands[0])
        return value >= 0 if kind == "not-negative" else (value == 0) is (kind == "zero")

    def _value(self, extent: Extent) -> int:
        total, values = 0, self._values
        for monomial, number in terms_of(extent):
            for part in monomial:
                if part not in values:
                    values[part] = self._value_of_atom(part)
                number *= values[part]
            total += number
        return total

    def _value_of_atom(self, part: Atom) -> int:
        if part.source:
            value = self._chosen.get(part.source, self._usual)
            return value if value <= part.high else part.high
        if part.kind == "choice":
            test, if_true, if_false = part.operands
            return self._value(if_true if self.holds(test) else if_false)
        values = list(map(self._value, part.operands))
        if part.kind in ("min", "max"):
            return min(values) if part.kind == "min" else max(values)
        if part.kind == "wrap":
            low, _ = signed_range(part.bits)
            return (values[0] - low) % (1 << part.bits) + low
        if part.kind == "broadcast":
            stretched = set(values) - {1} or {1}
            if len(stretched) > 1:
                raise _Undefined
            return stretched.pop()
        if part.kind == "quotient":
            if not values[1]:
                raise _Undefined
            return values[0] // values[1]
        return min(self._usual, part.high)  # The prover leaves this op uninterpreted too.
