"""Recipes for shape dialect ops. Each emits an op or a short idiom and returns its result."""

import math
from collections import defaultdict

from semantics.builder import INDEX, Shaped, names, typed, types
from shapetools.semantics.dialects.shape import broadcast
from shapetools.semantics.types import SHAPE, SIZE, VALUE_SHAPE
from shapetools.semantics.values import ERROR

RECIPES = defaultdict(list)


def recipe(sort, weight=1):
    def register(function):
        RECIPES[sort] += [function] * weight
        return function

    return register


def shape_op(b, name, operands, type_, sort, usual):
    return b.emit(f"shape.{name} {typed(operands)} -> {type_}", type_, sort, usual)


def unverified_shape_type(b, length, *operands):
    """For ops whose verifier lets an error flow into an extent tensor."""
    return b.shape_type(length, *(operands if b.chance(0.8) else ()))


@recipe("shape", 6)
def broadcast_shapes(b):
    operands = b.shapes()
    group = b.groups[-1]
    usual = broadcast([operand.usual for operand in operands])
    usual = operands[0].usual if usual is ERROR else usual
    result = shape_op(b, "broadcast", operands, b.shape_type(len(usual), *operands), "shape", usual)
    group.append(result)
    return result


@recipe("shape", 2)
def any_shape(b):
    operands = b.shapes(equal=True)
    usual = operands[0].usual
    type_ = unverified_shape_type(b, len(usual), *operands)
    return shape_op(b, "any", operands, type_, "shape", usual)


@recipe("shape", 2)
def concat(b, operands=None):
    lhs, rhs = operands or (b.shape(), b.shape())
    usual = lhs.usual + rhs.usual
    type_ = unverified_shape_type(b, len(usual), lhs, rhs)
    return shape_op(b, "concat", [lhs, rhs], type_, "shape", usual)


def split(b, shape, at=None):
    rank = len(shape.usual)
    if at is None:
        at = b.rng.randint(-rank, rank) if b.chance(0.93) else b.one_of(-rank - 1, rank + 1)
    operands = [shape, b.position(at)]
    parts = [
        b.new_value(unverified_shape_type(b, len(usual), *operands), "shape", usual)
        for usual in (shape.usual[:at], shape.usual[at:])
    ]
    signature = f"({types(operands)}) -> ({types(parts)})"
    return b.define(parts, f'"shape.split_at"({names(operands)}) : {signature}')


@recipe("shape", 2)
def split_at(b):
    return b.rng.choice(split(b, b.shape()))


@recipe("shape")
def concat_of_split_at(b):
    head, tail = split(b, b.shape())
    return concat(b, b.one_of((head, tail), (head, tail), (head, tail), (tail, head), (head, head)))


@recipe("shape")
def split_at_of_concat(b):
    lhs, rhs = b.shape(), b.shape()
    seam = b.one_of(len(lhs.usual), -len(rhs.usual), None)
    return b.rng.choice(split(b, concat(b, (lhs, rhs)), seam))


@recipe("shape", 2)
def from_extents(b, sizes=None):
    sizes = [b.size() for _ in range(b.one_of(0, 1, 2, 2, 3))] if sizes is None else sizes
    usual = tuple(size.usual for size in sizes)
    text = f'"shape.from_extents"({names(sizes)}) : ({types(sizes)}) -> {SHAPE}'
    return b.emit(text, SHAPE, "shape", usual)


@recipe("shape")
def from_extents_of_get_extent(b):
    shape = b.shape()
    axes = list(range(len(shape.usual)))[:3]
    if b.chance(0.3):
        b.rng.shuffle(axes)
    return from_extents(b, [get_extent(b, shape, b.position(axis)) for axis in axes])


@recipe("shape", 2)
def from_extent_tensor(b, tensor=None):
    tensor = tensor or b.shape(only="tensor")
    return b.emit(f"shape.from_extent_tensor {typed([tensor])}", SHAPE, "shape", tensor.usual)


@recipe("shape", 2)
def to_extent_tensor(b, shape=None):
    shape = shape or b.shape()
    type_ = b.extent_tensor_type(len(shape.usual) + b.chance(0.03))
    return shape_op(b, "to_extent_tensor", [shape], type_, "shape", shape.usual)


@recipe("shape")
def extent_tensor_round_trip(b):
    if b.chance(0.5):
        return to_extent_tensor(b, from_extent_tensor(b))
    return from_extent_tensor(b, to_extent_tensor(b))


