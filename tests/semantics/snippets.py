"""Makes a program of a few ops, and holds what it gives against an array.

A snippet uses these values without defining them:

| name | value |
|---|---|
| `%c3`, `%c-1` | an `index` |
| `%i3`, `%i-1` | an `i32` |
| `%k0110` | a `vector<4xi1>` with these bits |
| `%v2x3`, `%t2x3`, `%m2x3` | a vector, tensor or memref of `i32` that holds `a(2, 3)` |
| `%v2x3b`, `%t2x3b`, `%m2x3b` | another one, which holds `b(2, 3)` |

Its outcome is the results of its last op. If that has none, it is what the memrefs then hold, in
the order in which they are first named.
"""

import math
import re

import numpy as np
import pytest

import shapetools
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.json_values import from_json, to_json
from shapetools.semantics.values import refuel

UNDEFINED = "undefined"
_KINDS = {"v": "vector", "t": "tensor", "m": "memref"}


def a(*shape):
    return np.arange(1, math.prod(shape) + 1, dtype=np.int32).reshape(shape)


def b(*shape):
    return a(*shape) * 7 % 19 - 9


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def each(table):
    """Runs a test on each `name: (snippet, *expected)`."""
    cases = [(snippet, expected) for snippet, *expected in table.values()]
    return pytest.mark.parametrize(("snippet", "expected"), cases, ids=list(table))


def _constant(name):
    if name[0] == "k":
        return f"dense<[{', '.join(name[1:])}]> : vector<{len(name) - 1}xi1>"
    return f"{name[1:]} : {'index' if name[0] == 'c' else 'i32'}"


def program(snippet, symbols=""):
    """The module, and the arguments of its `@main`."""
    inputs, arguments = {}, []
    for kind, extents, other in dict.fromkeys(re.findall(r"%([vtm])(\d[\dx]*)(b?)", snippet)):
        inputs[f"%{kind}{extents}{other}"] = f"{_KINDS[kind]}<{extents}xi32>"
        arguments.append((b if other else a)(*map(int, extents.split("x"))))
    constants = dict.fromkeys(re.findall(r"%([cik]-?\d+)\b", snippet))
    body = "".join(f"%{name} = arith.constant {_constant(name)}\n" for name in constants) + snippet

    def parsed(results):
        signature = ", ".join(f"{name}: {type}" for name, type in inputs.items())
        types = ", ".join(results.values())
        returned = f"{', '.join(results)} : {types}" if results else ""
        return shapetools.parse(
            f"func.func @main({signature}) -> ({types}) {{\n{body}\nreturn {returned} }}\n{symbols}"
        )

    draft = parsed({})
    last = list(list(draft.body.operations[0].body.blocks)[-1].operations)[-2]
    results = {f"%r#{at}": str(one.type) for at, one in enumerate(last.results)}
    buffers = {name: type for name, type in inputs.items() if name.startswith("%m")}
    return parsed(results or buffers), arguments


def interpreted(snippet, symbols="", *, is_target=False):
    module, arguments = program(snippet, symbols)
    refuel(2_000_000)
    with module.context:
        interpreter = Interpreter(module, is_target=is_target)
        inputs, types = interpreter.signature("main")
        values = [
            from_json(one.tolist(), type) for one, type in zip(arguments, inputs, strict=True)
        ]
        results = interpreter.run("main", values)
        if isinstance(results, Termination):
            return [results.value]
        return list(map(to_json, results, types))


def compiled(snippet, symbols=""):
    module, arguments = program(snippet, symbols)
    results = shapetools.compile(module, opt_level=0)(*arguments)
    return as_lists(results if isinstance(results, tuple) else [results])


def as_lists(arrays):
    return [np.asarray(one, dtype=object).tolist() for one in arrays]


def assert_gives(snippet, expected, symbols=""):
    """Both as the original of a rewrite, and as what a rewrite has made."""
    assert interpreted(snippet, symbols) == as_lists(expected)
    assert interpreted(snippet, symbols, is_target=True) == as_lists(expected)
