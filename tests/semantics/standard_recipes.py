"""Recipes for the tensor and arith ops around shape computations, and for ops with regions."""

import math
from dataclasses import replace

from semantics.builder import INDEX, Shaped, names, typed, types
from semantics.shape_recipes import extent_at, recipe, shape_op
from shapetools.semantics.dialects.arith import PREDICATES
from shapetools.semantics.types import SHAPE, SIZE

VALUE_SORTS = ("shape", "shape", "shape", "size", "size", "flag")


def convert(b, op, value, type_, sort):
    return b.emit(f"{op} {typed([value])} to {type_}", type_, sort, value.usual)


def cast_target(b, value, dims):
    """A type that `value`, usually of extents `dims`, can be cast to."""
    target = b.tensor_type(dims).dims
    if value.type.dims is not None:
        # Static extents may be forgotten but not contradicted.
        pairs = zip(value.type.dims, target, strict=True)
        target = tuple(new if None in (old, new) else old for old, new in pairs)
    return replace(value.type, dims=target)


@recipe("shape", 3)
def cast_extent_tensor(b):
    tensor = b.shape(only="tensor")
    if b.chance(0.25) and not tensor.type.encoding:
        tensor = convert(b, "tensor.cast", tensor, Shaped(None, INDEX), "unranked")
    return convert(b, "tensor.cast", tensor, cast_target(b, tensor, [len(tensor.usual)]), "shape")


@recipe("data", 3)
def cast_data(b):
    tensor = b.data()
    erase_rank = tensor.type.dims is not None and b.chance(0.4)
    type_ = Shaped(None, "f32") if erase_rank else cast_target(b, tensor, tensor.usual)
    return convert(b, "tensor.cast", tensor, type_, "data")


def integer_type_holding(b, value):
    # Only parameters and constants are sure to be small enough for i32.
    return b.one_of("i32", "i64") if value.is_leaf else "i64"


def to_index_tensor(b, integers):
    return convert(b, "arith.index_cast", integers, replace(integers.type, element=INDEX), "shape")


def to_integer_tensor(b, tensor):
    type_ = replace(tensor.type, element=integer_type_holding(b, tensor))
    return convert(b, "arith.index_cast", tensor, type_, "integers")


@recipe("shape")
def extents_through_integers(b):
    return to_index_tensor(b, to_integer_tensor(b, b.shape(only="tensor")))


@recipe("size")
def index_through_integer(b):
    index = b.size(only=INDEX, signed=True)
    integer = convert(b, "arith.index_cast", index, integer_type_holding(b, index), "integer")
    return convert(b, "arith.index_cast", integer, INDEX, "size")


@recipe("size", 2)
def tensor_dim(b, tensor=None, position=None):
    tensor = tensor or b.data(least_rank=1)
    position = position or b.axis(len(tensor.usual), only=INDEX)
    usual = extent_at(tensor.usual, position)
    return b.emit(f"tensor.dim {tensor}, {position} : {tensor.type}", INDEX, "size", usual)


@recipe("size")
def tensor_rank(b):
    tensor = b.data()
    return b.emit(f"tensor.rank {typed([tensor])}", INDEX, "size", len(tensor.usual))


@recipe("size", 2)
def extract(b, tensor=None, position=None):
    tensor = tensor or b.shape(only="tensor")
    if not tensor.usual:
        tensor = b.shape(like=b.theme, only="tensor")
    position = position or b.axis(len(tensor.usual), only=INDEX)
    usual = extent_at(tensor.usual, position)
    return b.emit(f"tensor.extract {tensor}[{position}] : {tensor.type}", INDEX, "size", usual)


@recipe("shape", 4)
def from_elements(b):
    if b.chance(0.4):
        elements = [b.size(only=INDEX) for _ in range(b.one_of(1, 2, 2, 3))]
    else:
        of_data = b.chance(0.7)
        source = b.data(least_rank=1) if of_data else b.shape(like=b.theme, only="tensor")
        axes = list(range(len(source.usual)))[: b.one_of(1, 2, 3, 3, 3)]
        if b.chance(0.25):
            b.rng.shuffle(axes)
        read = tensor_dim if of_data else extract
        elements = [read(b, source, b.position(axis, only=INDEX)) for axis in axes]
    usual = tuple(element.usual for element in elements)
    through_i64 = b.chance(0.3)
    if through_i64:
        elements = [convert(b, "arith.index_cast", e, "i64", "integer") for e in elements]
    type_ = Shaped((len(elements),), elements[0].type)
    text = f"tensor.from_elements {names(elements)} : {type_}"
    tensor = b.emit(text, type_, "integers" if through_i64 else "shape", usual)
    return to_index_tensor(b, tensor) if through_i64 else tensor