@recipe("shape")
def extremum_of_shapes(b):
    lhs = b.shape(only=SHAPE)
    same_rank = tuple(b.rng.sample(lhs.usual, len(lhs.usual)))
    rhs = b.shape(like=b.one_of(same_rank, same_rank, None), only=SHAPE)
    choose = b.one_of(max, min)
    usual = tuple(map(choose, lhs.usual, rhs.usual))
    return shape_op(b, choose.__name__, [lhs, rhs], SHAPE, "shape", usual)


@recipe("shape", 2)
def meet_shapes(b):
    lhs = b.shape()
    rhs = b.shape(like=lhs.usual)
    if SHAPE in (lhs.type, rhs.type):
        type_ = unverified_shape_type(b, len(lhs.usual), lhs, rhs)
    elif len({lhs.type.dims, rhs.type.dims} - {(None,)}) == 2:
        return lhs  # The verifier rejects different static lengths.
    else:
        type_ = b.one_of(SHAPE, lhs.type, rhs.type)
    b.groups.append([lhs, rhs])
    return shape_op(b, "meet", [lhs, rhs], type_, "shape", lhs.usual)


def shaped_operand(b, least_rank=0):
    """Mostly a tensor, sometimes a memref or a vector."""
    if b.chance(0.85):
        return b.data(least_rank=least_rank)
    if b.chance(0.35):
        usual = tuple(extent or 1 for extent in b.theme)
        return b.parameter(Shaped(usual, "f32", "vector"), "buffer", usual)
    dims = b.tensor_type(b.theme, ranked=False).dims
    return b.parameter(Shaped(dims, "f32", "memref"), "buffer", b.theme)


@recipe("shape", 14)
def shape_of(b):
    operand = b.build("data") if b.chance(0.45) else shaped_operand(b)
    type_ = b.shape_type(len(operand.usual))
    return shape_op(b, "shape_of", [operand], type_, "shape", operand.usual)


@recipe("shape")
def shape_of_extent_tensor(b):
    tensor = b.shape(only="tensor")
    return shape_op(b, "shape_of", [tensor], b.shape_type(1), "shape", (len(tensor.usual),))


def with_shape(b, operand):
    operands = [operand, b.shape(like=operand.usual if b.chance(0.9) else None)]
    return b.emit(f"shape.with_shape {typed(operands)}", VALUE_SHAPE, "pair", operand.usual)


@recipe("shape", 2)
def shape_of_pair(b):
    pair = with_shape(b, shaped_operand(b))
    if b.chance(0.2):
        pair = with_shape(b, pair)
    return shape_op(b, "shape_of", [pair], SHAPE, "shape", pair.usual)


@recipe("data")
def value_of(b):
    pair = with_shape(b, b.data())
    type_ = b.tensor_type(pair.usual, ranked=False)
    return b.emit(f"shape.value_of {pair} : {type_}", type_, "data", pair.usual)


@recipe("shape", 2)
def value_as_shape(b):
    if b.chance(0.4):
        tensor = b.shape(only="tensor")
    else:
        usual = b.some_extents() + ((-1,) if b.chance(0.15) else ())
        type_ = b.extent_tensor_type(len(usual), b.one_of("i32", "i64", INDEX))
        tensor = b.integer_tensor(usual, type_, "integers")
    usual = tuple(map(abs, tensor.usual))
    return shape_op(b, "value_as_shape", [tensor], b.shape_type(len(usual)), "shape", usual)


