"""The shape dialect. An error is carried as the condition under which there is none."""

import functools
from collections.abc import Callable
from typing import Any

from mlir import ir

from shapetools.analysis.conditions import (
    all_of,
    columns,
    flag,
    shapes_broadcast,
    shapes_equal,
)
from shapetools.analysis.frames import Frame, Rule
from shapetools.analysis.info import UNKNOWN, Info
from shapetools.analysis.knowledge import simplified
from shapetools.analysis.operations import broadcast
from shapetools.analysis.rules.arithmetic import Step, apply, multiplied
from shapetools.analysis.rules.elementwise import constant
from shapetools.analysis.rules.tensor_ops import item
from shapetools.analysis.terms import ONE, Truth, extent_of, range_of

Known = Callable[..., Info]
"""Makes a result of the elements of each operand, given that none is an error."""


def _validity(infos: list[Info]) -> Truth:
    return all_of(info.valid for info in infos if info.valid is not None)


def _on_elements(function: Known) -> Rule:
    """`function` says in `valid` what else the result needs. None is something unknown."""

    def rule(op: Any, result: ir.Value, frame: Frame) -> Info:
        infos = [frame.read(operand) for operand in op.operands]
        if any(info.elements is None for info in infos):
            return UNKNOWN
        found = function(op, result, frame, *(info.elements for info in infos))
        return found if found.valid is None else found._replace(valid=_validity([*infos, found]))

    return rule


def _plain(*elements: Any) -> Info:
    return Info(elements=elements, valid=True)


def const_shape(op: Any, result: ir.Value, frame: Frame) -> Info:
    """Upstream's tests write an unknown extent as a negative one."""
    info = constant(op, result, frame)
    is_plain = all(range_of(extent)[0] >= 0 for extent in info.elements or ())
    return info if is_plain else UNKNOWN


def shape_of(op: Any, result: ir.Value, frame: Frame) -> Info:
    (source,) = op.operands
    if not frame.kind(source).is_shaped:
        return UNKNOWN
    info = frame.read(source)
    return Info(None, info.shape, True, info.origin if info.shape is None else None)


def convert(op: Any, result: ir.Value, frame: Frame) -> Info:
    is_plain = frame.kind(result).element and frame.kind(op.operands[0]).element
    return frame.read(op.operands[0])._replace(shape=None) if is_plain else UNKNOWN


def dim(op: Any, result: ir.Value, frame: Frame) -> Info:
    source, axis = map(frame.read, op.operands)
    found = item(source.shape, axis.only)
    return found._replace(valid=axis.valid) if found.elements else UNKNOWN


def get_extent(op: Any, result: ir.Value, frame: Frame, shape: Any, axis: Any) -> Info:
    found = item(shape, axis[0])
    return found._replace(valid=True) if found.elements else UNKNOWN


def _pairwise(name: str) -> Known:
    def function(op: Any, result: ir.Value, frame: Frame, lhs: Any, rhs: Any) -> Info:
        counts = {frame.kind(value).length for value in (*op.operands, result)}
        if len(lhs) != len(rhs) or len(counts) > 1:
            return UNKNOWN
        return _plain(*(apply(Step(name, frame), *pair) for pair in zip(lhs, rhs, strict=True)))

    return function


def concat(op: Any, result: ir.Value, frame: Frame, *shapes: Any) -> Info:
    return _plain(*(extent for shape in shapes for extent in shape))


def rank(op: Any, result: ir.Value, frame: Frame, shape: Any) -> Info:
    return _plain(extent_of(len(shape)))


def num_elements(op: Any, result: ir.Value, frame: Frame, shape: Any) -> Info:
    return _plain(functools.reduce(multiplied, [ONE, *shape]))


def split_at(op: Any, result: ir.Value, frame: Frame, shape: Any, position: Any) -> Info:
    at = position[0].constant
    if at is None or abs(at) > len(shape):
        return UNKNOWN
    return _plain(*(shape[:at] if result == op.head else shape[at:]))


def broadcast_op(op: Any, result: ir.Value, frame: Frame, *shapes: Any) -> Info:
    if not shapes:
        return UNKNOWN
    extents = tuple(simplified(broadcast(column)) for column in columns(shapes))
    # An extent tensor cannot hold an error, so there the operands are taken to broadcast.
    return Info(elements=extents, valid=frame.kind(result).is_shaped or shapes_broadcast(shapes))


def meet(op: Any, result: ir.Value, frame: Frame, lhs: Any, rhs: Any) -> Info:
    counts = {frame.kind(value).length for value in (*op.operands, result)}
    return Info(elements=lhs, valid=shapes_equal([lhs, rhs])) if len(counts) == 1 else UNKNOWN


def _test(name: str, holds: Callable[[Any], Truth], fails_on_errors: bool) -> Rule:
    def rule(op: Any, result: ir.Value, frame: Frame) -> Info:
        infos = [frame.read(operand) for operand in op.operands]
        valid = _validity(infos)
        if all(info.elements is not None for info in infos) and (fails_on_errors or valid is True):
            return Info(elements=(all_of([valid, holds([info.elements for info in infos])]),))
        if any(info.origin is None for info in infos) or valid is not True:
            return UNKNOWN
        origins = sorted({info.origin for info in infos if info.origin})
        return Info(elements=(len(origins) < 2 or flag(name, *origins),))

    return rule


def require(op: Any, result: ir.Value, frame: Frame) -> Info:
    return Info(elements=(all_of(frame.read(operand).only for operand in op.operands),))


_ON_ELEMENTS: dict[str, Known] = {
    "add": _pairwise("arith.addi"),
    "broadcast": broadcast_op,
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

RULES: dict[str, Rule] = {
    **{f"shape.{name}": _on_elements(function) for name, function in _ON_ELEMENTS.items()},
    "shape.assuming_all": require,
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
