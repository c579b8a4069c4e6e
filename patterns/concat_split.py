"""`shape.concat` and `shape.split_at`, which undo each other, and the extents of a concat."""

from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import (
    PatternSet,
    Replacement,
    Rewriter,
    ShapeType,
    SizeType,
    constant_int,
    pattern,
    producer,
)
from shapetools.patterns.support.builders import (
    can_convert,
    can_hold,
    can_read,
    constant_shape,
    convert_shape,
    convert_size,
    read_extent,
    shape_from,
)
from shapetools.patterns.support.extents import (
    STATIC,
    Extent,
    any_may_be_error,
    extents_of,
    may_be_error,
    static_length,
    static_sizes,
    uncast,
)

# How many operands to gather from nested concats.
MAX_GATHERED = 64


@pattern(shape.ConcatOp)
def concat_constants(op: shape.ConcatOp, rewriter: Rewriter) -> Replacement:
    """concat([7, 0], [1])  ->  [7, 0, 1], in any type;  concat(%a, [])  ->  %a"""
    lhs, rhs, type = static_sizes(op.lhs), static_sizes(op.rhs), op.result.type
    if lhs is not None and rhs is not None and can_hold(type, len(lhs) + len(rhs)):
        return constant_shape(lhs + rhs, type)
    if lhs == [] and can_convert(op.rhs, type):
        return convert_shape(op.rhs, type)
    if rhs == [] and can_convert(op.lhs, type):
        return convert_shape(op.lhs, type)
    return rewriter.decline("an operand is not a constant, and the other is not empty")


@pattern(shape.SplitAtOp)
def split_known_extents(op: shape.SplitAtOp, rewriter: Rewriter) -> Replacement:
    """split_at([%m, 5, 6], -1)  ->  [%m, 5], [6], in any types"""
    extents, at = extents_of(op.operand), constant_int(op.index)
    if extents is None or at is None or not -len(extents) <= at <= len(extents):
        return rewriter.decline("the position is not known to be in range")
    if may_be_error(op.operand) or not all(can_read(op.operand, extent) for extent in extents):
        return rewriter.decline("the shape may be an error, or its extents are not known")
    cut = at + len(extents) if at < 0 else at
    if not can_hold(op.head.type, cut) or not can_hold(op.tail.type, len(extents) - cut):
        return rewriter.decline("a result has another length than its part")
    return [
        part_of(op.operand, extents, 0, cut, op.head.type),
        part_of(op.operand, extents, cut, len(extents), op.tail.type),
    ]


def part_of(
    value: ir.Value, extents: list[Extent], start: int, end: int, type: ir.Type
) -> ir.Value:
    if all(kind == STATIC for kind, _, _ in extents[start:end]):
        return constant_shape([size for _, _, size in extents[start:end]], type)
    index = ir.IndexType.get()
    return shape_from(
        [read_extent(value, at, extents[at], index) for at in range(start, end)], type
    )


@pattern(shape.SplitAtOp)
def split_at_the_start(op: shape.SplitAtOp, rewriter: Rewriter) -> Replacement:
    """split_at(%s, 0)  ->  [], %s"""
    if constant_int(op.index) != 0 or may_be_error(op.operand):
        return rewriter.decline("the position is not 0, or the shape may be an error")
    if not can_hold(op.head.type, 0) or not can_convert(op.operand, op.tail.type):
        return rewriter.decline("a result has another length than its part")
    return [constant_shape([], op.head.type), convert_shape(op.operand, op.tail.type)]


@pattern(shape.ConcatOp)
def concat_of_split(op: shape.ConcatOp, rewriter: Rewriter) -> Replacement:
    """concat(split_at(%s, %i))  ->  %s"""
    split = rewriter.producer(uncast(op.lhs), shape.SplitAtOp)
    if split is None or uncast(op.lhs) != split.head or uncast(op.rhs) != split.tail:
        return rewriter.decline("the operands are not the head and tail of one split")
    if not can_convert(split.operand, op.result.type):
        return rewriter.decline("the two static lengths differ")
    # Out of range, an extent tensor is undefined, but a shape is an error that must be kept.
    if isinstance(split.head.type, ShapeType) or isinstance(split.tail.type, ShapeType):
        extents, at = extents_of(split.operand), constant_int(split.index)
        if at is None or abs(at) > len(extents or []):
            return rewriter.decline("the split may be out of range, which gives an error")
    return convert_shape(split.operand, op.result.type)


