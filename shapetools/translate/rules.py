"""`translate`: turns patterns, folders, conversion patterns and a type converter into C++."""

from collections.abc import Sequence
from typing import NamedTuple

from shapetools.conversion.types import TypeConverter
from shapetools.errors import ShapetoolsError
from shapetools.rewrite.rules import Rule
from shapetools.translate.assembly import Assembler
from shapetools.translate.entry_points import (
    callbacks_of,
    declare_callback,
    declare_rule,
    root_names,
)
from shapetools.translate.frontend.body import Unit
from shapetools.translate.ods import Catalog
from shapetools.translate.pipeline import Facts, compile_functions
from shapetools.translate.sources import (
    Source,
    SourceUnavailable,
    TranslatorBug,
    Untranslatable,
    refuse,
)
from shapetools.translate.translated import Translated
from shapetools.translate.tree import Effect, Function

_FAR_REACHING = Effect.LOOKS_AROUND | Effect.EDITS | Effect.ANNOUNCES | Effect.NESTS | Effect.PLACES


class Translation(NamedTuple):
    rules: list[Translated]
    converter: Translated | None
    """Its code is the body of a function that is given `converter`."""
    are_local: list[bool]
    """For each rule, whether it only reads what the root was computed from, and replaces that."""


class _Lowered(NamedTuple):
    rules: list[tuple[Rule, list[Function]]]
    callbacks: list[tuple[str, Function]]
    facts: dict[Function, Facts]


def translate(
    rules: Sequence[Rule],
    catalog: Catalog,
    converter: TypeConverter | None = None,
    for_jit: bool = False,
) -> Translation:
    """Raises Untranslatable, with all that is refused."""
    try:
        return _translate(rules, catalog, converter, for_jit)
    except ShapetoolsError:
        raise
    except Exception as error:
        # The JIT can still fall back on Python. The passes run on all rules at once, so the one
        # to point at is found by trying each alone.
        crashing = (rule for rule in rules if _crashes(rule, catalog, for_jit))
        source = Source(next(crashing, [*rules, *callbacks_of(converter)][-1]).function)
        raise source.bug(source.tree, error) from error


def _crashes(rule: Rule, catalog: Catalog, for_jit: bool) -> bool:
    try:
        _translate([rule], catalog, None, for_jit)
    except Exception as error:
        return not isinstance(error, ShapetoolsError)
    return False


def _translate(
    rules: Sequence[Rule], catalog: Catalog, converter: TypeConverter | None, for_jit: bool
) -> Translation:
    try:
        lowered = _lower(rules, catalog, converter, for_jit, set())
    except (SourceUnavailable, TranslatorBug):
        raise
    except Untranslatable:
        # What no one template can say may be plain for each of its ops.
        split = {rule for rule in rules if _is_template_refused(rule, catalog, for_jit)}
        if not split:
            raise
        lowered = _lower(rules, catalog, converter, for_jit, split)
    assembler = Assembler(catalog, lowered.facts, lowered.callbacks, for_jit)
    translated = [assembler.translated(rule, functions) for rule, functions in lowered.rules]
    are_local = [
        not any(lowered.facts[one].effect & _FAR_REACHING for one in functions)
        for _, functions in lowered.rules
    ]
    return Translation(translated, assembler.converter() if converter else None, are_local)


def _is_template_refused(rule: Rule, catalog: Catalog, for_jit: bool) -> bool:
    if len(root_names(rule)) < 2:
        return False
    try:
        _lower([rule], catalog, None, for_jit, set())
    except Untranslatable:
        return True
    return False


def _lower(
    rules: Sequence[Rule],
    catalog: Catalog,
    converter: TypeConverter | None,
    for_jit: bool,
    split: set[Rule],
) -> _Lowered:
    """A rule in `split` gets a specialization for each of its ops."""
    unit, declared, refusals = Unit(catalog), [], []
    for rule in rules:
        try:
            declared.append((rule, declare_rule(unit, rule, for_jit, rule in split)))
        except SourceUnavailable:
            raise
        except Untranslatable as error:
            refusals.append(error)
    callbacks = [(one.kind, declare_callback(unit, one)) for one in callbacks_of(converter)]
    roots = [function for _, functions in declared for function in functions]
    try:
        facts = compile_functions(unit, [*roots, *(one for _, one in callbacks)], for_jit)
    except (SourceUnavailable, TranslatorBug):
        raise
    except Untranslatable as error:
        refusals.append(error)
    refuse(refusals)
    return _Lowered(declared, callbacks, facts)
