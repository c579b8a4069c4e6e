"""The shape dialect, for all ranks."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

from shapetools.prove import terms
from shapetools.prove.dialects.control import condition_of, counted_loop
from shapetools.prove.dialects.tensor import as_shape, extent_at
from shapetools.prove.encodings import Run, encoding
from shapetools.prove.terms import TRUE, Term, choose, equal, every, some, term
from shapetools.prove.values import (
    Index,
    Number,
    Shape,
    Tensor,
    Value,
    boolean,
    is_inside,
    picked,
    placeholder,
)
from shapetools.semantics.ops import Op
from shapetools.semantics.types import SHAPE, SIZE, VALUE_SHAPE
from shapetools.semantics.values import NoSemantics

_Encoding = Callable[..., Value]


def _read(run: Run, op: Op, value: Value) -> Value:
    """An extent tensor becomes a shape."""
    run.known(value)
    if not isinstance(value, Tensor):
        return value
    shape, are_extents = as_shape(run, value)
    # Checks may be reordered, so a rewritten one fails on a negative extent.
    is_a_check = run.is_target and op.name.startswith("shape.cstr_")
    (run.fails_unless if is_a_check else run.defined_if)(are_extents)
    return shape


def _error_in(values: Sequence[Value]) -> Term:
    return some(one.error for one in values)


def propagating(*names: str) -> Callable[[_Encoding], _Encoding]:
    """The function's operands are read as shapes, and their errors are added to its results."""

    def register(function: _Encoding) -> _Encoding:
        @encoding(*(f"shape.{name}" for name in names))
        def apply(run: Run, op: Op, *operands: Value) -> list[Value]:
            if any(one.name == VALUE_SHAPE for one in op.operand_types):
                raise NoSemantics(f"{op.name} of a {VALUE_SHAPE}")
            given = [_read(run, op, one) for one in operands]
            made, error = function(run, op, *given), _error_in(given)
            listed = made if isinstance(made, list) else [made]
            return [replace(one, error=one.error | error) for one in listed]

        return function

    return register


@encoding("shape.const_shape")
def const_shape(run: Run, op: Op) -> Value:
    extents = run.numbers(op, "shape") or list(map(term, op["shape"].elements))
    if op.type.name == SHAPE:
        return replace(Shape.of(extents), poison=some(one < 0 for one in extents))
    listed = list(map(Number, extents or [term(0)]))
    return Tensor.of([term(len(extents))], lambda index: picked(listed, index[0]))


@encoding("shape.const_size")
def const_size(run: Run, op: Op) -> Number:
    (size,) = run.numbers(op, "value") or [term(op["value"])]
    return Number(size, poison=size < 0)


@encoding("shape.const_witness")
def const_witness(run: Run, op: Op) -> Number:
    return boolean(terms.truth(op["passing"]))


@propagating("from_extent_tensor", "index_to_size", "size_to_index", "to_extent_tensor")
def convert(run: Run, op: Op, value: Value) -> Value:
    return Number(value.term) if isinstance(value, Number) else Shape(value.rank, value.at)


@propagating("add", "mul")
def arithmetic(run: Run, op: Op, lhs: Number, rhs: Number) -> Number:
    return Number(lhs.term + rhs.term if op.name == "shape.add" else lhs.term * rhs.term)


@propagating("div")
def div(run: Run, op: Op, lhs: Number, rhs: Number) -> Number:
    if op.type.name == SIZE:
        run.defined_if(every(one.error | (one.term >= 0) for one in (lhs, rhs)))
    overflows = equal(lhs.term, -(1 << 63)) & equal(rhs.term, -1)
    run.defined_if(_error_in([lhs, rhs]) | (rhs.holds & ~overflows))
    return Number(terms.floor_divide(lhs.term, rhs.term))


def _alike(op: Op, lhs: Value, rhs: Value) -> None:
    if type(lhs) is not type(rhs):
        raise NoSemantics(f"{op.name} of a shape and a size")


