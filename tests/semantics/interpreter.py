"""The reference interpreter, on values as `tests/cases/README.md` describes them.

The argument "error" is the error value of a `!shape.shape`, `!shape.size` or `!shape.value_shape`.
"""

from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.json_values import flatten, from_json, json_shape, to_json
from shapetools.semantics.values import POISON, UndefinedBehaviour, refuel


def call(module, args, entry="main"):
    """Returns the list of results, or "error", or "undefined"."""
    refuel(2_000_000)
    with module.context:
        interpreter = Interpreter(module)
        inputs, types = interpreter.signature(entry)
        try:
            arguments = [from_json(*pair) for pair in zip(args, inputs, strict=True)]
            results = interpreter.run(entry, arguments)
            if isinstance(results, Termination):
                return results.value
            if POISON in results:
                return "undefined"
            return [to_json(*pair) for pair in zip(results, types, strict=True)]
        except UndefinedBehaviour:
            return "undefined"


def agrees(expected, actual):
    """Whether `actual` is an acceptable outcome of a call whose reference outcome is `expected`."""
    if expected == "undefined":
        return True
    if isinstance(expected, str) or isinstance(actual, str):
        return expected == actual
    return len(expected) == len(actual) and all(map(result_agrees, expected, actual))


def result_agrees(expected, actual):
    shape = json_shape(expected)
    if shape != json_shape(actual):
        return False
    if isinstance(expected, dict) or 0 in shape:
        return True
    # A bare shape stands for undefined elements, which may not replace known ones.
    if isinstance(actual, dict):
        return False
    pairs = zip(flatten(expected), flatten(actual), strict=True)
    return all(
        a in (b, "poison", "unspecified", "unknown") or (a != a and b != b) for a, b in pairs
    )  # NaN agrees with NaN.
