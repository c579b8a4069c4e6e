"""Adds, replaces, moves and removes ops, in any region."""

import functools
from collections.abc import Sequence
from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.mutation.attributes import SEGMENTS
from shapetools.check.mutation.constants import constant
from shapetools.check.mutation.operands import is_similar, segments_of, set_operand, splice_operands
from shapetools.check.programs import (
    NotApplicable,
    Program,
    build,
    choose,
    copy_ops,
    is_terminator,
    is_unused,
)
from shapetools.ir.edits import before, ops_in, replace
from shapetools.semantics.ops import SEMANTICS

UNVERIFIED = "llvm.intr."
"""The verifiers of most of these ops take any types, as if the ops were unregistered."""
_CARRIERS = {
    *(f"scf.{name}" for name in ("for", "while", "if", "index_switch", "execute_region")),
    *("affine.for", "affine.if", "cf.br", "cf.cond_br"),
}
_FLOAT_OPS = ["negf %0", "negf %0", "addf %0, %1", "subf %1, %0", "mulf %0, %1"]
_INTEGER_OPS = ["addi %0, %1", "addi %0, %1", "subi %0, %1", "subi %1, %0", "muli %0, %1"]


def change_op(program: Program, rng: Random) -> None:
    """Replaces an op with another of its dialect that takes the same operands."""
    ops = [op for op in program.ops_under_test() if op.operands and not is_terminator(op)]
    op = choose(rng, [op for op in ops if not op.regions])
    names = _ops_like(op.operation.name, op.context)
    if SEGMENTS in native.all_attributes(op):
        raise NotApplicable
    for name in rng.sample(names, min(len(names), 12)):
        probe = native.rebuild_op(op, name, op.results.types)
        if not is_terminator(probe) and not native.verifier_error(probe):
            replace(op, probe.results)
            return
        probe.erase()
    raise NotApplicable


@functools.cache
def _ops_like(name: str, context: ir.Context) -> list[str]:
    """Of those with a meaning, so that the program can still be compared."""

    dialect = name.partition(".")[0]
    names = sorted(one for one in native.registered_ops(context) if one.startswith(f"{dialect}."))
    names = [one for one in names if not one.startswith(UNVERIFIED)]
    return [one for one in names if one != name and (one in SEMANTICS or name not in SEMANTICS)]


def insert_op(program: Program, rng: Random) -> None:
    """Puts arithmetic between a value and one of its uses."""
    op, position = choose(rng, list(program.uses()))
    value = op.operands[position]
    type = value.type
    element = type.element_type if isinstance(type, ir.ShapedType) else type
    text = rng.choice(_FLOAT_OPS if isinstance(element, ir.FloatType) else _INTEGER_OPS)
    others = [one for one in program.available_at(op) if one.type == type]
    is_shaped = isinstance(type, ir.ShapedType)
    if is_shaped and "arith" not in program.dialects:
        raise NotApplicable
    with before(op):
        other = choose(rng, others) if is_shaped or rng.random() < 0.6 else constant(type, rng)
        op.operands[position] = build(f"%r = arith.{text} : {type}", value, other)


