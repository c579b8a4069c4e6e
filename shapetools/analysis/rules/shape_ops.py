"""The shape dialect. An error is carried as the condition under which there is none."""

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
from shapetools.analysis.frames import Frame, Rule
from shapetools.analysis.lattice import UNKNOWN, Info
from shapetools.analysis.operations import broadcast
from shapetools.analysis.prover import simplified
from shapetools.analysis.rules.arithmetic import Step, apply, multiplied
from shapetools.analysis.rules.elementwise import constant
from shapetools.analysis.rules.tensor_ops import item
from shapetools.analysis.terms import ONE, Extent, extent_of, range_of

Known = Callable[..., Info]
"""Makes a result of the elements of each operand, given that none is an error."""

_MAX_EXTENTS = 16
"""A broadcast of more extents at one axis gets a symbol."""
_MAX_PARTS = 256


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


def _broadcast_extent(column: tuple[Extent, ...]) -> Extent | None:
    extent = broadcast(column)
    return simplified(extent) if len(broadcast_parts(extent)) <= _MAX_EXTENTS else None


def _broadcast_elements(op: Any, result: ir.Value, frame: Frame, *shapes: Any) -> Info:
    if not shapes:
        return UNKNOWN
    extents = tuple(map(_broadcast_extent, columns(shapes)))
    # An extent tensor cannot hold an error, so there the operands are taken to broadcast.
    return Info(elements=extents, valid=frame.kind(result).is_shaped or shapes_broadcast(shapes))


def broadcast_op(op: Any, result: ir.Value, frame: Frame) -> Info:
    info = _on_elements(_broadcast_elements)(op, result, frame)
    parts: set[object] = set()
    for operand in op.operands:
        found = _parts_of(frame.read(operand))
        if found is None or len(parts) > _MAX_PARTS:
            return info
        parts |= found
    return info._replace(parts=frozenset(parts)) if parts else info


def _parts_of(info: Info) -> frozenset[object] | None:
    """What a shape brings to a broadcast: each extent at its axis, or else its origin."""
    if info.parts is not None:
        return info.parts
    if info.elements is None and info.origin is None:
        return None
    parts: set[object] = {info.origin} if info.elements is None else set()
    for back, extent in enumerate(reversed(info.elements or ())):
        # The 1 keeps the rank, whichever extents have absorbed it.
        parts.update((back, part) for part in (ONE, *broadcast_parts(extent)))
    return frozenset(parts if info.valid is True else {*parts, info.valid})


def _has_one_of_all(infos: list[Info], exactly: bool) -> bool:
    """Whether one is a broadcast of all that the others are made of, or `exactly` of that."""
    if not any(info.parts for info in infos):
        return False
    found = [parts for info in infos if (parts := _parts_of(info)) is not None]
    widest = max(found, key=len)
    return len(found) == len(infos) and all(
        parts == widest if exactly else parts <= widest for parts in found
    )


def meet(op: Any, result: ir.Value, frame: Frame, lhs: Any, rhs: Any) -> Info:
    counts = {frame.kind(value).length for value in (*op.operands, result)}
    return Info(elements=lhs, valid=shapes_equal([lhs, rhs])) if len(counts) == 1 else UNKNOWN


def _test(name: str, holds: Callable[[Any], Truth | None], fails_on_errors: bool) -> Rule:
    def rule(op: Any, result: ir.Value, frame: Frame) -> Info:
        infos = [frame.read(operand) for operand in op.operands]
        valid = _validity(infos)
        # Broadcasts of the same shapes are equal, or are all errors, which are equal too.
        if _has_one_of_all(infos, exactly=not fails_on_errors):
            return Info(elements=(valid if fails_on_errors else True,))
        if all(info.elements is not None for info in infos) and (fails_on_errors or valid is True):
            truth = holds([info.elements for info in infos])
            return UNKNOWN if truth is None else Info(elements=(all_of([valid, truth]),))
        if any(info.origin is None for info in infos) or valid is not True:
            return UNKNOWN
        origins = sorted({info.origin for info in infos if info.origin})
        return Info(elements=(len(origins) < 2 or flag(name, *origins),))

    return rule


def require(op: Any, result: ir.Value, frame: Frame) -> Info:
    return Info(elements=(all_of(frame.read(operand).only for operand in op.operands),))


_ON_ELEMENTS: dict[str, Known] = {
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

RULES: dict[str, Rule] = {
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
