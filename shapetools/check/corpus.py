"""The programs to mutate. A program on which a rule does something new is added to them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from types import CodeType, FunctionType
from typing import NamedTuple

from shapetools.check.cases import RunResult
from shapetools.check.comparison import QUICK
from shapetools.check.findings import Coverage
from shapetools.check.mutation.mutate import Mutation
from shapetools.check.programs import dialects_in
from shapetools.check.seeds import Seed, op_key
from shapetools.rewrite.rules import Rule

_MAX_OUTCOMES, _MAX_PER_OUTCOME = 40, 24
_KEYWORD = re.compile(r"(?<![%@#^!\w.])(?!tensor|vector|memref|index)[a-zA-Z_]{2,}(?![\w.])")
_DONORS = 4
_COMPARED = "compared"
_MAX_BYTES_PER_ROUND = 2_000_000
_LARGE = 30
"""A program of more lines is mostly cut down to a window before it is mutated."""


class _Entry(NamedTuple):
    text: str
    lines: Sequence[int] = ()
    """Where the rule has applied or declined."""
    is_hard: bool = False
    """It was not compared, or only at a high cost, so a part of it may do better."""

    @property
    def cost(self) -> float:
        """It does not depend on the clock, so that a seed always gives the same programs."""
        return max(len(self.text) / 1500, 1) + (1 if self.is_hard else 0)


class Corpus:
    def __init__(
        self, starts: list[str], donors: list[Seed], rules: Mapping[str, Rule], seed: int
    ) -> None:
        self._rng, self._seed, self._count = Random(seed), seed, 0
        self._starts, self._rules = [_Entry(text) for text in starts], rules
        small = [text for text in starts if text.count("\n") <= _LARGE]
        self._small_starts, self._donors = small, [one.text for one in donors]
        self._dialects = frozenset({one.dialect for one in donors}.union(*map(dialects_in, starts)))
        self._mentioned = {}
        for name, rule in rules.items():
            words = mentions(rule.function)
            self._mentioned[name] = [one.text for one in donors if op_key(one.op) in words]
        self._chosen: Counter[str] = Counter()
        self._starts_for: dict[str, dict[bool, list[_Entry]]] = {}
        """For each rule, by whether it has fired."""
        self._kept: dict[str, dict[str, list[_Entry]]] = {}
        """For each rule, by its outcome: a reason for declining, an obstacle, or `_compared_as`."""
        self._seen: Counter[tuple[str, str]] = Counter()

    def learn(self, run: RunResult, is_start: bool) -> None:
        compared, lines = _compared_as(run.text), run.text.split("\n")
        for rule, reason in sorted(run.reasons.items()):
            has_fired = rule in run.obstacles
            if not has_fired and rule not in self._rules:
                continue
            is_hard = bool(run.obstacles.get(rule)) or run.steps >= QUICK.fuel
            entry = _Entry(run.text, sorted(run.lines.get(rule, ())), is_hard)
            outcomes = self._kept.setdefault(rule, {})
            if is_start:
                self._starts_for.setdefault(rule, {}).setdefault(has_fired, []).append(entry)
            elif not run.fault:
                outcome = run.obstacles[rule] if has_fired else reason
                if has_fired and not outcome:
                    outcome = f"{compared} {_keywords_on(lines, entry.lines[:1])}"
                    if outcome not in outcomes and len(outcomes) >= _MAX_OUTCOMES:
                        outcome = compared
                self._seen[rule, outcome] += 1
                self._keep(entry, outcomes.setdefault(outcome, []))

    def _keep(self, entry: _Entry, kept: list[_Entry]) -> None:
        if len(kept) < _MAX_PER_OUTCOME:
            kept.append(entry)
            return
        # The shorter a program is, the likelier it replaces one that was kept.
        at = self._rng.randrange(len(kept))
        if (
            len(entry.text) * entry.cost
            < 2 * len(kept[at].text) * kept[at].cost * self._rng.random()
        ):
            kept[at] = entry

    def next_mutations(self, count: int, coverage: Mapping[str, Coverage]) -> list[Mutation]:
        """Prefers the rules that the verdict needs, and of those the least compared."""
        rng, rules = self._rng, list(self._kept)
        weights = [_weight(coverage[x], x in self._rules, self._chosen[x]) for x in rules]
        mutations: list[Mutation] = []
        size = 0
        while len(mutations) < count and size < _MAX_BYTES_PER_ROUND:
            self._count += 1
            entry, donors = self._cheap(self._starts), self._donors
            if rules and rng.random() < (0.92 if entry.cost < 4 else 0.99):
                (rule,) = rng.choices(rules, weights)
                entry = self._parent_for(rule) or entry
                donors = self._mentioned.get(rule) or donors if rng.random() < 0.8 else donors
            is_large = entry.text.count("\n") > _LARGE
            has_focus = rng.random() < (0.9 if is_large else 0.5 if entry.is_hard else 0.04)
            lines = entry.lines or range(1, entry.text.count("\n"))
            picked = rng.choices(donors, k=_DONORS) if donors else []
            picked += rng.choices(self._small_starts) if self._small_starts else []
            focus = rng.choice(lines) if has_focus else 0
            seed = f"{self._seed} {self._count}"
            mutations.append(Mutation(entry.text, seed, picked, focus, self._dialects))
            size += len(entry.text)
        return mutations

    def _parent_for(self, rule: str) -> _Entry | None:
        """About half are examples, since most faults are an edit or two away from one."""
        self._chosen[rule] += 1
        options = []
        if starts := self._starts_for.get(rule):
            (has_fired,) = self._rng.choices(list(starts), [4 if one else 1 for one in starts])
            options.append(self._cheap(starts[has_fired]))
        if outcomes := list(self._kept[rule]):
            share = 4 / (sum(one.startswith(_COMPARED) for one in outcomes) or 1)
            weights = [
                share if one.startswith(_COMPARED) else self._seen[rule, one] ** -0.25
                for one in outcomes
            ]
            (outcome,) = self._rng.choices(outcomes, weights)
            options.append(self._cheap(self._kept[rule][outcome]))
        return self._by_cost(options) if options else None

    def _cheap(self, entries: list[_Entry]) -> _Entry:
        return self._by_cost(self._rng.choices(entries, k=3))

    def _by_cost(self, entries: list[_Entry]) -> _Entry:
        return self._rng.choices(entries, [1 / one.cost for one in entries])[0]


def _compared_as(text: str) -> str:
    """Programs of a rare rank, or with dynamic extents, are kept apart and so not crowded out."""
    ranks = (one.count("x") for one in re.findall(r"<((?:[\d?\[\]]+x)+)", text))
    return f"{_COMPARED} {min(max(ranks, default=0), 3)} {'?' in text}"


def _keywords_on(lines: list[str], numbers: Sequence[int]) -> list[str]:
    """Flags, predicates and optional attributes. A new one on the root op is a step to a fault."""
    roots = (lines[number - 1] for number in numbers if 0 < number <= len(lines))
    return sorted({word for line in roots for word in _KEYWORD.findall(line)})


def _weight(counts: Coverage, is_python: bool, chosen: int) -> float:
    """A rule that never comes to be compared may not starve the others."""
    share = 1 if counts.needed else 0.3 if is_python else 0.02
    share *= 3 if counts.executed < counts.needed else 1
    return share / float((30 + counts.executed + chosen / 10) ** 0.7)


def mentions(function: object, depth: int = 2) -> set[str]:
    """The ops that `function` may look for, going by the names in its code and in its helpers'."""
    if not isinstance(function, FunctionType):
        return set()
    codes, words = [function.__code__], set()
    for code in codes:
        codes += (one for one in code.co_consts if isinstance(one, CodeType))
        for name in re.findall(r"\w+\.\w+", repr(code.co_consts)):
            words |= {name, name.partition(".")[0]}
        words.update(code.co_names)
    helpers = [function.__globals__.get(word) for word in words] if depth else []
    return set(map(op_key, words)).union(*(mentions(helper, depth - 1) for helper in helpers))
