"""Widens the induction variable of an `scf.for` that could overflow its type.

Upstream lets `iv + step` wrap, so that the loop may never end. It also miscounts the iterations if
`ub - lb` overflows, and its analyses of control flow, which no guard reaches, trust that count.
"""

from typing import Any

from mlir import ir
from mlir.dialects import arith

from shapetools.ir.edits import before, body_of, ops_in
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import constant_int

_WORD = 64


def widen_loops(module: ir.Operation) -> None:
    for loop in ops_in(module, {"scf.for"}):
        bits = _bits_of(loop.step.type)
        # A word costs no more than a narrower counter, but two words do.
        if bits < _WORD - 1:
            _widen(loop, ir.IntegerType.get_signless(_WORD))
        elif _has_extreme_constants(loop, bits):
            _widen(loop, ir.IntegerType.get_signless(2 * bits))


def _bits_of(type: ir.Type) -> int:
    return _WORD if isinstance(type, ir.IndexType) else int(type.width)


def _has_extreme_constants(loop: Any, bits: int) -> bool:
    """Operands within a quarter of the type's range have a sum and a difference that fit."""
    numbers = map(constant_int, (loop.lowerBound, loop.upperBound, loop.step))
    is_unsigned = "unsignedCmp" in loop.attributes
    return any(
        number is not None and (abs(number) >= 1 << bits - 2 or (is_unsigned and number < 0))
        for number in numbers
    )


def _widen(loop: Any, wide: ir.IntegerType) -> None:
    narrow, is_unsigned = loop.step.type, "unsignedCmp" in loop.attributes
    if isinstance(narrow, ir.IndexType):
        extend = arith.index_castui if is_unsigned else arith.index_cast
        truncate = arith.index_cast
    else:
        extend = arith.extui if is_unsigned else arith.extsi
        truncate = arith.trunci
    with before(loop):
        for position in range(3):
            loop.operands[position] = extend(wide, loop.operands[position])
    if is_unsigned:
        del loop.attributes["unsignedCmp"]
    counter = body_of(loop).arguments[0]
    counter.set_type(wide)
    with ir.InsertionPoint.at_block_begin(body_of(loop)), loop.location:
        original = truncate(narrow, counter)
    counter.replace_all_uses_except(original, original.owner.operation)


def count_parallel_loops(module: ir.Operation) -> None:
    """Lets a parallel loop with extreme constants count from 0, as its type cannot be widened."""
    if any(map(_has_extreme_bounds, ops_in(module, {"scf.forall"}))):
        run_pipeline(module, "scf-forall-to-parallel")
    for loop in ops_in(module, {"scf.parallel"}):
        if _has_extreme_bounds(loop):
            for axis in range(len(loop.step)):
                _count_from_zero(loop, axis)


def _has_extreme_bounds(loop: Any) -> bool:
    numbers = [constant_int(one) for one in loop.operands if isinstance(one.type, ir.IndexType)]
    if loop.operation.name == "scf.forall":
        static = *loop.staticLowerBound, *loop.staticUpperBound, *loop.staticStep
        numbers += [one for one in static if one != ir.ShapedType.get_dynamic_size()]
    return any(abs(number or 0) >= 1 << _WORD - 2 for number in numbers)


def _count_from_zero(loop: Any, axis: int) -> None:
    positions = range(axis, 3 * len(loop.step), len(loop.step))
    lower, upper, step = (loop.operands[position] for position in positions)
    with before(loop):
        zero, one = (arith.constant(step.type, number) for number in (0, 1))
        count = arith.ceildivui(arith.subi(arith.maxsi(lower, upper), lower), step)
    for position, value in zip(positions, (zero, count, one), strict=True):
        loop.operands[position] = value
    counter = body_of(loop).arguments[axis]
    with ir.InsertionPoint.at_block_begin(body_of(loop)), loop.location:
        distance = arith.muli(counter, step)
        original = arith.addi(lower, distance)
    counter.replace_all_uses_except(original, distance.owner.operation)