@propagating("max", "min")
def extremum(run: Run, op: Op, lhs: Value, rhs: Value) -> Value:
    _alike(op, lhs, rhs)
    pick = terms.greatest if op.name == "shape.max" else terms.least
    if isinstance(lhs, Number):
        return Number(pick(lhs.term, rhs.term))
    return Shape(
        lhs.rank, lambda at: pick(lhs.at(at), rhs.at(at)), error=~equal(lhs.rank, rhs.rank)
    )


@propagating("meet")
def meet(run: Run, op: Op, lhs: Value, rhs: Value) -> Value:
    _alike(op, lhs, rhs)
    if isinstance(lhs, Shape):
        return Shape(lhs.rank, lhs.at, error=~run.world.same_shape(lhs, rhs))
    run.defined_if(_error_in([lhs, rhs]) | ((lhs.term >= 0) & (rhs.term >= 0)))
    return Number(lhs.term, error=~equal(lhs.term, rhs.term))


@propagating("any")
def any_of(run: Run, op: Op, *shapes: Shape) -> Shape:
    are_equal = every(run.world.same_shape(shapes[0], one) for one in shapes[1:])
    run.defined_if(terms.truth(shapes) & (_error_in(shapes) | are_equal))
    return Shape(shapes[0].rank, shapes[0].at) if shapes else Shape.of([])


def _broadcast(run: Run, shapes: Sequence[Shape]) -> Shape:
    def column(at: Term) -> list[Term]:
        return [choose(at < one.rank, one.at(at), 1) for one in shapes]

    @functools.cache
    def stretched(at: Term) -> Term:
        return functools.reduce(lambda x, y: choose(equal(x, 1), y, x), column(at), term(1))

    def fits(at: Term) -> Term:
        return every(equal(one, 1) | equal(one, stretched(at)) for one in column(at))

    rank = functools.reduce(terms.greatest, (one.rank for one in shapes), term(0))
    return Shape(rank, stretched, error=_error_in(shapes) | ~run.world.for_positions(rank, fits))


@propagating("broadcast")
def broadcast(run: Run, op: Op, *shapes: Shape) -> Shape:
    run.defined_if(terms.truth(shapes))
    return _broadcast(run, shapes)


@propagating("concat")
def concat(run: Run, op: Op, lhs: Shape, rhs: Shape) -> Shape:
    run.world.note_shift(rhs.rank)
    return Shape(
        lhs.rank + rhs.rank, lambda at: choose(at < rhs.rank, rhs.at(at), lhs.at(at - rhs.rank))
    )


@propagating("split_at")
def split_at(run: Run, op: Op, shape: Shape, position: Number) -> list[Shape]:
    at, most = position.term, shape.rank.high
    error = ~terms.within(at, -shape.rank, shape.rank)
    tail = terms.narrowed(choose(at < 0, -at, shape.rank - at), 0, most)
    run.world.note_shift(tail)
    head = Shape(terms.narrowed(shape.rank - tail, 0, most), lambda at: shape.at(at + tail))
    return [replace(head, error=error), Shape(tail, shape.at, error=error)]


@propagating("from_extents")
def from_extents(run: Run, op: Op, *sizes: Number) -> Shape:
    run.defined_if(every(one.error | (one.term >= 0) for one in sizes))
    return Shape.of([one.term for one in sizes])


@propagating("rank")
def rank(run: Run, op: Op, shape: Shape) -> Number:
    return Number(shape.rank)


@propagating("num_elements")
def num_elements(run: Run, op: Op, shape: Shape) -> Number:
    return Number(run.world.count(shape))


@propagating("get_extent")
def get_extent(run: Run, op: Op, shape: Shape, axis: Number) -> Number:
    run.defined_if(_error_in([shape, axis]) | is_inside([axis.term], [shape.rank]))
    return Number(extent_at(run, shape, axis.term))


