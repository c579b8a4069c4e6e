"""The same form with other flags, predicates and types."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterator

from mlir import ir

from shapetools.bridge import native
from shapetools.check.programs import printed, read
from shapetools.errors import ParseError
from shapetools.ir.edits import ops_in
from shapetools.semantics.dialects.arith import PREDICATES

SCALAR_TYPE = re.compile(r"(?:(?<![\w.%@#!])|(?<=[\d?*]x))(?:i\d+|index|b?f\d+)\b(?!\.)")
_INTEGERS, _FLOATS = ("i8", "i16", "i32", "i64", "i1", "index"), ("f16", "f32", "f64", "bf16")
_MAX_COMBINATIONS = 100
_Choice = tuple[int, str, str]
"""The number of an op, the name of an attribute, and its text, or "" for none."""


def _options(op: ir.Operation, name: str) -> list[str]:
    if name == "overflowFlags" and op.name.startswith("arith."):
        return [f"#arith.overflow<{one}>" for one in ("none", "nsw", "nuw", "nsw, nuw")]
    if name == "fastmath" and op.name.startswith(("arith.", "math.")):
        return [f"#arith.fastmath<{one}>" for one in ("none", "nnan", "ninf", "nsz", "fast")]
    if name == "predicate" and op.name in ("arith.cmpi", "arith.cmpf"):
        return [str(one) for one in range(len(PREDICATES) if op.name == "arith.cmpi" else 16)]
    if name == "pred" and op.name == "index.cmp":
        return [f"#index<cmp_predicate {one}>" for one in PREDICATES]
    return ["", "unit"] if name == "isExact" else []


def _combinations(choices: list[list[_Choice]]) -> Iterator[tuple[_Choice, ...]]:
    """All of them, or else each choice alone and on all ops that offer it."""
    if math.prod(map(len, choices)) <= _MAX_COMBINATIONS:
        return itertools.product(*choices)
    singles = [one for listed in choices for one in listed]
    alike = (
        tuple(x for x in singles if x[1:] == kind) for kind in dict.fromkeys(x[1:] for x in singles)
    )
    return itertools.islice(itertools.chain(alike, zip(singles)), _MAX_COMBINATIONS)


def with_other_flags(text: str) -> list[str]:
    """The text itself comes first."""
    module = read(text)
    choices = [
        [(number, name, one) for one in options]
        for number, op in enumerate(ops_in(module.operation))
        for name in native.attribute_names(op)
        if (options := _options(op.operation, name))
    ]
    found = {text: None}
    for combination in _combinations(choices):
        module = read(text)
        ops = ops_in(module.operation)
        for number, name, spelling in combination:
            if spelling:
                native.set_attribute(ops[number], name, ir.Attribute.parse(spelling))
            elif name in ops[number].attributes:
                del ops[number].attributes[name]
        if not native.verifier_error(module):
            found[printed(module)] = None
    return list(found)


def with_other_types(text: str) -> list[str]:
    """One scalar type at a time is replaced, wherever it stands."""
    found: dict[str, None] = {}
    for old in dict.fromkeys(SCALAR_TYPE.findall(text)):
        for new in _FLOATS if "f" in old else _INTEGERS if old != "i1" else ():
            edited = SCALAR_TYPE.sub(lambda x: new if x[0] == old else x[0], text)  # noqa: B023
            with contextlib.suppress(ParseError):
                if not native.verifier_error(module := read(edited)):
                    found[printed(module)] = None
    return [one for one in found if one != text]
