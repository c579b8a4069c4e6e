"""The ops that combine elements. The docs leave the order of each reduction open."""

import functools
from collections.abc import Callable, Iterable, Sequence

from shapetools.semantics.dialects.vector.masks import mask_around
from shapetools.semantics.floats import FloatType
from shapetools.semantics.identities import identity_of
from shapetools.semantics.ops import Function, Op, semantics, strict
from shapetools.semantics.types import IntegerType, ShapedType, Type, element_of
from shapetools.semantics.values import (
    UNKNOWN,
    Index,
    Inexact,
    NoSemantics,
    Tensor,
    Value,
    defined_if,
    indices_of,
)

# For each combining kind, the op of arith.
_OF_INTEGERS = {kind: f"{kind}i" for kind in ("add", "mul", "and", "or", "xor")} | {
    kind: kind for kind in ("minsi", "minui", "maxsi", "maxui")
}
_OF_FLOATS = {"add": "addf", "mul": "mulf"} | {
    kind: kind for kind in ("minnumf", "maxnumf", "minimumf", "maximumf")
}


def _arith_name(op: Op, kind: str, type: Type) -> str:
    names = {IntegerType: _OF_INTEGERS, FloatType: _OF_FLOATS}.get(type.__class__, {})
    if kind not in names:
        raise NoSemantics(f"{op.name} <{kind}> of {type.name}")
    return names[kind]


def combining(op: Op, kind: str, type: Type, **attributes: Value) -> Function:
    """The function of two elements that a combining kind stands for."""
    function = op.scalar(f"arith.{_arith_name(op, kind, type)}", [type, type], type, **attributes)
    if kind.endswith("si") and type.is_unsigned:
        return strict(lambda lhs, rhs: function(type.signed(lhs), type.signed(rhs)))
    return function


def folded(op: Op, kind: str, elements: Sequence[Value], **attributes: Value) -> Value:
    """Combines the elements, from the first to the last, into a result of the op's type."""
    combine = combining(op, kind, op.type, **attributes)
    if len(elements) == 1 and isinstance(op.type, FloatType):
        # This changes nothing, except as the fast-math flags allow.
        return combining(op, "maximumf", op.type, **attributes)(elements[0], elements[0])
    if elements:
        return functools.reduce(combine, elements)
    # The docs name no result. Floats have two zeros, and more than one candidate for an extremum.
    if isinstance(op.type, FloatType) and kind != "mul" and not op.machine.is_target:
        return Inexact(0.0, -0.0, 0.0) if kind == "add" else UNKNOWN
    return identity_of(_arith_name(op, kind, op.type), op.type)


@semantics("vector.reduction")
def reduction(op: Op, source: Tensor, *accumulator: Value) -> Value:
    bits, elements = mask_around(op, source.shape), source.elements
    if bits is not None:
        elements = [one for one, bit in zip(elements, bits.elements, strict=True) if bit]
    flags = op.get("fastmath", "none")
    return folded(op, op["kind"], [*accumulator, *elements], fastmath=flags, is_unordered=True)


def _reduced(
    op: Op,
    extents: Sequence[int],
    kept: Sequence[int],
    term: Callable[[Index], Value],
    start: Value,
) -> Value:
    """Combines `start` with the term of each lane. The result has the axes `kept` of the lanes."""
    combine = combining(op, op.get("kind", "add"), element_of(op.type), is_unordered=True)
    bits = mask_around(op, extents)
    # The rewritten program takes one order: for a contraction, the one that its docs describe.
    adds_last = op.machine.is_target and op.name == "vector.contract"

    def lanes_of(index: Index) -> Iterable[Index]:
        fixed = dict(zip(kept, index, strict=True))
        for free in indices_of([1 if axis in fixed else n for axis, n in enumerate(extents)]):
            lane = tuple([fixed.get(axis, at) for axis, at in enumerate(free)])
            if bits is None or bits[lane]:
                yield lane

    def total(index: Index, initial: Value) -> Value:
        terms = list(map(term, lanes_of(index)))
        return functools.reduce(combine, [*terms, initial] if adds_last else [initial, *terms])

    if not isinstance(op.type, ShapedType):
        return total((), start)
    return Tensor.by_index(op.type.shape, lambda index: total(index, start[index]))


