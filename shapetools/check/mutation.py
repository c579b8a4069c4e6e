"""Mutates a program. The edits know little of any dialect: the verifier decides what is valid."""

import functools
from collections.abc import Callable, Sequence
from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.constants import constant
from shapetools.check.programs import (
    NotApplicable,
    Program,
    attribute_of,
    build,
    choose,
    copy_ops,
    is_constant,
    with_operands,
)
from shapetools.check.type_mutation import retype
from shapetools.errors import ParseError
from shapetools.ir.edits import before
from shapetools.rewrite.queries import constant_int, constant_ints

_ATTEMPTS = 16
_MAX_OPS = 12
"""Nothing is spliced into a program with this many ops."""
_SEGMENTS = "operandSegmentSizes"

_Edit = Callable[[Program, Random], None]


def mutate(text: str, donors: Sequence[str], rng: Random) -> str:
    """Makes up to three edits. `donors` are programs that may be spliced into this one."""
    steps = rng.choice([1, 1, 2, 2, 3])
    for _ in range(_ATTEMPTS):
        program = Program(text)
        splicing: list[_Edit] = [functools.partial(_splice, donors=donors)] * 5
        edit = rng.choice(_EDITS + (splicing if len(program.non_terminators()) < _MAX_OPS else []))
        try:
            edit(program, rng)
        except (
            NotApplicable,
            ParseError,
        ):  # The latter if there is no such cast or constant.
            continue
        mutated = program.finish()
        if mutated and mutated != text:
            text, steps = mutated, steps - 1
            if not steps:
                break
    return text


def _set_operand(op: ir.OpView, position: int, value: ir.Value) -> None:
    """Inserts a cast if the op does not verify with the value's own type."""
    wanted = op.operands[position].type
    op.operands[position] = value
    if value.type != wanted and native.verifier_error(op):
        with before(op):
            op.operands[position] = _cast(value, wanted)


def _cast(value: ir.Value, type: ir.Type) -> ir.Value:
    names = {
        ("index", "!shape.size"): "shape.index_to_size %0",
        ("!shape.size", "index"): "shape.size_to_index %0 : !shape.size",
    }
    if text := names.get((str(value.type), str(type))):
        return build(f"%c = {text}", value)
    if str(type) == "!shape.shape":
        return build(f"%c = shape.from_extent_tensor %0 : {value.type}", value)
    if str(value.type) == "!shape.shape":
        return build(f"%c = shape.to_extent_tensor %0 : !shape.shape -> {type}", value)
    name = "tensor.cast" if isinstance(type, ir.ShapedType) else "arith.index_cast"
    return build(f"%c = {name} %0 : {value.type} to {type}", value)


def _make_constant(program: Program, rng: Random) -> None:
    """Replaces one operand, or all operands of an op, with constants."""
    op, chosen = choose(rng, list(program.uses()))
    for position in range(len(op.operands)) if rng.random() < 0.3 else [chosen]:
        with before(op):
            value = constant(op.operands[position].type, rng)
        if value is not None:
            _set_operand(op, position, value)


def _mutate_constant(program: Program, rng: Random) -> None:
    value = choose(rng, [one for one in program.values() if is_constant(one)])
    numbers = constant_ints(value) or [constant_int(value) or 0]
    at = rng.randrange(len(numbers))
    numbers[at] = rng.choice([numbers[at] + 1, numbers[at] - 1, -numbers[at], 0, 1])
    with before(value.owner):
        new = constant(value.type, rng, [min(max(one, -(2**63)), 2**63 - 1) for one in numbers])
    if new is not None:
        value.replace_all_uses_with(new)


def _make_argument(program: Program, rng: Random) -> None:
    op, position = choose(rng, list(program.uses()))
    op.operands[position] = program.new_argument(op.operands[position].type)


def _is_similar(first: ir.Type, second: ir.Type) -> bool:
    def family(type: ir.Type) -> str:
        text = str(type).replace("!shape.size", "index")
        is_shape = text == "!shape.shape" or (text.startswith("tensor") and "xindex" in text)
        if is_shape:
            return "shape"
        return text.rpartition("x")[2] if "<" in text else text

    return family(first) == family(second)


def _use_another(program: Program, rng: Random) -> None:
    """Repeats an operand, or shares it with another op."""
    op, position = choose(rng, list(program.uses()))
    type = op.operands[position].type
    options = [
        one for one in [*program.available_at(op), *op.operands] if _is_similar(one.type, type)
    ]
    _set_operand(op, position, rng.choice(options))


def _swap_operands(program: Program, rng: Random) -> None:
    op, first = choose(rng, list(program.uses()))
    second = rng.randrange(len(op.operands))
    op.operands[first], op.operands[second] = op.operands[second], op.operands[first]


