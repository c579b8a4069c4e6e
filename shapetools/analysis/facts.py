"""Finds the checks that have passed whenever an op runs."""

import heapq
import itertools
from collections import Counter, deque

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
from shapetools.analysis.frames import Frame
from shapetools.analysis.rules.inference import condition_of
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import Extent, symbols_in
from shapetools.bridge import native
from shapetools.dialects.shape_rules import runtime_checks

_CHECKS = ("cf.assert", "shape.cstr_broadcastable", "shape.cstr_eq", "shape.cstr_require")

Branches = list[tuple[ir.OpView, int]]
"""Each `scf.if` and `scf.for` around an op, and the region that the op is in."""

_MOST_FACTS = 16
"""For one question. Those that are closest to its symbols come first."""
_MOST_LOOKS = 64


def check_names() -> list[str]:
    """The ops that may be checks."""
    return [*_CHECKS, *runtime_checks]


def checked_value(op: ir.OpView) -> ir.Value | None:
    """What holds once the op has run, if it is a check."""
    name = op.operation.name
    if name in runtime_checks:
        return condition_of(op, runtime_checks[name])
    if name not in _CHECKS:
        return None
    return op.results[0] if len(op.results) else op.operands[0]


def branches_around(op: ir.OpView) -> Branches:
    limit = _MOST_FACTS // 2
    branches = native.enclosing(op, "scf.if", limit)
    return branches + native.enclosing(op, "scf.for", limit - len(branches))


class Facts:
    """Checks are known by their numbers, and each is read when an op after it is asked about."""

    def __init__(self, frame: Frame) -> None:
        self._frame, self._tracker = frame, frame.tracker
        self._unread: dict[int, list[tuple[int, int]]] = {}
        """For each function, a heap of checks by their positions."""
        self._places: dict[int, tuple[int, int]] = {}
        """For each check, its function and its position there."""
        self._stated: dict[int, list[Condition]] = {}
        self._checks: dict[Condition, dict[int, frozenset[Assumption]]] = {}
        self._about: dict[Source, dict[Condition, None]] = {}
        self._relations: Counter[Source] = Counter()
        """For each symbol, how many of those may narrow it."""

    def note_new(self, number: int) -> None:
        check = self._tracker.op(number)
        function = check and native.isolated_parent(check)
        if function is None or self._tracker.op_number(function) not in self._unread:
            return
        place = self._tracker.op_number(function), -1
        self.forget(number)
        self._places[number] = place
        heapq.heappush(self._unread[place[0]], (-1, number))

    def forget(self, number: int) -> None:
        """It is read again, if it is a check that is still there."""
        if number not in self._stated:
            return
        for fact in self._stated.pop(number):
            del self._checks[fact][number]
            if not self._checks[fact]:
                del self._checks[fact]
                for source in symbols_in(fact):
                    if fact in self._about.get(source, ()):
                        del self._about[source][fact]
                        self._relations[source] -= not is_independent(fact)
        function, position = self._places[number]
        heapq.heappush(self._unread[function], (position, number))

    def read_up_to(self, op: ir.OpView) -> None:
        function = native.isolated_parent(op)
        if function is None:
            return
        key = self._tracker.op_number(function)
        if key not in self._unread:
            self._unread[key] = list(enumerate(self._tracker.watched_in(function)))
            self._places.update((number, (key, at)) for at, number in self._unread[key])
        unread = self._unread[key]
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

    def _read(self, number: int, check: ir.OpView) -> None:
        value = checked_value(check)
        if value is None:
            self._stated[number] = []
            return
        info = self._frame.read(value)
        self._frame.readers.setdefault(self._tracker.number(value), set()).add(number)
        truth: Truth = info.only
        self._stated[number] = [fact for fact in conjuncts(truth) if isinstance(fact, Condition)]
        for fact in self._stated[number]:
            self._checks.setdefault(fact, {})[number] = info.assumes
            # These would slow every question down, and settle hardly any.
            for source in () if assumed_by(check) else symbols_in(fact):
                if fact not in self._about.setdefault(source, {}):
                    self._about[source][fact] = None
                    self._relations[source] += not is_independent(fact)

    def may_fix(self, symbols: frozenset[Source]) -> bool:
        """Whether some check could make one of them equal to something else."""
        return any(map(self._relations.get, symbols))

    def check_of(self, fact: Truth, op: ir.OpView) -> int | None:
        """One that makes sure of exactly this before `op`."""
        checks = itertools.islice(self._checks.get(fact, ()), _MOST_LOOKS)  # type: ignore[arg-type]
        return next((check for check in checks if self._tracker.has_run_before(check, op)), None)

    def at(
        self, op: ir.OpView, symbols: frozenset[Source], branches: Branches
    ) -> dict[Condition, frozenset[Assumption]]:
        """Those that bear on the symbols, with what each rests on."""
        found = self._of_branches(branches) if branches else {}
        if not found and not any(map(self._about.get, symbols)):
            return found
        pending = deque(sorted(symbols, reverse=True))
        pending += sorted({source for fact in found for source in symbols_in(fact)} - symbols)
        seen, looks = set(pending), 0
        while pending and looks < _MOST_LOOKS:
            for fact in self._about.get(pending.popleft(), ()):
                looks += 1
                if len(found) >= _MOST_FACTS or looks > _MOST_LOOKS:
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
                infos = [self._frame.read(branch.operands[0])]
                truth = negation(infos[0].only) if region else infos[0].only
            else:
                values = [branch.induction_variable, branch.lowerBound, branch.upperBound]
                infos = [self._frame.read(value) for value in values]
                counter, lower, upper = (info.only for info in infos)
                is_signed = isinstance(counter, Extent) and "unsignedCmp" not in branch.attributes
                truth = not is_signed or all_of([at_least(counter, lower), less(counter, upper)])
            for fact in conjuncts(truth):
                if isinstance(fact, Condition):
                    found[fact] = frozenset().union(*(info.assumes for info in infos))
        return found
