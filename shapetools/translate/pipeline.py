"""From Python's functions to trees that only need printing."""

from typing import NamedTuple

from shapetools.translate.analysis import aliasing, progress
from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.headers import headers_of
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.desugar import YIELDED
from shapetools.translate.frontend.body import Unit
from shapetools.translate.frontend.program import infer
from shapetools.translate.sources import refuse
from shapetools.translate.transforms.cleanup import clean_up
from shapetools.translate.transforms.declarations import declare
from shapetools.translate.transforms.idioms import use_idioms
from shapetools.translate.transforms.lowering import lower
from shapetools.translate.transforms.returns import lower_returns
from shapetools.translate.transforms.sequencing import sequence
from shapetools.translate.transforms.storage import narrow_integers, use_views
from shapetools.translate.tree import Effect, Function, is_intrinsic, reached, walk, with_nested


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
    for node in walk(*(one for function in functions for one in function.body)) if for_jit else ():
        if is_intrinsic(node, "add_symbol") and node.span:
            refusals.append(node.span.refusal("rewriter.add_symbol runs only in Python"))
    for function in with_nested(functions):
        is_generator = any(one.name.startswith(YIELDED) for one in Usage(function).definitions)
        if (
            is_generator
            and function.name
            and effects.of_function(function).flags & (Effect.BUILDS | Effect.EDITS)
        ):
            problem = "C++ runs a generator to its end at once, so it must not build or edit; return a list"
            refusals.append(function.source.refusal(function.source.tree, problem))
    refuse(refusals)

    facts = {}
    for function in functions:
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