@recipe("shape")
def splat_extents(b):
    extent, length = b.size(only=INDEX), b.rng.randint(0, 3)
    type_ = b.tensor_type([length], INDEX)
    sizes = f"[{b.number(length, INDEX, 'position', 0.5)}]" if None in type_.dims else ""
    usual = (extent.usual,) * length
    return b.emit(f"tensor.splat {extent}{sizes} : {type_}", type_, "shape", usual)


@recipe("data", 3)
def empty_or_splat(b):
    usual = b.some_extents()
    type_ = b.tensor_type(usual)
    sizes = [b.size(like=e, only=INDEX) for e, d in zip(usual, type_.dims, strict=True) if d != e]
    if b.chance(0.6):
        return b.emit(f"tensor.empty({names(sizes)}) : {type_}", type_, "data", usual)
    element = b.number(1.5, "f32", "float", 0.5)
    operands = f"{element}[{names(sizes)}]" if sizes else element
    return b.emit(f"tensor.splat {operands} : {type_}", type_, "data", usual)


@recipe("data", 4)
def reshape(b):
    source = b.data()
    usual = b.rng.sample(source.usual, len(source.usual))
    usual = tuple(b.one_of(usual, usual, [*usual, 1], [math.prod(usual)]))
    element = b.one_of(INDEX, INDEX, "i32", "i64")
    if element == INDEX:
        shape = b.shape(like=usual, only="tensor")
    elif b.chance(0.3):
        shape = to_integer_tensor(b, b.shape(like=usual, only="tensor"))
    else:
        shape = b.integer_tensor(usual, b.extent_tensor_type(len(usual), element), "integers")
    type_ = b.tensor_type(usual, ranked=False)
    if shape.type.dims != (len(usual),) or (type_.dims == usual and not source.is_leaf):
        # The verifier wants a static length for a ranked result, and equal static element counts.
        type_ = Shaped((None,) * len(usual) if shape.type.dims == (len(usual),) else None, "f32")
    text = f"tensor.reshape {source}({shape}) : ({types([source, shape])}) -> {type_}"
    return b.emit(text, type_, "data", usual)


def reassociation(narrow_rank, axis):
    """The groups that pair `axis` of the narrow side with two axes of the wide side."""
    return [[i, i + 1] if i == axis else [i + (i > axis)] for i in range(narrow_rank)]