def _change_count(program: Program, rng: Random) -> None:
    op, position = choose(rng, list(program.uses()))
    operands = list(op.operands)
    if op.regions or _SEGMENTS in op.attributes:
        return
    if rng.random() < 0.4:
        del operands[position]
    else:
        extra = rng.choice([operands[position], program.new_argument(operands[position].type)])
        operands.insert(rng.randint(0, len(operands)), extra)
    with_operands(op, operands)


def _change_op(program: Program, rng: Random) -> None:
    """Replaces an op with another of its dialect that takes the same operands."""
    op = choose(
        rng, [op for op in program.non_terminators() if not op.regions and len(op.operands)]
    )
    names = _ops_of(op.operation.name.partition(".")[0], op.context)
    if _SEGMENTS in op.attributes:
        return
    for name in rng.sample(names, min(len(names), 8)):
        probe = ir.Operation.create(
            name, op.results.types, list(op.operands), ip=ir.InsertionPoint(op)
        )
        if not native.verifier_error(probe):
            for old, new in zip(op.results, probe.results, strict=True):
                old.replace_all_uses_with(new)
            op.erase()
            return
        probe.erase()


@functools.cache
def _ops_of(dialect: str, context: ir.Context) -> list[str]:
    return sorted(name for name in native.registered_ops(context) if name.startswith(f"{dialect}."))


def _change_attribute(program: Program, rng: Random) -> None:
    op = choose(
        rng, [op for op in program.non_terminators() if len(op.attributes) and len(op.operands)]
    )
    name = choose(rng, sorted(set(op.attributes) - {_SEGMENTS}))
    old = attribute_of(op, name)
    if isinstance(old, ir.IntegerAttr) and not isinstance(old, ir.BoolAttr):
        number = max(old.value + rng.randint(-4, 4), 0)
        op.attributes[name] = ir.IntegerAttr.get(old.type, _as_int64(number))
    elif isinstance(old, ir.DenseI64ArrayAttr):
        numbers = [max(one + rng.choice([0, 0, 1, -1]), 0) if one >= 0 else one for one in old]
        op.attributes[name] = ir.DenseI64ArrayAttr.get(list(map(_as_int64, numbers)))
    elif name == "overflowFlags":
        flags = rng.choice(["none", "nsw", "nuw", "nsw, nuw"])
        op.attributes[name] = ir.Attribute.parse(f"#arith.overflow<{flags}>")


def _as_int64(number: int) -> int:
    """The bindings take no larger integer."""
    if number >= 1 << 63:
        raise NotApplicable
    return number


def _change_results(program: Program, rng: Random) -> None:
    """Returns one value more, or one less."""
    results = list(program.last.operands)
    if len(results) > 1 and rng.random() < 0.4:
        del results[rng.randrange(len(results))]
    else:
        results.append(choose(rng, [*program.available_at(program.last)][::-1][:6]))
    program.set_results(list(dict.fromkeys(results)))


def _splice(program: Program, rng: Random, donors: Sequence[str]) -> None:
    """Copies a donor in, to compute an operand or to use the program's results."""
    for text in rng.sample(donors, len(donors)):
        donor = Program(text)
        if len(donor.main.body.blocks) > 1 or len(donor.module.body.operations) > 1:
            continue
        pairs = [
            (op, position, result)
            for op, position in program.uses()
            for result in donor.last.operands
            if _is_similar(result.type, op.operands[position].type)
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
        _set_operand(op, position, values[result])
        # Several results, as of a split, often belong together.
        for other, spare in zip(
            range(position + 1, len(op.operands)), list(donor.last.operands)[1:], strict=False
        ):
            if rng.random() < 0.5 and _is_similar(spare.type, op.operands[other].type):
                _set_operand(op, other, values[spare])
        return


def _copy_in(
    donor: Program, op: ir.OpView, program: Program, rng: Random, preferred: list[ir.Value]
) -> dict[ir.Value, ir.Value]:
    values = {}
    for argument in donor.body.arguments:
        near = preferred * 2 + program.available_at(op)
        options = [one for one in near if one.type == argument.type]
        is_shared = options and rng.random() < 0.6
        values[argument] = rng.choice(options) if is_shared else program.new_argument(argument.type)
    with before(op):
        copy_ops(donor.body, values)
    return values


_EDITS: list[_Edit] = [
    *[retype] * 8,
    *[_make_constant, _use_another] * 3,
    *[_mutate_constant] * 2,
    _make_argument,
    _swap_operands,
    _change_count,
    _change_op,
    _change_attribute,
    _change_results,
]
