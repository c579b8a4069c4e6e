"""Seeded random programs, with arguments, for checking that a rewrite keeps their meaning."""

import random

from semantics.builder import EXTENTS, Builder, Shaped, typed, types
from semantics.shape_recipes import RECIPES
from semantics.standard_recipes import VALUE_SORTS
from shapetools.semantics.types import SHAPE, SIZE

MIN_OPS, MAX_OPS = 3, 12
CALLS_PER_PROGRAM = 8


def generate(seed):
    """Returns the text of a valid module with a function `@main`, and argument lists for it.

    The function has 3 to 12 ops, counting those in regions but not terminators.
    """
    rng = random.Random(seed)
    # Larger idioms overshoot, so the target stays below the limit.
    op_target = rng.randint(MIN_OPS, MAX_OPS - 2)
    while True:
        builder = Builder(rng, RECIPES, op_target)
        statement_share = rng.choice((0, 0.2, 0.7))
        while builder.op_count < op_target:
            is_statement = builder.chance(statement_share)
            builder.build("statement" if is_statement else builder.one_of(*VALUE_SORTS))
        if builder.op_count <= MAX_OPS:
            parameters = [parameter for parameter in builder.parameters if parameter.used]
            return function_text(builder, parameters), argument_lists(rng, parameters)


def function_text(builder, parameters):
    # A few values stay dead, and a few have a second use that a rewrite must respect.
    results = [value for value in builder.loose_ends() if builder.chance(0.95)]
    spare = [v for v in builder.scopes[0] if v.used and v.sort in ("shape", "size")]
    if spare and builder.chance(0.15 if results else 1):
        results.append(builder.rng.choice(spare))
    signature = ", ".join(f"{value}: {value.type}" for value in parameters)
    body = "".join(f"  {line}".rstrip() + "\n" for line in builder.lines)
    return (
        f"func.func @main({signature}) -> ({types(results)}) {{\n"
        f"{body}  return {typed(results)}\n}}\n"
    )


def argument_lists(rng, parameters):
    """The usual arguments, then distinct variations of them, as far as the types allow any."""
    lists = [[as_json(parameter, parameter.usual) for parameter in parameters]]
    for _ in range(4 * CALLS_PER_PROGRAM if parameters else 0):
        contents = vary(rng, parameters)
        arguments = [as_json(*pair) for pair in zip(parameters, contents, strict=True)]
        if arguments not in lists:
            lists.append(arguments)
        if len(lists) == CALLS_PER_PROGRAM:
            break
    return lists


def vary(rng, parameters):
    # Renaming an extent everywhere keeps most relations between the arguments; disturbing a
    # single argument breaks some.
    renaming = {old: rng.choice(EXTENTS) for old in range(6) if rng.random() < 0.4}
    disturbed = rng.choice(parameters) if rng.random() < 0.5 else None
    if disturbed and rng.random() < 0.6:
        renaming = {}
    return [
        disturb(rng, parameter) if parameter is disturbed else rename(rng, parameter, renaming)
        for parameter in parameters
    ]


def rename(rng, parameter, renaming):
    if isinstance(parameter.usual, tuple):
        return tuple(renaming.get(extent, extent) for extent in parameter.usual)
    if parameter.sort == "size":
        return renaming.get(parameter.usual, parameter.usual)
    if parameter.sort == "flag":
        return rng.random() < 0.7
    return parameter.usual


def disturb(rng, parameter):
    usual = parameter.usual
    if parameter.type in (SHAPE, SIZE) and rng.random() < 0.45:
        return "error"
    if parameter.sort == "flag":
        return not usual
    if not isinstance(usual, tuple):
        number = usual + rng.choice((-2, -1, 1, 1, 2))
        return abs(number) if parameter.type == SIZE else number
    if not usual or rng.random() < 0.35:
        return rng.choice((usual[1:], (), (rng.choice(EXTENTS), *usual), (1, *usual)))
    axis = rng.randrange(len(usual))
    extent = -1 if parameter.sort == "integers" and rng.random() < 0.3 else rng.choice(EXTENTS)
    return (*usual[:axis], extent, *usual[axis + 1 :])


def as_json(parameter, contents):
    """Writes an argument, giving way to whatever its type fixes."""
    if not isinstance(contents, tuple):
        return contents
    dims = parameter.type.dims if isinstance(parameter.type, Shaped) else None
    if parameter.sort in ("shape", "integers"):
        length = len(contents) if dims in (None, (None,)) else dims[0]
        return list(resized(contents, length))
    if dims is not None:
        pairs = zip(resized(contents, len(dims)), dims, strict=True)
        contents = [extent if fixed is None else fixed for extent, fixed in pairs]
    return {"shape": list(contents)}


def resized(extents, length):
    return ((1,) * length + extents)[len(extents) :]