@recipe("data", 2)
def expand_shape(b):
    source = b.data(ranked=True, least_rank=1)
    dims = source.type.dims
    axis = b.rng.randrange(len(dims))
    extent = source.usual[axis] if dims[axis] is None else dims[axis]
    factor = b.rng.choice([f for f in (1, 2, 3) if extent % f == 0])
    factors = b.one_of((factor, extent // factor), (extent // factor, factor))
    pair = factors
    if dims[axis] is None:
        pair = b.one_of((None, None), (factors[0], None), (None, factors[1]))
    usual = source.usual[:axis] + factors + source.usual[axis + 1 :]
    type_ = Shaped(dims[:axis] + pair + dims[axis + 1 :], "f32")
    sizes = [
        b.size(like=e, only=INDEX) if d is None else d
        for e, d in zip(usual, type_.dims, strict=True)
    ]
    text = (
        f"tensor.expand_shape {source} {reassociation(len(dims), axis)} "
        f"output_shape [{names(sizes)}] : {source.type} into {type_}"
    )
    return b.emit(text, type_, "data", usual)


@recipe("data")
def collapse_shape(b):
    source = b.data(ranked=True, least_rank=2)
    axis = b.rng.randrange(len(source.usual) - 1)

    def merge(dims):
        pair = dims[axis : axis + 2]
        return (*dims[:axis], None if None in pair else math.prod(pair), *dims[axis + 2 :])

    type_ = Shaped(merge(source.type.dims), "f32")
    groups = reassociation(len(type_.dims), axis)
    text = f"tensor.collapse_shape {source} {groups} : {source.type} into {type_}"
    return b.emit(text, type_, "data", merge(source.usual))


def same_type_as(b, value, alike=False):
    def accept(other):
        return other.type == value.type and (not alike or other.usual == value.usual)

    known = b.existing_or_built(value.sort, accept)
    if known:
        return known
    if value.sort == "flag":
        return b.flag()
    if value.sort == "size":
        return b.size(only=value.type)
    if value.type == SHAPE:
        return b.shape(only=SHAPE)
    return b.parameter(value.type, value.sort, value.usual)


@recipe("data", 3)
def elementwise(b):
    operands = [b.data()]
    name = b.one_of("negf", "addf", "mulf", "subf")
    if name != "negf":
        operands.append(same_type_as(b, operands[0], alike=True))
    type_ = operands[0].type
    return b.emit(f"arith.{name} {names(operands)} : {type_}", type_, "data", operands[0].usual)


@recipe("shape")
def elementwise_on_extents(b):
    lhs = b.shape(only="tensor")
    rhs = same_type_as(b, lhs, alike=True)
    usual = tuple(2 * extent for extent in lhs.usual)
    return b.emit(f"arith.addi {lhs}, {rhs} : {lhs.type}", lhs.type, "shape", usual)


@recipe("size")
def index_arithmetic(b):
    lhs, rhs = b.size(only=INDEX), b.size(only=INDEX)
    left, right = lhs.usual, rhs.usual
    name, usual = b.one_of(("addi", left + right), ("subi", left - right), ("muli", left * right))
    return b.emit(f"arith.{name} {lhs}, {rhs} : index", INDEX, "size", usual)


@recipe("flag", 2)
def compare(b):
    lhs = b.size(only=INDEX, signed=True)
    rhs = b.size(like=b.one_of(lhs.usual, 0, None), only=INDEX, signed=True)
    predicate = b.one_of("eq", "eq", "sge", *PREDICATES)
    return b.emit(f"arith.cmpi {predicate}, {lhs}, {rhs} : index", "i1", "flag")


def select(b, first):
    operands = [b.flag(), first, same_type_as(b, first)]
    text = f"arith.select {names(operands)} : {first.type}"
    return b.emit(text, first.type, first.sort, first.usual)


@recipe("shape")
def select_shape(b):
    return select(b, b.shape())


@recipe("data")
def select_data(b):
    return select(b, b.data())


@recipe("size")
def reduce(b):
    shape = b.shape()
    extent_type = SIZE if shape.type == SHAPE else INDEX
    start = b.size(only=SIZE if shape.type == SHAPE else None)
    axis, extent, total = (b.new_value(t, "local") for t in (INDEX, extent_type, start.type))
    name = b.one_of("add", "mul")
    with b.region() as body:
        b.lines.append(f"^bb0({axis}: index, {extent}: {extent.type}, {total}: {total.type}):")
        step = shape_op(b, name, [total, extent], start.type, "local", None)
        b.lines.append(f"shape.yield {typed([step])}")
    usual = (sum if name == "add" else math.prod)((start.usual, *shape.usual))
    head = f"shape.reduce({shape}, {start}) : {shape.type} -> {start.type} "
    return b.emit(head + "\n".join(body), start.type, "size", usual)


def results_for(b, yielded):
    return [b.new_value(value.type, value.sort, value.usual) for value in yielded]


@recipe("statement", 5)
def assuming(b):
    witness = str(b.witness())
    with b.region() as body:
        if b.op_count + 2 < b.op_target and b.chance(0.6):
            b.build("statement")
        if not b.loose_ends():
            b.build(b.one_of(*VALUE_SORTS))
        yielded = [value for value in b.loose_ends() if b.chance(0.9)]
        b.lines.append(f"shape.assuming_yield {typed(yielded)}")
    arrow = f"-> ({types(yielded)}) " if yielded else ""
    b.define(results_for(b, yielded), f"shape.assuming {witness} {arrow}" + "\n".join(body))


@recipe("statement", 2)
def unused_constraint(b):
    b.build("witness")


@recipe("statement", 2)
def branch(b):
    condition = str(b.flag())
    with b.region() as then:
        b.build("statement" if b.op_count + 2 < b.op_target else "witness")
        if b.chance(0.4):
            b.build(b.one_of(*VALUE_SORTS))
        yielded = b.loose_ends()[-2:]
        b.lines.append(f"scf.yield {typed(yielded)}")
    with b.region() as otherwise:
        if b.chance(0.3):
            b.build("witness")
        alternatives = [same_type_as(b, value) for value in yielded]
        b.lines.append(f"scf.yield {typed(alternatives)}")
    arrow = f"-> ({types(yielded)}) " if yielded else ""
    regions = "\n".join(then) + " else " + "\n".join(otherwise)
    b.define(results_for(b, yielded), f"scf.if {condition} {arrow}{regions}")


@recipe("statement")
def loop(b):
    start = b.shape()
    lower, step = (b.number(usual, INDEX, "position", 1) for usual in (0, 1))
    upper = b.number(b.one_of(0, 1, 2), INDEX, "position", 0.3)
    counter = b.new_value(INDEX, "local")
    carried = b.new_value(start.type, "shape", start.usual)
    with b.region([carried]) as body:
        b.build(b.one_of("witness", "shape"))
        candidates = [v for v in b.visible() if v.sort == "shape" and v.type == start.type]
        b.lines.append(f"scf.yield {typed(candidates[-1:])}")
    head = (
        f"scf.for {counter} = {lower} to {upper} step {step} "
        f"iter_args({carried} = {start}) -> ({start.type}) "
    )
    b.define(results_for(b, [start]), head + "\n".join(body))
