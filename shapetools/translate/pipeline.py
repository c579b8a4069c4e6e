"""The pass pipeline: infers types, checks, optimizes and lowers, until only printing is left."""

from collections.abc import Iterator
from typing import NamedTuple

from shapetools.translate.analysis import aliasing, progress
from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.headers import headers_of
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.desugar import YIELDED
from shapetools.translate.frontend.body import Unit
from shapetools.translate.frontend.program import infer
from shapetools.translate.sources import Untranslatable, refuse
from shapetools.translate.transforms.cleanup import clean_up, drop_preconditions
from shapetools.translate.transforms.declarations import declare
from shapetools.translate.transforms.idioms import use_idioms
from shapetools.translate.transforms.lowering import lower
from shapetools.translate.transforms.returns import lower_returns
from shapetools.translate.transforms.sequencing import sequence
from shapetools.translate.transforms.storage import narrow_integers, use_views
from shapetools.translate.traversal import reached, walk_all, with_nested
from shapetools.translate.tree import Effect, Function, is_intrinsic


class Facts(NamedTuple):
    """What is plain to see before a function is lowered."""

    effect: Effect
    headers: set[str]


def compile_functions(unit: Unit, roots: list[Function], for_jit: bool) -> dict[Function, Facts]:
    """Lowers them and all that they call, in place. Raises Untranslatable."""
    infer(unit, roots)
    functions = reached(roots)
    effects = EffectTable(functions)
    for function in functions:
        sequence(function, effects)
    effects, table = EffectTable(functions), progress.analyze(functions)
    refusals = [*aliasing.check(functions, effects), *table.refusals]
    refusals += _check_for_jit(functions) if for_jit else ()
    refuse([*refusals, *_check_generators(functions, effects)])

    facts = {}
    for function in functions:
        if not for_jit:
            drop_preconditions(function)
        clean_up(function, effects)
        facts[function] = Facts(effects.of_function(function).flags, headers_of(function))
    table = progress.analyze(functions)
    for function in functions:
        lower_returns(function, table, waits=for_jit)
    effects = EffectTable(functions)
    for function in functions:
        for transform in (clean_up, use_idioms, clean_up):
            transform(function, effects)
    if not for_jit:  # There, what does not fit must fall back on Python.
        narrow_integers(functions)
    for function in functions:
        use_views(function, effects)
        clean_up(function, effects)
    for function in functions:
        lower(function, effects)
        declare(function)
    return facts


def _check_for_jit(functions: list[Function]) -> Iterator[Untranslatable]:
    for node in walk_all(functions):
        if is_intrinsic(node, "add_symbol") and node.span:
            yield node.span.refusal("rewriter.add_symbol runs only in Python")


def _check_generators(functions: list[Function], effects: EffectTable) -> Iterator[Untranslatable]:
    problem = "C++ runs a generator to its end at once, so it must not build or edit; return a list"
    for function in with_nested(functions):
        is_generator = any(one.name.startswith(YIELDED) for one in Usage(function).definitions)
        changes_ir = effects.of_function(function).flags & (Effect.BUILDS | Effect.EDITS)
        if is_generator and function.name and changes_ir:
            yield function.source.refusal(function.source.tree, problem)