@pattern(shape.SplitAtOp)
def split_of_concat(op: shape.SplitAtOp, rewriter: Rewriter) -> Replacement:
    """split_at(concat(%a : tensor<2xindex>, %b), 2)  ->  %a, %b"""
    concat = rewriter.producer(uncast(op.operand), shape.ConcatOp)
    at = constant_int(op.index)
    if concat is None or at is None:
        return rewriter.decline("it does not split a concat at a constant position")
    part = extents_of(concat.lhs if at >= 0 else concat.rhs)
    if part is None or len(part) != abs(at):
        return rewriter.decline("the position is not known to be the seam")
    if any_may_be_error([concat.lhs, concat.rhs]):
        return rewriter.decline("an error in one part must reach both results")
    if not can_convert(concat.lhs, op.head.type) or not can_convert(concat.rhs, op.tail.type):
        return rewriter.decline("a result has another length than its part")
    return [convert_shape(concat.lhs, op.head.type), convert_shape(concat.rhs, op.tail.type)]


@pattern(shape.GetExtentOp, tensor.ExtractOp)
def extent_of_concat(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """get_extent(concat(%a : tensor<2xindex>, %b), 3)  ->  get_extent(%b, 1);  also extract"""
    if len(op.operands) != 2 or concat_behind(op.operands[0]) is None:
        return rewriter.decline("it does not read an extent of a concat")
    whole, at = op.operands[0], constant_int(op.operands[1])
    if at is None or at < 0:
        return rewriter.decline("the position is not known to be in range")
    parts = concatenated(whole)
    number, position = place_among(parts, at, length_of(whole))
    if number < 0:
        return rewriter.decline("the position does not follow from the static lengths")
    if any_may_be_error(parts[:number] + parts[number + 1 :]):
        return rewriter.decline("an error in another part must reach the result")

    part, type = parts[number], op.results[0].type
    index = arith.constant(ir.IndexType.get(), position)
    if isinstance(part.type, ShapeType):
        return convert_size(shape.get_extent(part, index, results=[SizeType.get()]), type)
    if isinstance(op, tensor.ExtractOp):
        return tensor.extract(part, [index])
    return shape.get_extent(part, index, results=[type])


def concat_behind(value: ir.Value) -> ir.OpView | None:
    return producer(uncast(value), (shape.ConcatOp, tensor.ConcatOp))


def length_of(value: ir.Value) -> int:
    """The number of extents in a shape, or -1 if that is unknown."""
    extents = extents_of(value)
    length = static_length(value.type) if extents is None else len(extents)
    return -1 if length is None else length


def concatenated(whole: ir.Value) -> list[ir.Value]:
    """The operands of a concat. An inner concat of unknown length is replaced by its operands."""
    parts: list[ir.Value] = []
    pending = [whole]
    gathered = 0
    while pending:
        part = pending.pop()
        concat = concat_behind(part)
        if concat is None or gathered >= MAX_GATHERED or (gathered > 0 and length_of(part) >= 0):
            parts.append(part)
        else:
            gathered += len(concat.operands)
            pending += list(reversed(list(concat.operands)))
    return parts


def place_among(parts: list[ir.Value], at: int, total: int) -> tuple[int, int]:
    """The part that has extent `at` of `total` extents, and the position in it. -1 is unknown."""
    lengths = [length_of(part) for part in parts]
    start = 0
    first = 0
    while first < len(parts) and lengths[first] >= 0:
        if at < start + lengths[first]:
            return (first, at - start)
        start += lengths[first]
        first += 1
    if first == len(parts) or 0 <= total <= at:
        return (-1, -1)
    end = total
    last = len(parts) - 1
    while total >= 0 and lengths[last] >= 0:
        end -= lengths[last]
        if at >= end:
            return (last, at - end)
        last -= 1
    return (first, at - start) if first == last else (-1, -1)


RULES = PatternSet(
    concat_constants,
    concat_of_split,
    split_of_concat,
    split_known_extents,
    split_at_the_start,
    extent_of_concat,
)
