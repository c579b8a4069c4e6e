"""The same form with other flags, predicates, types and operands."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterable, Iterator

from mlir import ir

from shapetools.bridge import native
from shapetools.check.mutation.types import with_dependents
from shapetools.check.programs import Program, printed, read
from shapetools.errors import ParseError
from shapetools.ir.edits import ops_in
from shapetools.semantics.dialects.arith import PREDICATES

SCALAR_TYPE = re.compile(r"(?:(?<![\w.%@#!])|(?<=[\d?*]x))(?:i\d+|index|b?f\d+)\b(?!\.)")
_INTEGERS, _FLOATS = ("i8", "i16", "i32", "i64", "i1", "index"), ("f16", "f32", "f64", "bf16")
_SHAPE_TYPES = [
    (r"tensor<[\d?]+xindex>", "!shape.shape"),
    (r"(?<![\w.])index\b(?!\.)", "!shape.size"),
    (r"!shape\.shape", "tensor<?xindex>"),
    (r"!shape\.shape", "!shape.size"),
    (r"!shape\.size", "index"),
]
"""The first two let a value be an error."""
_MAX_COMBINATIONS, _MAX_OPERANDS = 100, 16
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
    """One type at a time is replaced, wherever it stands."""
    edited = [
        SCALAR_TYPE.sub(lambda x: new if x[0] == old else x[0], text)  # noqa: B023
        for old in dict.fromkeys(SCALAR_TYPE.findall(text))
        for new in (_FLOATS if "f" in old else _INTEGERS if old != "i1" else ())
    ]
    edited += [re.sub(old, new, text) for old, new in _SHAPE_TYPES if "shape." in text]
    return [one for one in _valid(edited) if one != text]


def _valid(texts: Iterable[str]) -> list[str]:
    found = []
    for text in texts:
        with contextlib.suppress(ParseError):
            if not native.verifier_error(module := read(text)):
                found.append(printed(module))
    return list(dict.fromkeys(found))


def with_other_operands(text: str) -> list[str]:
    """One operand at a time becomes a new argument. A shape or a size may then be an error."""
    original, has_shapes = Program(text), "shape." in text
    uses = range(min(len(list(original.uses())), _MAX_OPERANDS))
    edits = itertools.product((False, True)[: 1 + has_shapes], uses)
    valid = _valid(filter(None, (_with_argument(text, use, error) for error, use in edits)))
    return valid + [x for one in valid if "!shape.s" in one for x in _with_one_result(one)]


def _with_argument(text: str, use: int, may_be_error: bool) -> str | None:
    program = Program(text)
    user, position = list(program.uses())[use]
    argument = user.operands[position] = program.new_argument(user.operands[position].type)
    for value in with_dependents(argument) if may_be_error else ():
        spelled = str(value.type)
        new = next((new for old, new in _SHAPE_TYPES[:2] if re.fullmatch(old, spelled)), spelled)
        value.set_type(ir.Type.parse(new))
    return program.finish()


def _with_one_result(text: str) -> list[str]:
    """An error in one result fails the call, and so hides what becomes of the others."""
    original = Program(text)
    count, found = len(original.last.operands), []
    for position in range(count if count > 1 else 0):
        program = Program(text)
        program.set_results([program.last.operands[position]])
        found.append(program.finish())
    return _valid(filter(None, found))