@encoding("shape.dim")
def dim(run: Run, op: Op, tensor: Tensor, axis: Number) -> Number:
    shape = run.known(tensor).shape
    error = axis.error | ~is_inside([run.known(axis)], [shape.rank])
    return Number(extent_at(run, shape, axis.term), error=error)


@encoding("shape.shape_of")
def shape_of(run: Run, op: Op, tensor: Tensor) -> Shape:
    return Shape(run.known(tensor).shape.rank, tensor.shape.at, error=tensor.error)


@encoding("shape.with_shape")
def with_shape(run: Run, op: Op, tensor: Tensor, claimed: Value) -> Tensor:
    run.known(tensor)
    shape = _read(run, op, claimed)
    error = tensor.error | shape.error | ~run.world.same_shape(tensor.shape, shape)
    return Tensor(tensor.shape, tensor.at, error=error, origin=tensor.source)


def _element_sort(tensor: Tensor) -> terms.Sort:
    return tensor.at((term(0),) * tensor.shape.rank.low).term.sort


@encoding("shape.value_of")
def value_of(run: Run, op: Op, pair: Tensor) -> Tensor:
    wanted = placeholder(op.type.element).term.sort
    if _element_sort(run.known(pair)) == wanted:
        return pair
    raise NoSemantics("shape.value_of with another element type")


@encoding("shape.value_as_shape")
def value_as_shape(run: Run, op: Op, tensor: Tensor) -> Shape:
    if _element_sort(run.known(tensor)) != "int":
        return replace(Shape.of([]), error=TRUE)
    flat = Tensor.of(tensor.shape.listed(1), tensor.at)
    is_flat = ~tensor.error & equal(tensor.shape.rank, 1)

    def is_defined(index: Index) -> Term:
        return ~flat.at(index).poison

    run.defined_if(~is_flat | run.world.for_indices(flat.extents, is_defined))
    shape, are_extents = as_shape(run, flat)
    return replace(shape, error=~(is_flat & are_extents))


def _holds(run: Run, op: Op, operands: Sequence[Value]) -> Term:
    shapes = [_read(run, op, one) for one in operands]
    if "broadcastable" in op.name:
        return ~_broadcast(run, shapes).error
    return every(
        equal(one.error, other.error) & (one.error | run.world.same_shape(one, other))
        for one, other in itertools.pairwise(shapes)
    )


@encoding("shape.shape_eq", "shape.is_broadcastable")
def test(run: Run, op: Op, *operands: Value) -> Number:
    return boolean(_holds(run, op, operands))


@encoding("shape.cstr_eq", "shape.cstr_broadcastable", "shape.cstr_require")
def constraint(run: Run, op: Op, *operands: Value) -> Number:
    is_given = op.name == "shape.cstr_require"
    run.fails_unless(condition_of(run, operands[0]) if is_given else _holds(run, op, operands))
    return boolean(TRUE)


@encoding("shape.assuming_all")
def assuming_all(run: Run, op: Op, *witnesses: Number) -> Number:
    return boolean(every([condition_of(run, one) for one in witnesses]))


@encoding("shape.assuming")
def assuming(run: Run, op: Op, witness: Number) -> list[Value]:
    run.fails_unless(condition_of(run, witness))
    return run.region(op, 0)


@encoding("shape.reduce")
def reduce(run: Run, op: Op, operand: Value, *initial: Value) -> list[Value]:
    shape = _read(run, op, operand)

    def body(axis: Term, carried: list[Value]) -> list[Value]:
        return run.region(op, 0, Number(axis), Number(extent_at(run, shape, axis)), *carried)

    count = choose(shape.error, 0, shape.rank)
    results = counted_loop(run, (term(0), count, term(1)), initial, body)
    return [
        replace(x, error=x.error | shape.error, poison=x.poison & ~shape.error) for x in results
    ]
