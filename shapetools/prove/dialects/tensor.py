"""The tensor dialect, and the ops of vector that only move elements."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from shapetools.prove import terms
from shapetools.prove.encodings import Run, encoding
from shapetools.prove.terms import FALSE, TRUE, Term, choose, equal, every, is_known, term
from shapetools.prove.values import (
    MAX_EXTENT,
    Index,
    NeedsARank,
    Number,
    Shape,
    Tensor,
    Value,
    all_equal,
    index_at,
    is_inside,
    merged,
    offset_of,
    picked,
    placeholder,
)
from shapetools.semantics.dialects.tensor import kept_axes
from shapetools.semantics.ops import Op
from shapetools.semantics.types import static_or_none
from shapetools.semantics.values import NoSemantics

MAX_LISTED_RANK = 16


def mixed(run: Run, op: Op, name: str, dynamic: Iterator[Number]) -> Index:
    static = run.numbers(op, name) or list(map(term, op[name]))
    pairs = zip(op[name], static, strict=True)
    return tuple(run.known(next(dynamic)) if static_or_none(x) is None else y for x, y in pairs)


def _checked(run: Run, extents: Sequence[Term]) -> Index:
    run.defined_if(every(terms.within(one, 0, MAX_EXTENT) for one in extents))
    return tuple(terms.narrowed(one, 0, MAX_EXTENT) for one in extents)


def _filled_in(run: Run, op: Op, sizes: Sequence[Number]) -> Index:
    rest = iter(sizes)
    return _checked(run, [run.known(next(rest)) if x is None else term(x) for x in op.type.shape])


def as_shape(run: Run, tensor: Tensor) -> tuple[Shape, Term]:
    """Reads an extent tensor. Also gives whether its elements are extents."""
    (rank,) = tensor.extents

    def is_extent(index: Index) -> Term:
        return ~tensor.at(index).poison & (tensor.at(index).term >= 0)

    def at(position: Term) -> Term:
        return terms.narrowed(tensor.at((rank - 1 - position,)).term, 0, MAX_EXTENT)

    return Shape(rank, at), run.world.for_indices((rank,), is_extent)


@encoding("tensor.cast")
def cast(run: Run, op: Op, tensor: Tensor) -> Tensor:
    return tensor


def extent_at(run: Run, shape: Shape, axis: Term) -> Term:
    run.world.note(shape.rank - 1 - axis)
    return shape.at(shape.rank - 1 - axis)


@encoding("tensor.dim")
def dim(run: Run, op: Op, tensor: Tensor, axis: Number) -> Number:
    shape = run.known(tensor).shape
    run.defined_if(is_inside([run.known(axis)], [shape.rank]))
    return Number(extent_at(run, shape, axis.term))


@encoding("tensor.rank")
def rank(run: Run, op: Op, tensor: Tensor) -> Number:
    return Number(run.known(tensor).shape.rank)


@encoding("tensor.empty")
def empty(run: Run, op: Op, *sizes: Number) -> Tensor:
    name, element = run.world.name("unspecified"), op.type.element
    is_open = FALSE if run.is_target else TRUE
    return Tensor.of(
        _filled_in(run, op, sizes),
        lambda index: Number(run.world.any_number(name, element, index), unspecified=is_open),
    )


@encoding("tensor.splat")
def splat(run: Run, op: Op, element: Number, *sizes: Number) -> Tensor:
    return Tensor.of(_filled_in(run, op, sizes), lambda index: element)


@encoding("tensor.from_elements", "vector.from_elements")
def from_elements(run: Run, op: Op, *elements: Number) -> Tensor:
    extents, listed = _filled_in(run, op, ()), elements or [placeholder(op.type.element)]
    return Tensor.of(extents, lambda index: picked(listed, offset_of(index, extents)))


def _position(run: Run, tensor: Tensor, index: Sequence[Number]) -> Index:
    position, extents = tuple(map(run.known, index)), run.known(tensor).extents
    run.defined_if(is_inside(position, extents))
    run.world.note(*([extents[0] - 1 - position[0]] if len(extents) == 1 else position))
    return position


@encoding("tensor.extract")
def extract(run: Run, op: Op, tensor: Tensor, *index: Number) -> Number:
    return tensor.at(_position(run, tensor, index))


@encoding("tensor.insert")
def insert(run: Run, op: Op, element: Number, tensor: Tensor, *index: Number) -> Tensor:
    place = _position(run, tensor, index)
    return Tensor.of(
        tensor.extents, lambda at: merged(all_equal(at, place), element, tensor.at(at))
    )


@encoding("tensor.generate")
def generate(run: Run, op: Op, *sizes: Number) -> Tensor:
    extents = _filled_in(run, op, sizes)
    body = run.elements(extents, lambda inner, index: _body_at(inner, op, index))
    return Tensor.of(extents, lambda index: body(index)[0])


def _body_at(run: Run, op: Op, index: Index) -> list[Value]:
    return run.region(op, 0, *(Number(terms.narrowed(at, 0, MAX_EXTENT)) for at in index))


@encoding("tensor.pad")
def pad(run: Run, op: Op, source: Tensor, *amounts: Number) -> Tensor:
    if op.operand_types[0].element is not op.type.element:
        raise NoSemantics("a tensor.pad that changes the element type")
    rest, inner_extents = iter(amounts), run.known(source).extents
    lows, highs = (mixed(run, op, f"static_{side}", rest) for side in ("low", "high"))
    run.defined_if(every(one >= 0 for one in (*lows, *highs)))
    extents = _checked(run, list(map(terms.total, zip(lows, inner_extents, highs, strict=True))))

    def element(inner: Run, index: Index) -> list[Value]:
        moved = tuple(at - low for at, low in zip(index, lows, strict=True))
        inside = is_inside(moved, inner_extents)
        return inner.branch(inside, lambda: [source.at(moved)], lambda: _body_at(inner, op, index))

    body = run.elements(extents, element)
    return Tensor.of(extents, lambda index: body(index)[0])


@encoding("tensor.concat")
def concat(run: Run, op: Op, *parts: Tensor) -> Tensor:
    axis, shapes = op["dim"], [run.known(one).extents for one in parts]
    others = [one[:axis] + one[axis + 1 :] for one in shapes]
    run.defined_if(every(all_equal(others[0], one) for one in others))
    ends = list(itertools.accumulate((one[axis] for one in shapes), initial=term(0)))
    for end in ends[1:-1] if len(shapes[0]) == 1 else ():
        run.world.note_shift(ends[-1] - end)

    def with_axis(index: Index, position: Term) -> Index:
        return (*index[:axis], position, *index[axis + 1 :])

    def element(index: Index) -> Number:
        found = parts[0].at(index)
        for part, start in zip(parts[1:], ends[1:], strict=False):
            found = merged(
                index[axis] < start, found, part.at(with_axis(index, index[axis] - start))
            )
        return found

    return Tensor.of(_checked(run, with_axis(shapes[0], ends[-1])), element)


def _flat(tensor: Tensor, offset: Term) -> Number:
    rank = tensor.shape.rank
    if rank.high > MAX_LISTED_RANK and not is_known(rank):
        raise NeedsARank
    ranks = range(rank.low, rank.high + 1)
    elements = [tensor.at(index_at(offset, tensor.shape.listed(one))) for one in ranks]
    found: Number = picked(elements, rank - rank.low)
    return found


def _reshaped(tensor: Tensor, shape: Shape) -> Tensor:
    source = tensor.source
    return Tensor(
        shape, lambda at: _flat(source, offset_of(at, shape.listed(len(at)))), origin=source
    )


@encoding("tensor.reshape")
def reshape(run: Run, op: Op, tensor: Tensor, extents: Tensor) -> Tensor:
    shape, are_extents = as_shape(run, run.known(extents))
    counts = map(run.world.count, (shape, run.known(tensor).shape))
    run.defined_if(are_extents & equal(*counts))
    return _reshaped(tensor, shape)


@encoding("vector.shape_cast")
def shape_cast(run: Run, op: Op, vector: Tensor) -> Tensor:
    return _reshaped(vector, Shape.of(_filled_in(run, op, ())))


def _grouped(op: Op, wide: Index) -> list[Index]:
    return [tuple(wide[axis] for axis in group) for group in op["reassociation"]]


def _collapsed(run: Run, op: Op, wide: Index) -> Index:
    if not op["reassociation"]:
        run.defined_if(every(equal(one, 1) for one in wide))
    return tuple(map(terms.product, _grouped(op, wide)))


@encoding("tensor.collapse_shape")
def collapse_shape(run: Run, op: Op, tensor: Tensor) -> Tensor:
    wide = run.known(tensor).extents

    def element(index: Index) -> Number:
        inner = [at for part in map(index_at, index, _grouped(op, wide)) for at in part]
        return tensor.at(tuple(inner or [term(0)] * len(wide)))

    return replace(
        Tensor.of(_checked(run, _collapsed(run, op, wide)), element), origin=tensor.source
    )


@encoding("tensor.expand_shape")
def expand_shape(run: Run, op: Op, tensor: Tensor, *sizes: Number) -> Tensor:
    wide = _checked(run, mixed(run, op, "static_output_shape", iter(sizes)))
    run.defined_if(all_equal(_collapsed(run, op, wide), run.known(tensor).extents))

    def element(index: Index) -> Number:
        return tensor.at(tuple(map(offset_of, _grouped(op, index), _grouped(op, wide))))

    return replace(Tensor.of(wide, element), origin=tensor.source)


class _Axis(NamedTuple):
    offset: Term
    size: Term
    stride: Term


def _window(run: Run, op: Op, whole: Tensor, dynamic: Sequence[Number]) -> list[_Axis]:
    rest = iter(dynamic)
    lists = [mixed(run, op, f"static_{name}s", rest) for name in _Axis._fields]
    axes = []
    for extent, offset, size, stride in zip(run.known(whole).extents, *lists, strict=True):
        ends = offset, offset + (size - 1) * stride
        is_valid = (size > 0) & is_inside(ends, [extent, extent])
        run.defined_if(choose(equal(size, 0), terms.within(offset, 0, extent), is_valid))
        axes.append(_Axis(offset, size, stride))
    if len(axes) == 1:
        run.world.note_shift(whole.extents[0] - axes[0].offset - axes[0].size)
    return axes


@encoding("tensor.extract_slice")
def extract_slice(run: Run, op: Op, whole: Tensor, *dynamic: Number) -> Tensor:
    axes, kept = _window(run, op, whole, dynamic), kept_axes(op, op.type)

    def element(index: Index) -> Number:
        positions = dict(zip(kept, index, strict=True))
        return whole.at(
            tuple(x.offset + x.stride * positions.get(n, 0) for n, x in enumerate(axes))
        )

    return Tensor.of([axes[axis].size for axis in kept], element)


@encoding("tensor.insert_slice")
def insert_slice(run: Run, op: Op, part: Tensor, whole: Tensor, *dynamic: Number) -> Tensor:
    axes, kept = _window(run, op, whole, dynamic), kept_axes(op, op.operand_types[0])
    run.defined_if(all_equal(run.known(part).extents, [axes[axis].size for axis in kept]))
    run.defined_if(every(~equal(one.stride, 0) | (one.size <= 1) for one in axes))

    def element(index: Index) -> Number:
        pairs = [(at - one.offset, one.stride) for at, one in zip(index, axes, strict=True)]
        inner = list(itertools.starmap(terms.quotient, pairs))
        is_hit = every(equal(terms.remainder(*pair), 0) for pair in pairs)
        is_hit &= is_inside(inner, [one.size for one in axes])
        found: Number = merged(
            is_hit, part.at(tuple(inner[axis] for axis in kept)), whole.at(index)
        )
        return found

    return Tensor.of(whole.extents, element)


@encoding("vector.broadcast")
def broadcast(run: Run, op: Op, source: Value) -> Tensor:
    def element(index: Index) -> Number:
        if isinstance(source, Number):
            return source
        pairs = zip(index[len(index) - len(source.extents) :], source.extents, strict=True)
        found: Number = source.at(tuple(choose(equal(size, 1), 0, at) for at, size in pairs))
        return found

    return Tensor.of(_filled_in(run, op, ()), element)


@encoding("vector.transpose")
def transpose(run: Run, op: Op, source: Tensor) -> Tensor:
    order = op["permutation"]
    inverse = sorted(range(len(order)), key=order.__getitem__)
    return Tensor.of(_filled_in(run, op, ()), lambda at: source.at(tuple(at[x] for x in inverse)))