@recipe("size", 5)
def arithmetic(b):
    name = b.one_of("add", "mul", "div")
    only = b.one_of(INDEX, None)
    lhs = b.size(only=only, signed=only == INDEX)
    rhs = b.size(only=only, signed=only == INDEX)
    if name == "div" and rhs.usual == 0 and b.chance(0.85):
        rhs = b.size(like=b.one_of(1, 2), only=only)
    left, right = lhs.usual, rhs.usual
    usual = {"add": left + right, "mul": left * right, "div": left // (right or 1)}[name]
    type_ = INDEX if min(left, right) < 0 and b.chance(0.9) else b.size_type(lhs, rhs)
    return shape_op(b, name, [lhs, rhs], type_, "size", usual)


@recipe("size", 2)
def arithmetic_with_zero_or_one(b):
    name, number = b.one_of(("add", 0), ("mul", 0), ("mul", 1), ("div", 1))
    lhs, rhs = b.size(), b.number(number, b.size_type(), "size", 1)
    operands = [rhs, lhs] if name != "div" and b.chance(0.3) else [lhs, rhs]
    type_ = SIZE if b.chance(0.3) else b.size_type(lhs, rhs)
    usual = lhs.usual if name == "add" else lhs.usual * number
    return shape_op(b, name, operands, type_, "size", usual)


@recipe("size", 3)
def rank(b):
    shape = b.shape()
    return shape_op(b, "rank", [shape], b.size_type(shape), "size", len(shape.usual))


@recipe("size", 3)
def num_elements(b):
    shape = b.shape()
    return shape_op(b, "num_elements", [shape], b.size_type(shape), "size", math.prod(shape.usual))


def extent_at(usual, position):
    return usual[position.usual] if 0 <= position.usual < len(usual) else 1


@recipe("size", 5)
def get_extent(b, shape=None, position=None):
    shape = shape or b.shape()
    if not shape.usual and b.chance(0.9):
        shape = b.shape(like=b.theme)
    position = position or b.axis(len(shape.usual))
    usual = extent_at(shape.usual, position)
    return shape_op(b, "get_extent", [shape, position], b.size_type(shape, position), "size", usual)


@recipe("size", 2)
def dim(b):
    operand = shaped_operand(b, least_rank=1)
    position = b.axis(len(operand.usual))
    usual = extent_at(operand.usual, position)
    return shape_op(b, "dim", [operand, position], b.size_type(), "size", usual)


@recipe("size", 2)
def index_to_size(b, index=None):
    index = index or b.size(only=INDEX)
    return b.emit(f"shape.index_to_size {index}", SIZE, "size", index.usual)


@recipe("size", 2)
def size_to_index(b, size=None):
    size = size or b.size()
    return b.emit(f"shape.size_to_index {typed([size])}", INDEX, "size", size.usual)


@recipe("size")
def size_round_trip(b):
    if b.chance(0.5):
        return index_to_size(b, size_to_index(b))
    return size_to_index(b, index_to_size(b))


@recipe("size", 2)
def extremum_of_sizes(b):
    lhs = b.size(only=SIZE)
    rhs = b.size(only=SIZE) if b.chance(0.93) else b.shape(only=SHAPE)
    choose = b.one_of(max, min)
    usual = choose(lhs.usual, rhs.usual) if rhs.type == SIZE else lhs.usual
    return shape_op(b, choose.__name__, [lhs, rhs], SIZE, "size", usual)


@recipe("size")
def meet_sizes(b):
    lhs = b.size()
    rhs = b.size(like=lhs.usual if b.chance(0.85) else None)
    type_ = b.size_type(lhs, rhs) if b.chance(0.8) else INDEX
    return shape_op(b, "meet", [lhs, rhs], type_, "size", lhs.usual)


@recipe("size")
def debug_print(b):
    size = b.size(only=SIZE)
    return b.emit(f'"shape.debug_print"({size}) : ({SIZE}) -> {SIZE}', SIZE, "size", size.usual)


@recipe("flag", 3)
def shape_eq(b):
    return b.emit(f"shape.shape_eq {typed(b.shapes(equal=b.chance(0.7)))}", "i1", "flag")


@recipe("flag", 3)
def is_broadcastable(b):
    return b.emit(f"shape.is_broadcastable {typed(b.shapes())}", "i1", "flag")


def witness_op(b, text):
    return b.emit(f"shape.{text}", "!shape.witness", "witness")


@recipe("witness", 6)
def cstr_broadcastable(b):
    return witness_op(b, f"cstr_broadcastable {typed(b.shapes(least=2))}")


@recipe("witness", 5)
def cstr_eq(b):
    return witness_op(b, f"cstr_eq {typed(b.shapes(equal=True))}")


@recipe("witness", 2)
def cstr_require(b):
    return witness_op(b, f'cstr_require {b.flag()}, "must hold"')


@recipe("witness", 3)
def assuming_all(b):
    witnesses = [b.witness() for _ in range(b.one_of(1, 2, 2, 2, 3))]
    return witness_op(b, f"assuming_all {names(witnesses)}")


@recipe("witness")
def const_witness(b):
    return witness_op(b, f"const_witness {'true' if b.chance(0.7) else 'false'}")
