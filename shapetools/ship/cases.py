"""Picks the cases of a lit test: the examples, and a few mutations for each outcome of a rule."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from shapetools.check.cases import RunResult
from shapetools.check.findings import without_module
from shapetools.check.programs import ENTRY, op_names_in
from shapetools.rewrite.rules import Rule
from shapetools.ship.patch.names import free_name

_MAX_FIRING, _MAX_DECLINING, _MAX_LINES = 8, 6, 14
_DIRECTIVE = re.compile(
    r"(?m)^[ \t]*//.*\b(RUN|XFAIL|REQUIRES|UNSUPPORTED|(RE)?DEFINE|CHECK[\w-]*(\{\w+\})?):.*\n?"
)
_FILLERS = {"a", "an", "the", "is", "are", "it", "of", "to"}


class Case(NamedTuple):
    rule: str
    text: str
    fires: bool = True


def example_cases(chunks: Sequence[str], rules: Sequence[Rule]) -> Iterator[Case]:
    """Each chunk is assigned to the first rule that might apply to it."""
    for chunk in chunks:
        names = op_names_in(chunk)
        for rule in rules:
            if any(not isinstance(root, str) or root in names for root in rule.roots or [None]):
                yield Case(rule.name, _DIRECTIVE.sub("", chunk).strip() + "\n")
                break


def mutation_cases(
    results: Sequence[RunResult], outputs: dict[str, str], rules: Sequence[Rule]
) -> Iterator[Case]:
    """`outputs` has the rewritten form of each program that may be used."""
    usable = [one for one in results if one.text in outputs and one.text.count("\n") <= _MAX_LINES]
    usable = [one for one in usable if one.text.count("func.func") == 1]
    usable.sort(key=lambda result: (result.text.count("\n"), len(result.text), result.text))
    names: set[str] = set()
    for rule in rules:
        firing = [result.text for result in usable if {*result.applied} == {rule.name}]
        firing = firing or [result.text for result in usable if rule.name in result.applied]
        # First a program for each set of ops that the rule builds, then one for each signature.
        by_work = _first_for_each_key(
            firing, lambda text: tuple(sorted(op_names_in(outputs[text]) - op_names_in(text)))
        )
        by_types = _first_for_each_key(
            firing, lambda text: re.sub(r"(?<=[<x])\d+(?=x)", "N", _types_in(text))
        )
        for text in list(dict.fromkeys([*by_work, *by_types]))[:_MAX_FIRING]:
            yield _named(rule, text, f"{rule.name}_{_types_in(text)}", names)
        reasons = {
            one.text: one.reasons[rule.name]
            for one in usable
            if rule.name in one.reasons and not one.applied
        }
        keys = {text: reason or _types_in(text) for text, reason in reasons.items()}
        declining = _first_for_each_key(list(reasons), keys.__getitem__)
        for text in declining[: _MAX_DECLINING if any(reasons.values()) else 2]:
            words = [
                one
                for one in re.findall(r"[a-z0-9]+", reasons[text].lower())
                if one not in _FILLERS
            ]
            yield _named(
                rule, text, f"no_{rule.name}_{'_'.join(words[:6]) or _types_in(text)}", names
            )._replace(fires=False)


def _first_for_each_key(texts: Sequence[str], key: Callable[[str], object]) -> list[str]:
    found: dict[object, str] = {}
    for text in texts:
        found.setdefault(key(text), text)
    return list(found.values())


def _types_in(text: str) -> str:
    """The types of the function's signature, as words for its name."""
    head = next(line for line in text.splitlines() if "func.func" in line).partition("(")[2]
    head = re.sub(r"%\w+:|tensor|!\w+\.|attributes.*", "", head).replace("->", " to ")
    words = re.findall(r"\w+", head.replace("?", "D").replace("*x", "unranked_"), re.ASCII)
    return "_".join(dict.fromkeys(words) if "to" not in words else words).removeprefix("to_")


def _named(rule: Rule, text: str, wanted: str, taken: set[str]) -> Case:
    stem = re.sub(r"\W", "_", wanted, flags=re.ASCII)[:72].rstrip("_")
    name = free_name(stem, taken.__contains__, "_")
    taken.add(name)
    return Case(rule.name, re.sub(rf"@{ENTRY}\b", f"@{name}", without_module(text)))
