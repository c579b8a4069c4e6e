"""Picks the cases of a lit test: the examples, and a small program for each other outcome."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from shapetools.check import tasks
from shapetools.check.cases import RunResult
from shapetools.check.configuration import Configuration
from shapetools.check.findings import without_module
from shapetools.check.programs import ENTRY, op_names_in
from shapetools.check.reduction import size_of
from shapetools.check.worker import Worker
from shapetools.rewrite.rules import Rule
from shapetools.ship.outcomes import Outcome, Place, outcome_of
from shapetools.ship.patch.names import free_name
from shapetools.translate.sources import Source
from shapetools.translate.syntax import attribute_in, find_all

_MAX_FIRING, _MAX_LINES, _MAX_TRIES = 6, 24, 300
_ODD = re.compile(
    r'[<x]0x|\d{5,}|-\d|0x[0-9A-F]{4}|poison|"encoded"|i128|\bf8|bf16|fastmath|overflow<'
)
"""What a reader of a test would stumble over, unless the test is about it."""
_DIRECTIVE = re.compile(
    r"(?m)^[ \t]*//.*\b(RUN|XFAIL|REQUIRES|UNSUPPORTED|(RE)?DEFINE|CHECK[\w-]*(\{\w+\})?):.*\n?"
)
_FILLERS = {"a", "an", "the", "is", "are", "it", "of", "to"}


class Case(NamedTuple):
    rule: str
    text: str
    fires: bool = True
    is_example: bool = False


def example_cases(chunks: Sequence[str], rules: Sequence[Rule]) -> Iterator[Case]:
    """Each chunk is assigned to the first rule that might apply to it."""
    for chunk in chunks:
        names = op_names_in(chunk)
        for rule in rules:
            if any(not isinstance(root, str) or root in names for root in rule.roots or [None]):
                yield Case(rule.name, _DIRECTIVE.sub("", chunk).strip() + "\n", is_example=True)
                break


def mutation_cases(
    configuration: Configuration,
    examples: Sequence[Case],
    results: Sequence[RunResult],
    rules: Sequence[Rule],
    say: Callable[[str], None],
) -> Iterator[Case]:
    """What the examples lack: the other ways in which a rule fires, and its reasons to decline."""
    usable = [
        one
        for one in results
        if one.text.count("\n") <= _MAX_LINES and one.text.count("func.func") == 1
    ]
    picker = _Picker(configuration, [case.text for case in examples], usable)
    names: set[str] = set()
    for rule in rules:
        own = (case for case in examples if case.rule == rule.name)
        words = {word for case in own for word in _kinds_in(case.text)}
        for text in picker.firing(rule.name):
            new = [word for word in _kinds_in(text) if word not in words]
            words.update(new)
            yield _named(rule, text, "_".join([rule.name, *new[:2]]), names)
        for text, reason in picker.declining(rule.name):
            said = [one for one in re.findall(r"[a-z]+\w*", reason.lower()) if one not in _FILLERS]
            name = "_".join(["no", rule.name, *(said[:6] or _kinds_in(text)[:2])])
            yield _named(rule, text, name, names)._replace(fires=False)
        if lines := sorted(_lines_that_decline(rule) - picker.lines_that_declined(rule.name)):
            gap = f"no test has '{rule.name}' decline on line {', '.join(map(str, lines))}"
            say(f"note: {gap}; give an --example for that")


class _Picker:
    def __init__(
        self, configuration: Configuration, examples: list[str], results: list[RunResult]
    ) -> None:
        self._configuration = configuration
        self._examples = [one for one in self._outcomes(examples) if one]
        pairs = zip(results, self._outcomes([one.text for one in results]), strict=True)
        found = [(run, outcome) for run, outcome in pairs if outcome]
        found.sort(
            key=lambda pair: (
                not pair[1].is_inert,
                _oddities(pair[0].text),
                any(pair[0].obstacles.values()),
                size_of(pair[0].text),
                pair[0].text,
            )
        )
        self._candidates = {run.text: outcome for run, outcome in found}

    def _outcomes(self, texts: Sequence[str]) -> list[Outcome | None]:
        return tasks.in_sandbox(self._configuration, outcome_of, [(text,) for text in texts])

    def firing(self, rule: str) -> Iterator[str]:
        """Each runs a part of the rule that none before it has."""
        covered = {place for one in self._examples for place in one.fired.get(rule, ())}
        alone = {
            text: one
            for text, one in self._candidates.items()
            if one.is_changed and [*one.fired] == [rule]
        }
        count = 0
        for text, outcome in (alone or self._candidates).items():
            if count < _MAX_FIRING and (new := outcome.fired.get(rule, frozenset()) - covered):
                text, outcome = self._reduced(text, outcome, partial(_runs, rule, new))
                covered |= outcome.fired[rule]
                count += 1
                yield text

    def declining(self, rule: str) -> Iterator[tuple[str, str]]:
        """One for each place at which it declines, with the reason."""
        found: dict[Place, tuple[str, str]] = {}
        unchanged = (one for one in self._examples if not one.is_changed)
        covered = {place for one in unchanged for place in one.declined.get(rule, ())}
        for text, outcome in self._candidates.items():
            for place in () if outcome.is_changed else outcome.declined.get(rule, {}):
                if place not in covered and place not in found:
                    smaller, last = self._reduced(text, outcome, partial(_declines, rule, place))
                    found[place] = smaller, last.declined[rule][place]
        yield from dict(found[place] for place in sorted(found)).items()

    def lines_that_declined(self, rule: str) -> set[int]:
        unchanged = (one for one in self._candidates.values() if not one.is_changed)
        outcomes = (*self._examples, *unchanged)
        return {line for one in outcomes for _, line, _ in one.declined.get(rule, ())}

    def _reduced(
        self, text: str, outcome: Outcome, holds: Callable[[Outcome], bool]
    ) -> tuple[str, Outcome]:
        """Without the ops and the arguments that make no difference."""
        number = 0
        for _ in range(_MAX_TRIES):
            (smaller,) = tasks.in_sandbox(self._configuration, Worker.smaller, [(text, (), number)])
            if smaller is None:
                break
            (found,) = self._outcomes([smaller]) if smaller else [None]
            is_as_plain = _oddities(smaller) <= _oddities(text)
            if found and is_as_plain and holds(found) and found.is_inert >= outcome.is_inert:
                text, outcome, number = smaller, found, 0
            else:
                number += 1
        return text, outcome


def _lines_that_decline(rule: Rule) -> set[int]:
    calls = find_all(ast.Call, Source(rule.function).tree)
    return {call.lineno for call in calls if attribute_in(call.func) == "decline"}


def _runs(rule: str, places: frozenset[Place], outcome: Outcome) -> bool:
    return outcome.is_changed and places <= outcome.fired.get(rule, frozenset())


def _declines(rule: str, place: Place, outcome: Outcome) -> bool:
    return not outcome.is_changed and place in outcome.declined.get(rule, {})


def _oddities(text: str) -> int:
    return len(set(_ODD.findall(text)))


def _kinds_in(text: str) -> list[str]:
    """Words for what is special about its types."""
    found = re.findall(
        r"\?|<\*x|vector|memref|strided|\bindex\b|(?<![a-wyz])b?[if]\d+\b", text.partition("(")[2]
    )
    return list(dict.fromkeys({"?": "dynamic", "<*x": "unranked"}.get(one, one) for one in found))


def _named(rule: Rule, text: str, wanted: str, taken: set[str]) -> Case:
    stem = re.sub(r"\W", "_", wanted, flags=re.ASCII)[:72].rstrip("_")
    name = free_name(stem, taken.__contains__, "_")
    taken.add(name)
    return Case(rule.name, re.sub(rf"@{ENTRY}\b", f"@{name}", without_module(text)))
