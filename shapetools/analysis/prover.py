"""Decides what follows from a set of conditions, by substitution, ranges and case splits.

The prover is sound but incomplete. Reaching a limit in this file only leaves a condition unproved.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from shapetools.analysis.conditions import (
    Condition,
    Truth,
    all_of,
    alternatives,
    any_of,
    at_least,
    broadcast_parts,
    broadcastable,
    conjuncts,
    equal,
    is_independent,
    negation,
)
from shapetools.analysis.inequalities import are_contradictory
from shapetools.analysis.operations import all_atoms, broadcast, cases_of, rebuilt
from shapetools.analysis.samples import has_example
from shapetools.analysis.terms import (
    ONE,
    ZERO,
    Atom,
    Extent,
    atoms_in,
    extent_of,
    interval,
    memoized,
    minus,
    only_atom,
    order_of,
    polynomial,
    signed_range,
    size_of,
    split,
    substituted,
    symbol_in,
    symbols_in,
    terms_of,
    times,
)

T = TypeVar("T", Extent, Truth)
_RELATIONS = ("zero", "not-zero", "not-negative")
_MAX_STEPS = 400
_MAX_CASES = 48
_MAX_SOLUTION_SIZE = 64
_MAX_BROADCAST_PARTS = 8
"""A broadcast of more extents is not searched for redundant ones."""


class ProverState:
    """A set of facts in solved form. It is immutable: a case split makes a new one from `base`.

    `_values` has the atoms that an equation was solved for, and `_held` all other facts.
    """

    def __init__(self, facts: Iterable[Truth] = (), base: "ProverState | None" = None) -> None:
        self._values: dict[Atom, Extent] = dict(base._values) if base else {}
        self._held: dict[Condition, None] = dict(base._held) if base else {}
        # The key is an atom, or the core of an extent as `split` gives it.
        self._ranges: dict[Any, tuple[int, int]] = dict(base._ranges) if base else {}
        self._reduced: dict[Any, Any] = {}
        self.is_contradictory = False
        self._learn(list(facts)[::-1])

    def reduce(self, term: T) -> T:
        """Rewrites `term` with the facts, without any case split."""
        if isinstance(term, bool) or not (self._values or self._held):
            return term
        if (found := self._reduced.get(term)) is None:
            if isinstance(term, Extent):
                found = _with_atoms(term, self._reduce_atom)
            else:
                found = self._reduce_condition(term)
            self._reduced[term] = found
        return found

    def _reduce_atom(self, part: Atom) -> Extent:
        if part in self._values:
            return self.reduce(self._values[part])
        result = rebuilt(part, map(self.reduce, part.operands))
        new = only_atom(result)
        if new is not part:
            return self.reduce(result)
        if (cases := cases_of(part)) and isinstance(test := self.reduce(cases[0]), bool):
            return cases[1] if test else self.reduce(cases[2])
        if part.kind == "wrap":
            (low, high), (least, greatest) = self._range(part.operands[0]), signed_range(part.bits)
            return part.operands[0] if least <= low and high <= greatest else result
        return result

    def _reduce_condition(self, old: Condition) -> Truth:
        truth = _with_operands(old, self.reduce)
        if isinstance(truth, bool):
            return truth
        if truth in self._held or negation(truth) in self._held:
            return truth in self._held
        if truth is not old:
            return self.reduce(truth)
        if truth.kind == "broadcastable":
            ways = self.reduce(alternatives(*truth.operands))
            return truth if isinstance(ways, Condition) and ways.kind == "any" else ways
        if truth.kind in _RELATIONS:
            low, high = self._range(truth.operands[0])
            if truth.kind == "not-negative":
                return truth if low < 0 <= high else low >= 0
            return truth if low <= 0 <= high else truth.kind == "not-zero"
        return truth

    def _range(self, extent: Extent) -> tuple[int, int]:
        low, high = interval(extent, self._ranges)
        factor, core, offset = split(extent)
        if core in self._ranges:
            least, greatest = sorted(factor * end + offset for end in self._ranges[core])
            return max(low, least), min(high, greatest)
        return low, high

    def _learn(self, pending: list[Truth]) -> None:
        for _ in range(_MAX_STEPS):
            if not pending:
                return
            fact = pending.pop()
            # One "broadcastable" fact cannot simplify another, unless a value or a range is known.
            if not _is_pair(fact) or self._values or self._ranges:
                fact = self.reduce(fact)
            if isinstance(fact, bool):
                self.is_contradictory |= not fact
                if self.is_contradictory:
                    return
            elif fact.kind == "all":
                pending += fact.operands
            else:
                solution = _solved(fact.operands[0]) if fact.kind == "zero" else None
                pending += self._substitute(*solution) if solution else self._hold(fact)
                self._reduced.clear()

    def _hold(self, fact: Condition) -> list[Truth]:
        """Records `fact`. Returns its consequences, and earlier facts to learn again."""
        if fact.kind == "broadcastable":
            self._held[fact] = None
            if isinstance(ways := alternatives(*fact.operands), Condition):
                self._held[ways] = None
            return []
        again = [] if fact.kind == "any" else self._release(fact, ("any", "broadcastable"))
        self._held[fact] = None
        if fact.kind in _RELATIONS:
            again += self._narrow(fact)
        self._reduced.clear()
        for held in [held for held in self._held if held.kind in _RELATIONS]:
            if self.reduce(held.operands[0]) is not held.operands[0]:  # It may decide a `min`.
                del self._held[held]
                self._reduced.clear()
                again.append(held)
        return again

    def _release(self, fact: Condition | Atom, kinds: tuple[str, ...] | None = None) -> list[Truth]:
        """Removes and returns the facts of these kinds that share a symbol with `fact`."""
        symbols = symbols_in(fact)
        found = [
            held
            for held in self._held
            if (kinds is None or held.kind in kinds) and not symbols.isdisjoint(symbols_in(held))
        ]
        for held in found:
            del self._held[held]
        return [*found]

    def _narrow(self, fact: Condition) -> list[Truth]:
        """Tightens a range. Returns an equation if one value is left, and False if none is."""
        sign, core, offset = split(fact.operands[0])
        edge, (low, high) = -offset * sign, self._range(core)
        if fact.kind == "zero":
            low = high = edge
        elif fact.kind == "not-negative":
            low, high = (edge, high) if sign > 0 else (low, edge)
        while negation(equal(core, extent_of(low))) in self._held:
            low += 1
        while negation(equal(core, extent_of(high))) in self._held:
            high -= 1
        if low >= high and fact.kind != "zero":
            return [low == high and equal(core, extent_of(low))]
        self._ranges[core] = self._ranges[only_atom(core) or core] = low, high
        return []

    def _substitute(self, part: Atom, value: Extent) -> list[Truth]:
        """Records that `part` equals `value`. Returns the facts that must be learned again."""
        again = self._release(part)
        for key in list(self._ranges):
            if not symbols_in(key).isdisjoint(symbols_in(part)):
                del self._ranges[key]
        for key in [key for key in self._values if key.operands]:
            if part in all_atoms(whole := polynomial({(key,): 1})):
                again.append(equal(whole, self._values.pop(key)))
        self._values[part] = value
        # The atom's range and definition now hold of its replacement.
        again += [at_least(value, extent_of(part.low)), at_least(extent_of(part.high), value)]
        if cases := cases_of(part):
            test, if_true, if_false = cases
            first, second = [test, equal(if_true, value)], [negation(test), equal(if_false, value)]
            again.append(any_of([all_of(first), all_of(second)]))
        return again

    def _refutes(self, truth: Truth, budget: Iterator[int]) -> bool:
        """Whether `truth` contradicts the facts. Each case split uses an item of `budget`."""
        case = ProverState([truth], self)
        if case.is_contradictory or next(budget, None) is None:
            return case.is_contradictory
        if are_contradictory(case._held):
            return True
        branches = case._branches(self)
        return bool(branches) and all(case._refutes(branch, budget) for branch in branches)

    def _branches(self, base: "ProverState") -> list[Truth]:
        """The next case split: conditions of which at least one holds. Empty if there is none."""
        added = [held for held in self._held if held not in base._held]
        for held in added:
            if held.kind == "any":
                return list(held.operands)
        for held in self._held:
            for part in all_atoms(held):
                if (cases := cases_of(part)) and (held in added or self.reduce(held) is not True):
                    test = self.reduce(cases[0])
                    if not isinstance(test, bool):
                        return [test, negation(test)]
        touched = frozenset().union(*map(symbols_in, added))
        for held in self._held:
            if held.kind == "any" and len(touched & symbols_in(held)) > 1:
                return list(held.operands)
        return []


def _is_pair(truth: Truth) -> bool:
    return isinstance(truth, Condition) and truth.kind == "broadcastable"


def _solved(zero: Extent) -> tuple[Atom, Extent] | None:
    """Solves `zero == 0` for its greatest atom, if that occurs once, with coefficient 1 or -1."""
    part = max(atoms_in(zero), key=order_of)
    sign = dict(terms_of(zero)).get((part,), 0)
    if abs(sign) != 1:
        return None
    value = minus(polynomial({(part,): 1}), times(zero, extent_of(sign)))
    return (
        None if part in all_atoms(value) or size_of(value) > _MAX_SOLUTION_SIZE else (part, value)
    )


def _with_atoms(extent: Extent, change: Callable[[Atom], Extent]) -> Extent:
    if only := only_atom(extent):
        return change(only)
    changed = {part: new for part in atoms_in(extent) if only_atom(new := change(part)) is not part}
    return substituted(extent, changed) if changed else extent


def _with_operands(old: Condition, change: Callable[[Any], Any]) -> Truth:
    if "flag" in old.kind:
        return old
    operands = [change(operand) for operand in old.operands]
    if all(new is kept for new, kept in zip(operands, old.operands, strict=True)):
        return old
    if old.kind in ("all", "any"):
        return (all_of if old.kind == "all" else any_of)(operands)
    if old.kind == "broadcastable":
        return broadcastable(*operands)
    if old.kind == "not-negative":
        return at_least(operands[0], ZERO)
    is_zero = equal(operands[0], ZERO)
    return is_zero if old.kind == "zero" else negation(is_zero)


class Prover:
    """Answers queries under a fixed set of facts, and caches the answers."""

    def __init__(self, facts: Iterable[Condition]) -> None:
        self._facts = list(facts)
        self._are_independent = all(map(is_independent, self._facts))
        self._proved: dict[Truth, bool] = {}
        self._simplified: dict[Any, Any] = {}
        self._open: dict[Condition, bool] = {}
        self._examples: dict[tuple[Condition, bool], bool] = {}

    @functools.cached_property
    def _known(self) -> ProverState:
        """Computed lazily, since samples decide most queries."""
        known = ProverState(self._facts)
        # Code after a check that always fails is unreachable, and is best left unchanged.
        if known.is_contradictory:
            return ProverState()
        # S and min(S, 32) broadcast only if they are equal.
        has_others = not all(map(_is_pair, self._facts))
        for fact in filter(_is_pair, self._facts):
            left, right = map(symbols_in, fact.operands)
            if (has_others or left & right) and not all(map(symbol_in, fact.operands)):
                same = equal(*fact.operands)
                if self._follows(same, known):
                    known = ProverState([same], known)
        return known

    def _has_example(self, truth: Condition, outcome: bool) -> bool:
        if (found := self._examples.get((truth, outcome))) is None:
            found = self._examples[truth, outcome] = has_example(truth, outcome, self._facts)
        return found

    def _follows(self, truth: Truth, known: ProverState) -> bool:
        if isinstance(truth, bool):
            return truth
        if self._has_example(truth, False):
            return False
        rest = known.reduce(truth)
        if isinstance(rest, bool):
            return rest
        if rest.kind == "all":
            return all(self._follows(part, known) for part in rest.operands)
        return known._refutes(negation(rest), iter(range(_MAX_CASES)))

    def proves(self, truth: Truth) -> bool:
        if isinstance(truth, bool):
            return truth
        if truth not in self._proved:
            may_hold = not self._has_example(truth, False)
            self._proved[truth] = may_hold and self._follows(truth, self._known)
        return self._proved[truth]

    def _looked_up(self, truth: Condition) -> Truth | None:
        """The conjuncts of `truth` that are not facts. None unless a look-up is enough."""
        parts = conjuncts(truth)
        if not (self._are_independent and all(map(is_independent, parts))):
            return None
        return all_of(part for part in parts if part not in self._facts)

    def is_open(self, truth: Condition) -> bool:
        """Whether a look-up or the samples show that `truth` can be both true and false."""
        if (found := self._open.get(truth)) is None:
            if (rest := self._looked_up(truth)) is not None:
                found = rest is not True
            else:
                found = self._has_example(truth, False) and self._has_example(truth, True)
            self._open[truth] = found
        return found

    def simplify(self, term: T) -> T:
        """Simplifies with case splits. A condition becomes True, False, or its undecided part."""
        if isinstance(term, bool):
            return term
        if isinstance(term, Condition) and (rest := self._looked_up(term)) is not None:
            return rest
        if (found := self._simplified.get(term)) is None:
            found = self._known.reduce(term)
            if isinstance(found, Extent):
                found = self._known.reduce(_with_atoms(found, self._simplify_atom))
            elif isinstance(found, Condition):
                found = _with_operands(found, self.simplify)
                if not (isinstance(found, bool) or self.is_open(found)):
                    found = self._decided(found)
            self._simplified[term] = found
        return found

    def _decided(self, truth: Condition) -> Truth:
        if self.proves(truth):
            return True
        return False if self.proves(negation(truth)) else truth

    def _simplify_atom(self, old: Atom) -> Extent:
        whole = rebuilt(old, map(self.simplify, old.operands))
        part = only_atom(whole)
        if part is None or not (cases := cases_of(part)):
            return whole
        if part.kind == "broadcast":
            return self._simplify_broadcast(list(part.operands))
        test, if_true, if_false = cases
        same = equal(if_true, if_false)
        if self.proves(any_of([negation(test), same])):
            return if_false
        if self.proves(any_of([test, same])):
            return if_true
        if test is equal(if_false, ONE) and self.proves(broadcastable(if_true, if_false)):
            return self._simplify_broadcast([*broadcast_parts(if_true), *broadcast_parts(if_false)])
        return whole

    def _simplify_broadcast(self, parts: list[Extent]) -> Extent:
        """An extent is redundant in a broadcast if it is 1 whenever all the other extents are 1."""
        if len(set(parts)) > _MAX_BROADCAST_PARTS:
            return broadcast(parts)
        parts = sorted(set(parts), key=order_of)
        for part in parts[::-1]:
            others = [negation(equal(other, ONE)) for other in parts if other is not part]
            if self.proves(any_of([equal(part, ONE), *others])):
                parts.remove(part)
        return broadcast(parts)


@memoized
def prover_for(facts: frozenset[Condition]) -> Prover:
    return Prover(sorted(facts, key=order_of))


@memoized
def simplified(extent: Extent) -> Extent:
    """Simplifies `extent` without any facts."""
    is_plain = all(map(symbol_in, broadcast_parts(extent)))
    return extent if is_plain else Prover(()).simplify(extent)