def repeat_op(program: Program, rng: Random) -> None:
    """The copy takes over some uses, and may take the op's own result."""
    op = choose(rng, program.non_terminators())
    uses = [(use.owner, use.operand_number) for one in op.results for use in one.uses]
    with ir.InsertionPoint.after(op):
        copy = op.clone()
    results = dict(zip(op.results, copy.results, strict=True))
    pairs = [
        (at, x) for at, old in enumerate(op.operands) for x in op.results if x.type == old.type
    ]
    is_chained = bool(pairs) and rng.random() < 0.7
    for user, position in uses if is_chained else rng.sample(uses, (len(uses) + 1) // 2):
        user.operands[position] = results[user.operands[position]]
    if is_chained:
        position, value = rng.choice(pairs)
        copy.operands[position] = value
    elif len(uses) == 1:
        wanted = [*program.last.operands, *op.results]
        program.set_results([one for one in wanted if native.value_dominates(one, program.last)])


def move_op(program: Program, rng: Random) -> None:
    """Within its block, into a region, or out of one."""
    ops = program.ops()
    op = choose(rng, [op for op in ops if not is_terminator(op) and op.operands])
    inner = set(ops_in(op))
    places = [
        other
        for other in ops
        if other not in inner and all(native.value_dominates(one, other) for one in op.operands)
    ]
    op.move_before(choose(rng, places))


def remove_op(program: Program, rng: Random) -> None:
    """An operand of the same type takes the place of a result."""
    op = choose(rng, program.non_terminators())
    if is_unused(op):
        op.erase()
        return
    # An op in an unreachable block may use its own result.
    others = [one for one in op.operands if one.owner != op]
    same = ([one for one in others if one.type == type] for type in op.results.types)
    replace(op, [choose(rng, options) for options in same])


def carry_value(program: Program, rng: Random) -> None:
    """A loop, a branch or a block passes on one more value."""
    ops = [op for op in program.ops() if op.regions or len(op.successors)]
    op = choose(rng, [op for op in ops if op.operation.name in _CARRIERS])
    first = choose(rng, program.available_at(op))
    if not op.regions:
        _add_block_argument(program, rng, rng.choice(list(op.successors)), first.type)
        return
    new = native.rebuild_op(op, op.operation.name, [*op.results.types, first.type])
    replace(op, list(new.results)[:-1])
    is_loop = native.has_interface(new, "LoopLikeOpInterface")
    if is_loop:
        splice_operands(new, len(segments_of(new)) - 1, segments_of(new)[-1], 0, [first])
    for block in (block for region in new.regions for block in region):
        own = [block.add_argument(first.type, new.location)] if is_loop else []
        last = block.operations[-1]
        options = [one for one in program.available_at(last) if one.type == first.type]
        native.set_operands(last, [*last.operands, rng.choice([*options, *own])])
    if native.value_dominates(new.results[-1], program.last):
        program.set_results([*program.last.operands, new.results[-1]])


def _add_block_argument(program: Program, rng: Random, block: ir.Block, type: ir.Type) -> None:
    count = len(block.arguments)
    block.add_argument(type, ir.Location.unknown())
    for op in program.ops():
        for number in (at for at, one in enumerate(op.successors) if one == block):
            value = choose(rng, [one for one in program.available_at(op) if one.type == type])
            if op.operation.name not in ("cf.br", "cf.cond_br"):
                raise NotApplicable
            splice_operands(op, number + 1 if len(op.successors) > 1 else 0, count, 0, [value])


def splice(program: Program, rng: Random, donors: Sequence[str]) -> None:
    """Copies a donor in, to compute an operand or to use the program's results."""
    uses = list(program.uses())
    for text in rng.sample(donors, len(donors)):
        donor = Program(text)
        if len(donor.main.body.blocks) > 1 or len(donor.module.body.operations) > 1:
            continue
        pairs = [
            (op, position, result)
            for op, position in uses
            for result in donor.last.operands
            if is_similar(result.type, op.operands[position].type)
        ]
        if not pairs or rng.random() < 0.15:
            if len(donor.body.arguments) and rng.random() < 0.4:
                values = _copy_in(donor, program.last, program, rng, [*program.last.operands])
                new = [values[result] for result in donor.last.operands]
                program.set_results([*new, *program.last.operands][: len(new) + rng.randrange(2)])
                return
            continue
        op, position, result = rng.choice(pairs)
        values = _copy_in(donor, op, program, rng, [*op.operands])
        set_operand(op, position, values[result])
        # Several results, as of a split, often belong together.
        for other, spare in zip(
            range(position + 1, len(op.operands)), list(donor.last.operands)[1:], strict=False
        ):
            if rng.random() < 0.5 and is_similar(spare.type, op.operands[other].type):
                set_operand(op, other, values[spare])
        return
    raise NotApplicable


def _copy_in(
    donor: Program, op: ir.OpView, program: Program, rng: Random, preferred: list[ir.Value]
) -> dict[ir.Value, ir.Value]:
    values, near = {}, preferred * 2 + program.available_at(op)
    for argument in donor.body.arguments:
        options = [one for one in near if one.type == argument.type]
        is_shared = options and rng.random() < 0.6
        values[argument] = rng.choice(options) if is_shared else program.new_argument(argument.type)
    with before(op):
        copy_ops(list(donor.body)[:-1], values)
    return values
