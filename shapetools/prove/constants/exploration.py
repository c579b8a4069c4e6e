"""Proves a Python rule on one form for all constants: path by path, until none is left."""

import itertools
from collections.abc import Iterator
from functools import partial

from shapetools.check.findings import Finding
from shapetools.prove.constants.paths import Path
from shapetools.prove.constants.returns import noting_returns
from shapetools.prove.constants.runs import Runner, Step, plain_step
from shapetools.prove.constants.templates import SYMBOLIC_FLOATS, Template
from shapetools.prove.models import Model
from shapetools.prove.pairs import TIMED_OUT, Decision, Pair, Prover, replayed
from shapetools.prove.terms import Term, equal, every, parts_of
from shapetools.rewrite.rules import Rule

DOES_NOT_FIRE = "it fires for no constants"
_FIRST_TRY, _FOR_A_SAMPLE = 0.5, 0.5
"""In seconds, for a query."""
_PATHS_BEFORE_SAMPLING, _MAX_SOLUTIONS = 4, 130
_SHARE_FOR_LISTING = 0.15
"""Of the time that is left."""
_Values = dict[Term, int]


class _Refuted(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Exploration:
    def __init__(self, prover: Prover, rule: Rule, template: Template) -> None:
        self._prover, self._rule, self._template = prover, rule, template
        self._runner = Runner(rule)
        self._unexplored: list[Term] = []
        self._decisions: list[Decision] = []
        self._vacuous: Decision | None = Decision("unknown", DOES_NOT_FIRE)
        self._has_sampled = self._is_restricted = False
        self.returns: set[int] = set()
        """The lines from which the rule has returned."""
        self.escape = ""
        """Where a constant has escaped, if that keeps the form from being proved."""

    def decide(self) -> Decision:
        try:
            reason = self._explore()
        except _Refuted as refuted:
            return Decision("refuted", finding=refuted.finding)
        if reason:
            return Decision("unknown", self.escape or reason)
        if self._vacuous:
            return self._vacuous
        bounded = [one for one in self._decisions if one.verdict == "bounded"]
        return next(iter(bounded), self._decisions[0])

    def _explore(self) -> str:
        """Gives the reason if a path is left."""
        values, pins, is_unseen = self._template.values, 0, False
        while True:
            if (text := self._template.instance(values)) is None:
                self._rule_out(values)
            else:
                step = self._step(values, text)
                is_unseen |= bool(step.path.escape)
                if step.path.escape or step.path.pin:
                    self.escape, pins = step.path.escape or self.escape or step.path.pin, pins + 1
                self._unexplored.append(~step.condition)
                if step.pair and (reason := self._decide_path(step.pair, values)):
                    return reason
            if is_unseen or pins == _PATHS_BEFORE_SAMPLING:
                self._sample()
            if is_unseen:
                return self.escape
            unknowns = list(values)
            answer = self._prover.solve(self._unexplored, unknowns)
            if answer.status == "unsat":
                self.escape = ""
                return ""
            if answer.status == "unknown":
                return f"{TIMED_OUT}, after {len(self._unexplored)} paths"
            values, last = dict(zip(unknowns, answer.values, strict=True)), values
            assert values != last, "a path does not hold of its own constants"

    def _rule_out(self, values: _Values) -> None:
        """The verifier rejects only programs that are undefined, such as a slice out of bounds."""
        self._unexplored.append(~every(map(equal, values, values.values())))
        if not self._is_restricted:
            tagged = self._template.instance(self._template.values, is_tagged=True) or ""
            self._unexplored += self._prover.domain(tagged, self._template.unknowns)
        self._is_restricted = True

    def _plain(self, text: str) -> Pair | None:
        with noting_returns(self._rule, self.returns):
            found = plain_step(self._rule, text)
        if isinstance(found, Finding):
            raise _Refuted(found)
        return found

    def _step(self, values: _Values, text: str) -> Step:
        plain = self._plain(text)
        if not values:
            return Step(every([]), plain, Path())
        return self._runner.step(self._template, values, plain)

    def _decide_path(self, pair: Pair, values: _Values) -> str:
        replay = partial(self._replay, values)
        decision = self._prover.decide(pair, replay, _FIRST_TRY)
        if decision.reason == TIMED_OUT and (listed := self._few_solutions(pair.condition)):
            decision = self._decide_each(listed, values)
        elif decision.reason == TIMED_OUT:
            self._sample()
            decision = self._prover.decide(pair, replay)
        if decision.finding:
            raise _Refuted(decision.finding)
        if decision.verdict == "unknown":
            return decision.reason
        self._decisions.append(decision)
        self._vacuous = self._vacuous and self._prover.why_vacuous(pair)
        return ""

    def _few_solutions(self, condition: Term) -> list[_Values]:
        """All of them, such as the powers of two, or none if there are many."""
        unknowns = [one for one in parts_of([condition]) if one in self._template.values]
        found, assertions = list[_Values](), [condition]
        reserve = (1 - _SHARE_FOR_LISTING) * self._prover.seconds_left
        while unknowns and len(found) <= _MAX_SOLUTIONS and self._prover.seconds_left > reserve:
            answer = self._prover.solve(assertions, unknowns, _FOR_A_SAMPLE)
            if answer.status != "sat":
                return found if answer.status == "unsat" else []
            found.append(dict(zip(unknowns, answer.values, strict=True)))
            assertions.append(~every(map(equal, unknowns, answer.values)))
        return []

    def _decide_each(self, solutions: list[_Values], values: _Values) -> Decision:
        """The constants that the path does not depend on stay unknown."""
        weakest = Decision("proved")
        for known in solutions:
            template, rest = (
                self._template.fixing(known),
                {x: n for x, n in values.items() if x not in known},
            )
            text = template.instance(rest)
            step = self._runner.step(template, rest, self._plain(text)) if text else None
            if not (step and step.pair) or not rest.keys().isdisjoint(parts_of([step.condition])):
                return Decision("unknown", TIMED_OUT)
            decision = self._prover.decide(step.pair, partial(self._replay, values | known))
            if decision.verdict in ("refuted", "unknown"):
                return decision
            weakest = weakest if weakest.verdict == "bounded" else decision
        return weakest

    def _replay(self, values: _Values, model: Model) -> Finding | None:
        text = self._template.instance({x: model.value_of(x, n) for x, n in values.items()})
        plain = text and self._plain(text)
        return replayed(plain.before, plain.after, model) if plain else None

    def _sample(self) -> None:
        """Where there will be no proof, single constants may still give a counterexample."""
        reserve = self._prover.seconds_left / 3
        for values in () if self._has_sampled else _samples(self._template):
            if self._prover.seconds_left < reserve:
                break
            text = self._template.instance(values)
            pair = text and self._plain(text)
            if pair:
                replay = partial(replayed, pair.before, pair.after)
                if found := self._prover.decide(pair, replay, _FOR_A_SAMPLE).finding:
                    raise _Refuted(found)
        self._has_sampled = True


def _samples(template: Template) -> Iterator[_Values]:
    """Each unknown in turn is small, or near a power of two. So are the bits of a float."""
    edges = [(1 << bits) + step for bits in range(63, 3, -1) for step in (1, -1, 0)]
    numbers = [*range(17), *range(-1, -9, -1), *edges, *range(17, 256), *(-one for one in edges)]
    types = {one: slot.element for slot in template.slots for one in slot.bits}
    for number, unknown in itertools.product(numbers, template.values):
        type = types[unknown]
        as_a_float = [type.to_bits(type.round(number))] if type.name in SYMBOLIC_FLOATS else []
        for bits in (*as_a_float, number):
            signed = bits - ((bits > unknown.high) << type.width)
            if bits < 1 << type.width and signed >= unknown.low:
                yield template.values | {unknown: signed}
