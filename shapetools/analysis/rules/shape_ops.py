"""The shape dialect. A possible error value is tracked by the condition `LatticeValue.valid`."""

import functools
from collections.abc import Callable
from typing import Any

from mlir import ir

from shapetools.analysis.conditions import (
    Truth,
    all_of,
    broadcast_parts,
    columns,
    flag,
    shapes_broadcast,
    shapes_equal,
)
from shapetools.analysis.evaluator import Evaluator, TransferFunction
from shapetools.analysis.lattice import UNKNOWN, LatticeValue
from shapetools.analysis.operations import broadcast
from shapetools.analysis.prover import simplified
from shapetools.analysis.rules.arithmetic import ScalarOp, apply, multiplied
from shapetools.analysis.rules.elementwise import constant
from shapetools.analysis.rules.tensor_ops import item
from shapetools.analysis.terms import ONE, Extent, extent_of, range_of

OnElements = Callable[..., LatticeValue]
"""Computes a result from the elements of each operand, given that no operand is an error."""

_MAX_EXTENTS = 16
"""A broadcast of more extents at one axis gets a symbol."""
_MAX_PARTS = 256


def _validity(states: list[LatticeValue]) -> Truth:
    return all_of(state.valid for state in states if state.valid is not None)


def _on_elements(function: OnElements) -> TransferFunction:
    """The result is valid if all operands are, and if the `valid` that `function` gives holds.

    If that `valid` is None, the result's validity is unknown.
    """

    def rule(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
        states = [evaluator.read(operand) for operand in op.operands]
        if any(state.elements is None for state in states):
            return UNKNOWN
        found = function(op, result, evaluator, *(state.elements for state in states))
        return found if found.valid is None else found._replace(valid=_validity([*states, found]))

    return rule


def _plain(*elements: Any) -> LatticeValue:
    return LatticeValue(elements=elements, valid=True)


def const_shape(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    """Upstream's tests write an unknown extent as a negative one."""
    state = constant(op, result, evaluator)
    is_plain = all(range_of(extent)[0] >= 0 for extent in state.elements or ())
    return state if is_plain else UNKNOWN


def shape_of(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    (source,) = op.operands
    if not evaluator.kind(source).is_shaped:
        return UNKNOWN
    state = evaluator.read(source)
    return LatticeValue(None, state.shape, True, state.origin if state.shape is None else None)


def convert(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    is_plain = evaluator.kind(result).element and evaluator.kind(op.operands[0]).element
    return evaluator.read(op.operands[0])._replace(shape=None) if is_plain else UNKNOWN


def dim(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    source, axis = map(evaluator.read, op.operands)
    found = item(source.shape, axis.only)
    return found._replace(valid=axis.valid) if found.elements else UNKNOWN


def get_extent(
    op: Any, result: ir.Value, evaluator: Evaluator, shape: Any, axis: Any
) -> LatticeValue:
    found = item(shape, axis[0])
    return found._replace(valid=True) if found.elements else UNKNOWN


def _pairwise(name: str) -> OnElements:
    def function(
        op: Any, result: ir.Value, evaluator: Evaluator, lhs: Any, rhs: Any
    ) -> LatticeValue:
        counts = {evaluator.kind(value).length for value in (*op.operands, result)}
        if len(lhs) != len(rhs) or len(counts) > 1:
            return UNKNOWN
        return _plain(
            *(apply(ScalarOp(name, evaluator), *pair) for pair in zip(lhs, rhs, strict=True))
        )

    return function


def concat(op: Any, result: ir.Value, evaluator: Evaluator, *shapes: Any) -> LatticeValue:
    return _plain(*(extent for shape in shapes for extent in shape))


def rank(op: Any, result: ir.Value, evaluator: Evaluator, shape: Any) -> LatticeValue:
    return _plain(extent_of(len(shape)))


def num_elements(op: Any, result: ir.Value, evaluator: Evaluator, shape: Any) -> LatticeValue:
    return _plain(functools.reduce(multiplied, [ONE, *shape]))


def split_at(
    op: Any, result: ir.Value, evaluator: Evaluator, shape: Any, position: Any
) -> LatticeValue:
    at = position[0].constant
    if at is None or abs(at) > len(shape):
        return UNKNOWN
    return _plain(*(shape[:at] if result == op.head else shape[at:]))


def _broadcast_extent(column: tuple[Extent, ...]) -> Extent | None:
    extent = broadcast(column)
    return simplified(extent) if len(broadcast_parts(extent)) <= _MAX_EXTENTS else None


def _broadcast_elements(
    op: Any, result: ir.Value, evaluator: Evaluator, *shapes: Any
) -> LatticeValue:
    if not shapes:
        return UNKNOWN
    extents = tuple(map(_broadcast_extent, columns(shapes)))
    # An extent tensor cannot hold an error, so its operands are assumed to broadcast.
    return LatticeValue(
        elements=extents, valid=evaluator.kind(result).is_shaped or shapes_broadcast(shapes)
    )


def broadcast_op(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    state = _on_elements(_broadcast_elements)(op, result, evaluator)
    parts: set[object] = set()
    for operand in op.operands:
        found = _parts_of(evaluator.read(operand))
        if found is None or len(parts) > _MAX_PARTS:
            return state
        parts |= found
    return state._replace(parts=frozenset(parts)) if parts else state


def _parts_of(state: LatticeValue) -> frozenset[object] | None:
    """What a shape adds to a broadcast's `parts`: each extent with its axis, or else its origin."""
    if state.parts is not None:
        return state.parts
    if state.elements is None and state.origin is None:
        return None
    parts: set[object] = {state.origin} if state.elements is None else set()
    for back, extent in enumerate(reversed(state.elements or ())):
        # An entry of 1 for every axis makes the set record the rank too.
        parts.update((back, part) for part in (ONE, *broadcast_parts(extent)))
    return frozenset(parts if state.valid is True else {*parts, state.valid})


def _one_includes_all(states: list[LatticeValue], exactly: bool) -> bool:
    """Whether one shape's `parts` include those of all the others, or `exactly` equal them."""
    if not any(state.parts for state in states):
        return False
    found = [parts for state in states if (parts := _parts_of(state)) is not None]
    widest = max(found, key=len)
    return len(found) == len(states) and all(
        parts == widest if exactly else parts <= widest for parts in found
    )


def meet(op: Any, result: ir.Value, evaluator: Evaluator, lhs: Any, rhs: Any) -> LatticeValue:
    counts = {evaluator.kind(value).length for value in (*op.operands, result)}
    return (
        LatticeValue(elements=lhs, valid=shapes_equal([lhs, rhs])) if len(counts) == 1 else UNKNOWN
    )


def _test(
    name: str, holds: Callable[[Any], Truth | None], fails_on_errors: bool
) -> TransferFunction:
    def rule(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
        states = [evaluator.read(operand) for operand in op.operands]
        valid = _validity(states)
        # Broadcasts of the same shapes are equal, or are all errors, which are equal too.
        if _one_includes_all(states, exactly=not fails_on_errors):
            return LatticeValue(elements=(valid if fails_on_errors else True,))
        if all(state.elements is not None for state in states) and (
            fails_on_errors or valid is True
        ):
            truth = holds([state.elements for state in states])
            return UNKNOWN if truth is None else LatticeValue(elements=(all_of([valid, truth]),))
        if any(state.origin is None for state in states) or valid is not True:
            return UNKNOWN
        origins = sorted({state.origin for state in states if state.origin})
        return LatticeValue(elements=(len(origins) < 2 or flag(name, *origins),))

    return rule


def require(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    return LatticeValue(elements=(all_of(evaluator.read(operand).only for operand in op.operands),))


_ON_ELEMENTS: dict[str, OnElements] = {
    "add": _pairwise("arith.addi"),
    "concat": concat,
    "div": _pairwise("arith.floordivsi"),
    "from_extents": concat,
    "get_extent": get_extent,
    "max": _pairwise("arith.maxsi"),
    "meet": meet,
    "min": _pairwise("arith.minsi"),
    "mul": _pairwise("arith.muli"),
    "num_elements": num_elements,
    "rank": rank,
    "split_at": split_at,
}
_BROADCASTS = _test("broadcastable", shapes_broadcast, fails_on_errors=True)
_EQUAL = _test("equal", shapes_equal, fails_on_errors=False)

RULES: dict[str, TransferFunction] = {
    **{f"shape.{name}": _on_elements(function) for name, function in _ON_ELEMENTS.items()},
    "shape.assuming_all": require,
    "shape.broadcast": broadcast_op,
    "shape.const_shape": const_shape,
    "shape.cstr_broadcastable": _BROADCASTS,
    "shape.cstr_eq": _EQUAL,
    "shape.cstr_require": require,
    "shape.dim": dim,
    "shape.from_extent_tensor": convert,
    "shape.index_to_size": convert,
    "shape.is_broadcastable": _BROADCASTS,
    "shape.shape_eq": _EQUAL,
    "shape.shape_of": shape_of,
    "shape.size_to_index": convert,
    "shape.to_extent_tensor": convert,
}
