"""Holds a module against the `// call:` lines of a text, to the sign of a zero."""

import json
import math

import shapetools
from semantics.cases import header_lines
from semantics.interpreter import agrees, call
from shapetools.runtime.exchange import from_json, to_json


def calls_in(text):
    return [tuple(map(json.loads, line.split(" -> "))) for line in header_lines(text, "call")]


def run_compiled(program, arguments):
    results = program(*from_json(arguments, program._signature))
    return json.loads(to_json(results if isinstance(results, tuple) else [results]))


def evaluate(module, arguments):
    """With the reference interpreter if it knows the ops, which is much quicker than compiling."""
    try:
        return call(module, arguments)
    except NotImplementedError:
        return run_compiled(shapetools.compile(module, opt_level=0), arguments)


def is_right(expected, actual):
    if isinstance(actual, str):
        return agrees(expected, actual)
    if isinstance(expected, list) and expected and all(isinstance(x, float) for x in expected):
        return all(
            math.isclose(a, b, rel_tol=1e-6) and math.copysign(1, a) == math.copysign(1, b)
            for a, b in zip(expected, actual, strict=True)
        )
    return agrees(expected, actual)
