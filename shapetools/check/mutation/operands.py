"""Changes what an op or a terminator uses."""

from random import Random

from mlir import ir

from shapetools.bridge import native
from shapetools.check.mutation.attributes import SEGMENTS
from shapetools.check.mutation.constants import constant, near
from shapetools.check.programs import (
    NotApplicable,
    Program,
    attribute_of,
    build,
    choose,
    is_terminator,
)
from shapetools.ir.edits import before
from shapetools.rewrite.queries import constant_int
from shapetools.upstream.queries import DYNAMIC


def set_operand(op: ir.OpView, position: int, value: ir.Value) -> None:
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
    casts = {"tensor": "tensor.cast", "memref": "memref.cast", "vector": "vector.broadcast"}
    name = casts.get(str(type).partition("<")[0], "arith.index_cast")
    return build(f"%c = {name} %0 : {value.type} to {type}", value)


def is_similar(first: ir.Type, second: ir.Type) -> bool:
    return first == second or _family(first) == _family(second)


def _family(type: ir.Type) -> str:
    text = str(type).replace("!shape.size", "index")
    if text == "!shape.shape" or (text.startswith("tensor") and "xindex" in text):
        return "shape"
    return f"{text[:6]} {type.element_type}" if isinstance(type, ir.ShapedType) else text


def make_constant(program: Program, rng: Random) -> None:
    """Replaces one operand, or all operands of an op, with constants."""
    uses = [(op, at) for op, at in program.uses() if "memref<" not in str(op.operands[at].type)]
    op, chosen = choose(rng, uses)
    positions = [at for user, at in uses if user == op] if rng.random() < 0.3 else [chosen]
    for position in positions:
        type = op.operands[position].type
        with before(op):
            if rng.random() < 0.03:
                value = build(f"%c = ub.poison : {type}")
            else:
                value = constant(type, rng, None, op.operation.name.partition(".")[0])
        set_operand(op, position, value)


def make_argument(program: Program, rng: Random) -> None:
    op, position = choose(rng, list(program.uses()))
    argument = program.new_argument(op.operands[position].type)
    if rng.random() < 0.5:
        op.operands[position].replace_all_uses_with(argument)
    op.operands[position] = argument


def _some_use(program: Program, rng: Random) -> tuple[ir.OpView, int]:
    """What a region or a block passes on decides more than any other operand."""
    uses = list(program.uses())
    return choose(rng, uses + [use for use in uses if is_terminator(use[0])] * 3)


def use_another(program: Program, rng: Random) -> None:
    """Repeats an operand, or takes any other value in scope."""
    op, position = _some_use(program, rng)
    old = op.operands[position]
    options = [one for one in [*program.available_at(op), *op.operands] if one != old]
    same = [one for one in options if one.type == old.type]
    if not same or rng.random() < 0.25:
        same = [one for one in options if is_similar(one.type, old.type)]
    set_operand(op, position, choose(rng, same))


def swap_operands(program: Program, rng: Random) -> None:
    op, first = _some_use(program, rng)
    operands = list(op.operands)
    others = [at for at, one in enumerate(operands) if one != operands[first]]
    same = [at for at in others if operands[at].type == operands[first].type]
    second = choose(rng, same or others)
    op.operands[first], op.operands[second] = operands[second], operands[first]


def segments_of(op: ir.OpView) -> list[int]:
    """The number of operands in each group."""
    has_segments = SEGMENTS in native.all_attributes(op)
    return list(attribute_of(op, SEGMENTS)) if has_segments else [len(op.operands)]


def splice_operands(op: ir.OpView, group: int, at: int, count: int, new: list[ir.Value]) -> None:
    """Replaces `count` operands of a group, from its position `at`."""
    sizes, operands = segments_of(op), list(op.operands)
    start = sum(sizes[:group]) + at
    operands[start : start + count] = new
    sizes[group] += len(new) - count
    native.set_operands(op, operands)
    if len(sizes) > 1:
        native.set_attribute(op, SEGMENTS, ir.DenseI32ArrayAttr.get(sizes))


def change_count(program: Program, rng: Random) -> None:
    """Adds or drops an operand, which may be an optional one such as a mask."""
    op, position = choose(rng, list(program.uses()))
    sizes = segments_of(op)
    if op.regions or len(op.successors):
        raise NotApplicable
    empty = [group for group, size in enumerate(sizes) if not size]
    group = rng.choice(empty) if empty and rng.random() < 0.7 else rng.randrange(len(sizes))
    if sizes[group] and rng.random() < 0.4:
        splice_operands(op, group, rng.randrange(sizes[group]), 1, [])
        return
    extra = op.operands[position]
    vectors = [x.type for x in (*op.operands, *op.results) if isinstance(x.type, ir.VectorType)]
    if vectors and not sizes[group]:
        mask = ir.VectorType.get(rng.choice(vectors).shape, ir.IntegerType.get_signless(1))
        extra = program.new_argument(mask)
    elif rng.random() < 0.5:
        extra = program.new_argument(extra.type)
    splice_operands(op, group, rng.randint(0, sizes[group]), 0, [extra])


def toggle_static(program: Program, rng: Random) -> None:
    """Makes an operand of a static offset, size or position, or the other way round."""
    options = [
        (op, name)
        for op in program.ops()
        for name in native.attribute_names(op)
        if name.startswith("static") and isinstance(attribute_of(op, name), ir.DenseI64ArrayAttr)
    ]
    op, name = choose(rng, options)
    numbers, sizes = list(attribute_of(op, name)), segments_of(op)
    at, dynamic = choose(rng, range(len(numbers))), numbers.count(DYNAMIC)
    earlier, old = numbers[:at].count(DYNAMIC), numbers[at]
    new = []
    if old != DYNAMIC:
        with before(op):
            is_constant = rng.random() < 0.6
            index = ir.IndexType.get()
            new = [constant(index, rng, [old]) if is_constant else program.new_argument(index)]
    operands = list(op.operands)
    # Only the verifier knows which group of operands belongs to the attribute.
    for group in (at for at, size in enumerate(sizes) if size == dynamic or len(sizes) == 1):
        position = sizes[group] - dynamic + earlier
        if old == DYNAMIC:
            known = constant_int(operands[sum(sizes[:group]) + position])
            numbers[at] = abs(near(1, rng)) if known is None else known
        else:
            numbers[at] = DYNAMIC
        splice_operands(op, group, position, 1 - len(new), new)
        native.set_attribute(op, name, ir.DenseI64ArrayAttr.get(numbers))
        error = native.verifier_error(op)
        if not error or ("type" in error and "operand" not in error):  # Types are repaired later.
            return
        native.set_operands(op, operands)
        if len(sizes) > 1:
            native.set_attribute(op, SEGMENTS, ir.DenseI32ArrayAttr.get(sizes))
    raise NotApplicable


def change_results(program: Program, rng: Random) -> None:
    """Returns one value more, or one less."""
    results = list(program.last.operands)
    if len(results) > 1 and rng.random() < 0.5:
        del results[rng.randrange(len(results))]
    else:
        results.append(choose(rng, program.available_at(program.last)[::-1][:6]))
    program.set_results(list(dict.fromkeys(results)))
