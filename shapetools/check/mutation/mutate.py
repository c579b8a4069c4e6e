"""Makes a few edits to a program, each of which leaves it valid."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from shapetools.check.mutation import operands, structure
from shapetools.check.mutation.attributes import change_attribute
from shapetools.check.mutation.axes import add_axis
from shapetools.check.mutation.constants import change_constant, with_number_replaced
from shapetools.check.mutation.repair import repair
from shapetools.check.mutation.structure import UNVERIFIED
from shapetools.check.mutation.types import retype
from shapetools.check.programs import NotApplicable, Program
from shapetools.check.windows import WALKS, window
from shapetools.errors import ParseError

_ATTEMPTS = 16
_DYNAMIC_STABLEHLO = "stablehlo.dynamic_", "stablehlo.real_dynamic_"
"""Their verifiers do not hold the length of a shape operand against a rank, so both are kept."""
_MAX_LINES = 24
"""Nothing is added to a program with this many lines."""

_Edit = Callable[[Program, Random], None]
_EDITS: dict[_Edit, float] = {
    change_attribute: 7,
    change_constant: 5,
    operands.use_another: 6,
    operands.make_constant: 3,
    operands.make_argument: 1.5,
    operands.swap_operands: 2,
    operands.change_count: 1.5,
    operands.toggle_static: 2,
    operands.change_results: 1,
    structure.change_op: 2.5,
    structure.move_op: 1,
    structure.remove_op: 0.7,
}
_GROWING: dict[_Edit, float] = {
    structure.insert_op: 1.5,
    structure.repeat_op: 1.5,
    structure.carry_value: 1,
}


class Mutation(NamedTuple):
    parent: str
    seed: str
    donors: Sequence[str] = ()
    """Programs that may be spliced into the parent."""
    focus: int = 0
    """Start from a window around the op on this line."""
    dialects: frozenset[str] = frozenset()
    """Those of the examples. An op of another one is only glue, and is not varied."""


def mutate(mutation: Mutation, rng: Random) -> str:
    text, steps = mutation.parent, rng.choices([1, 2, 3], [13, 5, 2])[0]
    for _ in range(4 if mutation.focus else 0):
        with contextlib.suppress(NotApplicable, ParseError):
            walk, outwards = rng.choice([1, *range(len(WALKS))]), rng.choice([0, 0, 0, 1, 1, 2])
            text, steps = window(text, mutation.focus, walk, outwards), steps - 1
            break
    for _ in range(_ATTEMPTS):
        if not steps:
            break
        # A `ParseError` means that there is no such cast, constant or op.
        with contextlib.suppress(NotApplicable, ParseError):
            edited = _edited(text, mutation, rng)
            if edited and edited != text and _keeps_unknown_ops(text, edited):
                text, steps = edited, steps - 1
    return text


def _keeps_unknown_ops(old: str, new: str) -> bool:
    """An unregistered op has no verifier. So it keeps its arity, and equal types stay equal."""
    if '"(' not in new and UNVERIFIED not in new:
        return True
    forms = list(_forms_of_unknown_ops(old))
    return all(
        any(same <= equal for other, same in forms if other == form)
        for form, equal in _forms_of_unknown_ops(new)
        if any(other[0] == form[0] for other, _ in forms)
    )


def _forms_of_unknown_ops(text: str) -> Iterator[tuple[tuple[str, str], set[tuple[int, int]]]]:
    for op in Program(text).ops():
        name = op.operation.name
        if name.startswith(_DYNAMIC_STABLEHLO):
            values = *op.operands, *op.results
            shapes = (x.type.shape for x in values if getattr(x.type, "has_rank", False))
            yield (name, str([one if len(one) == 1 else len(one) for one in shapes])), set()
        elif name.startswith(UNVERIFIED) or not op.context.is_registered_operation(name):
            types = [value.type for value in (*op.operands, *op.results)]
            pairs = itertools.combinations(range(len(types)), 2)
            kinds = f"{len(op.operands)} {[type(one).__name__ for one in types]}"
            yield (name, kinds), {(a, b) for a, b in pairs if types[a] == types[b]}


def _edited(text: str, mutation: Mutation, rng: Random) -> str | None:
    choice, may_grow, has_shape_ops = rng.random(), text.count("\n") < _MAX_LINES, "shape." in text
    if choice < 0.06 and "<" not in text:  # It has no shaped type.
        return None
    if choice < 0.03:
        return Program(with_number_replaced(text, rng)).finish()
    program = Program(text, mutation.dialects)
    if choice < 0.06:
        add_axis(program, rng)
    elif choice < 0.27:
        repair(program, rng, *retype(program, rng, has_shape_ops))
    elif choice < (0.44 if has_shape_ops else 0.34) and may_grow:
        structure.splice(program, rng, mutation.donors)
        return program.finish()
    else:
        edits = _EDITS | _GROWING if may_grow else _EDITS
        (edit,) = rng.choices(list(edits), list(edits.values()))
        edit(program, rng)
        repair(program, rng, None, [])
    return program.finish(is_valid=True)
