"""Calls a function that `shape-lower` has converted as if it still had its old signature."""

from semantics.interpreter import call
from shapetools.semantics.interpreter import find_function
from shapetools.semantics.types import SHAPE, SIZE

# What stands beside the flag of an error. Nothing may depend on it, or trap on it.
MEANINGLESS = {SHAPE: [[], [7, 0]], SIZE: [0, 9]}


def signature_of(module, entry="main"):
    signature = find_function(module, entry).attributes["function_type"].value
    return list(map(str, signature.inputs)), list(map(str, signature.results))


def call_lowered(module, signature, arguments, variant=0):
    inputs, outputs = signature
    parts = []
    for argument, type_ in zip(arguments, inputs, strict=True):
        if type_ not in MEANINGLESS:
            parts.append(argument)
        elif argument == "error":
            parts += [MEANINGLESS[type_][variant % 2], True]
        else:
            parts += [argument, False]
    outcome = call(module, parts)
    if isinstance(outcome, str):
        return outcome
    results, rest = [], iter(outcome)
    for type_ in outputs:
        results.append(next(rest))
        if type_ in MEANINGLESS and next(rest):
            return "error"
    return results
