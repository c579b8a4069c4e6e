"""The facts at an op: the conditions of the checks that dominate it, and of enclosing branches."""

import heapq
import itertools
from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

from mlir import ir

from shapetools.analysis.assumptions import Assumption, assumed_by
from shapetools.analysis.conditions import (
    Condition,
    Truth,
    all_of,
    at_least,
    conjuncts,
    is_independent,
    less,
    negation,
)
from shapetools.analysis.evaluator import Evaluator
from shapetools.analysis.rules.inference import condition_of
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import Extent, symbols_in
from shapetools.bridge import native
from shapetools.dialects.shape_rules import runtime_checks

_CHECKS = ("cf.assert", "shape.cstr_broadcastable", "shape.cstr_eq", "shape.cstr_require")

Branches = list[tuple[ir.OpView, int]]
"""Each `scf.if` and `scf.for` around an op, and the region that the op is in."""

_MAX_FACTS = 16
"""For one query. Facts about the query's own symbols are taken first."""
_MAX_LOOKUPS = 64


def check_names() -> list[str]:
    """The ops that may be checks."""
    return [*_CHECKS, *runtime_checks]


def checked_value(op: ir.OpView) -> ir.Value | None:
    """The `i1` or witness that is true after `op` has run. None if `op` is not a check."""
    name = op.operation.name
    if name in runtime_checks:
        return condition_of(op, runtime_checks[name])
    if name not in _CHECKS:
        return None
    return op.results[0] if len(op.results) else op.operands[0]


def branches_around(op: ir.OpView) -> Branches:
    return native.enclosing(op, ("scf.if", "scf.for"), _MAX_FACTS // 2)


class Facts:
    """An index of checks, by their op numbers. A check is read at the first query after it."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._tracker = evaluator, evaluator.tracker
        self._unread: dict[int, list[tuple[int, int]]] = {}
        """For each function, a heap of checks by their positions."""
        self._places: dict[int, tuple[int, int]] = {}
        """For each check, its function and its position there."""
        self._stated: dict[int, list[Condition]] = {}
        self._checks: dict[Condition, dict[int, frozenset[Assumption]]] = {}
        self._about: dict[Source, dict[Condition, None]] = {}
        self._relations: Counter[Source] = Counter()
        """For each symbol, how many of the facts about it could narrow its value."""

    def note_new(self, number: int) -> None:
        check = self._tracker.op(number)
        function = None if check is None else self._tracker.isolated_parent(check)
        if function is None or function not in self._unread:
            return
        self.forget([number])
        self._places[number] = function, -1
        heapq.heappush(self._unread[function], (-1, number))

    def forget(self, numbers: Iterable[int]) -> None:
        """Drops the facts of the checks among these. The next query reads those that remain."""
        for number in filter(self._stated.__contains__, numbers):
            self._forget(number)

    def _forget(self, number: int) -> None:
        for fact in self._stated.pop(number):
            del self._checks[fact][number]
            if not self._checks[fact]:
                del self._checks[fact]
                for source in symbols_in(fact):
                    if fact in self._about.get(source, ()):
                        del self._about[source][fact]
                        if not is_independent(fact):
                            self._relations[source] -= 1
                            if not self._relations[source]:
                                del self._relations[source]
        function, position = self._places[number]
        heapq.heappush(self._unread[function], (position, number))

    def read_up_to(self, op: ir.OpView) -> None:
        function = self._tracker.isolated_parent(op)
        if function is None:
            return
        if function not in self._unread:
            self._list_checks(function)
        unread = self._unread[function]
        while unread:
            position, number = unread[0]
            if position >= 0 and self._tracker.is_at_or_after(number, op):
                return
            heapq.heappop(unread)
            check = self._tracker.op(number)
            if check is None:
                self._places.pop(number, None)
            elif number not in self._stated:
                self._read(number, check)

    def _list_checks(self, function: int) -> None:
        op: Any = self._tracker.op(function)
        self._unread[function] = list(enumerate(self._tracker.watched_in(op)))
        self._places.update((number, (function, at)) for at, number in self._unread[function])

    def _read(self, number: int, check: ir.OpView) -> None:
        value = checked_value(check)
        if value is None:
            self._stated[number] = []
            return
        state = self._evaluator.read(value)
        self._evaluator.readers.setdefault(self._tracker.number(value), set()).add(number)
        truth: Truth = state.only
        self._stated[number] = [fact for fact in conjuncts(truth) if isinstance(fact, Condition)]
        for fact in self._stated[number]:
            self._checks.setdefault(fact, {})[number] = state.assumes
            if assumed_by(check):
                continue  # Its fact would slow every query down, and decide hardly any.
            for source in symbols_in(fact):
                if fact not in self._about.setdefault(source, {}):
                    self._about[source][fact] = None
                    if not is_independent(fact):
                        self._relations[source] += 1

    def may_narrow(self, symbols: frozenset[Source]) -> bool:
        """Whether some check could narrow the value of one of these symbols."""
        return bool(self._relations) and any(map(self._relations.get, symbols))

    def check_of(self, fact: Truth, op: ir.OpView) -> int | None:
        """The number of a check of exactly this fact that has run before `op`."""
        checks = itertools.islice(self._checks.get(fact, ()), _MAX_LOOKUPS)  # type: ignore[arg-type]
        return next((check for check in checks if self._tracker.has_run_before(check, op)), None)

    def at(
        self, op: ir.OpView, symbols: frozenset[Source], branches: Branches
    ) -> dict[Condition, frozenset[Assumption]]:
        """The facts at `op` that are connected to `symbols`, each with its assumptions."""
        found = self._of_branches(branches) if branches else {}
        if not found and not any(map(self._about.get, symbols)):
            return found
        pending = deque(sorted(symbols, reverse=True))
        pending += sorted({source for fact in found for source in symbols_in(fact)} - symbols)
        seen, lookups = set(pending), 0
        while pending and lookups < _MAX_LOOKUPS:
            for fact in self._about.get(pending.popleft(), ()):
                lookups += 1
                if len(found) >= _MAX_FACTS or lookups > _MAX_LOOKUPS:
                    return found
                if fact not in found and (check := self.check_of(fact, op)) is not None:
                    found[fact] = self._checks[fact][check]
                    pending += sorted(symbols_in(fact) - seen)
                    seen |= symbols_in(fact)
        return found

    def _of_branches(self, branches: Branches) -> dict[Condition, frozenset[Assumption]]:
        found = {}
        for branch, region in branches:
            if branch.operation.name == "scf.if":
                states = [self._evaluator.read(branch.operands[0])]
                truth = negation(states[0].only) if region else states[0].only
            else:
                values = [branch.induction_variable, branch.lowerBound, branch.upperBound]
                states = [self._evaluator.read(value) for value in values]
                counter, lower, upper = (state.only for state in states)
                is_signed = isinstance(counter, Extent) and "unsignedCmp" not in branch.attributes
                truth = not is_signed or all_of([at_least(counter, lower), less(counter, upper)])
            for fact in conjuncts(truth):
                if isinstance(fact, Condition):
                    found[fact] = frozenset().union(*(state.assumes for state in states))
        return found