@semantics("vector.multi_reduction")
def multi_reduction(op: Op, source: Tensor, accumulator: Value) -> Value:
    kept = [axis for axis in range(len(source.shape)) if axis not in op["reduction_dims"]]
    return _reduced(op, source.shape, kept, source.__getitem__, accumulator)


def _promotion(op: Op, source: Type, target: Type) -> Function:
    if source is target:
        return lambda number: number
    if isinstance(source, IntegerType) and isinstance(target, IntegerType):
        return op.scalar("arith.extsi", [source], target)
    if isinstance(source, FloatType) and isinstance(target, FloatType):
        return op.scalar("arith.extf", [source], target)
    raise NoSemantics(f"{op.name} from {source.name} to {target.name}")


@semantics("vector.contract")
def contract(op: Op, lhs: Tensor, rhs: Tensor, accumulator: Value) -> Value:
    """A kind other than `add` also takes the place of the sum of the products."""
    maps, type = op["indexing_maps"], element_of(op.type)
    extents = [1] * maps[0].dims
    for mapping, operand in zip(maps, op.operand_types, strict=True):
        for axis, extent in zip(mapping.positions, getattr(operand, "shape", ()), strict=True):
            extents[axis] = extent
    left, right = (_promotion(op, one.element, type) for one in op.operand_types[:2])
    multiply = combining(op, "mul", type, is_unordered=op.get("kind", "add") in ("add", "mul"))

    def product(lane: Index) -> Value:
        return multiply(left(lhs[maps[0](lane)]), right(rhs[maps[1](lane)]))

    return _reduced(op, extents, maps[2].positions, product, accumulator)


@semantics("vector.outerproduct")
def outerproduct(op: Op, lhs: Tensor, rhs: Value, accumulator: Tensor | None = None) -> Tensor:
    type, kind, bits = op.type.element, op.get("kind", "add"), mask_around(op, op.type.shape)
    multiply, combine = combining(op, "mul", type), combining(op, kind, type)
    is_fused = kind == "add" and isinstance(type, FloatType)
    fused = op.scalar("math.fma", [type] * 3, type) if is_fused else None

    def element_at(index: Index) -> Value:
        if bits is not None and not bits[index]:
            return UNKNOWN if accumulator is None else accumulator[index]
        factors = lhs[index[:1]], rhs[index[1:]] if len(index) == 2 else rhs
        if accumulator is None:
            return multiply(*factors)
        if fused:
            return fused(*factors, accumulator[index])
        return combine(multiply(*factors), accumulator[index])

    return Tensor.by_index(op.type.shape, element_at)


@semantics("vector.scan")
def scan(op: Op, source: Tensor, initial: Tensor) -> list[Value]:
    """Only an exclusive scan starts from the initial value, as in upstream's integration test."""
    axis = op["reduction_dim"]
    defined_if(0 <= axis < len(source.shape))
    combine = combining(op, op["kind"], op.type.element, is_unordered=True)
    totals: dict[Index, Value] = {}
    for index in indices_of(source.shape):
        before, at, after = index[:axis], index[axis], index[axis + 1 :]
        if at:
            previous = (*before, at - 1, *after)
            totals[index] = combine(
                totals[previous], source[index if op["inclusive"] else previous]
            )
        else:
            totals[index] = source[index] if op["inclusive"] else initial[before + after]
    last = [total for index, total in totals.items() if index[axis] == source.shape[axis] - 1]
    return [Tensor(source.shape, list(totals.values())), Tensor.of(last).reshaped(initial.shape)]
