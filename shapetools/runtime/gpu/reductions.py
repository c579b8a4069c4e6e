"""Keeps the totals of each reduction in registers, and shares a long reduction among threads.

Each of a point's threads, its *lanes*, reduces every nth element, and a tree in workgroup memory
combines the lanes. If that leaves the GPU idle, several blocks take a *part* each, and a second
launch combines the parts. The order depends on the sizes alone, so each run gives the same bits.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from mlir import ir
from mlir.dialects import arith, gpu, memref, scf
from mlir.dialects.math import ctlz

from shapetools.ir.edits import before, body_of, is_inside, replace
from shapetools.rewrite.queries import producer
from shapetools.runtime.extents import (
    Index,
    add,
    all_of,
    at_least,
    divide_up,
    equal,
    is_within,
    maximum,
    minimum,
    multiply,
    select,
    subtract,
    value_of,
)
from shapetools.runtime.generics import loops_in, yield_of
from shapetools.runtime.gpu.building import (
    BLOCK_SIZE,
    Values,
    delinearize,
    launching,
    linearize,
    loop,
    when,
)
from shapetools.runtime.gpu.combiners import NEUTRAL, combine, neutral_of
from shapetools.runtime.gpu.loop_nests import FlatLoops, LoopNest, Point, reductions_in

# These are logarithms to base 2.
_FULL_GPU = 18
"""The threads that a large GPU holds at once."""
_BLOCK = BLOCK_SIZE.bit_length() - 1
_COALESCED = 5
"""So many neighbouring threads should read neighbouring elements."""
_STEPS_OF_A_LANE = 2
_STEPS_OF_A_PART = 4

_MIN_SHARED = 32
_MIN_SPLIT = 2048
"""Below this length, a second launch costs more than it saves."""


class _Layout(NamedTuple):
    points: Index
    length: Index
    is_along_rows: bool
    """Whether neighbouring elements in memory belong to the same point."""
    levels: Index
    """A point has 2^levels lanes in each part."""
    parts: Index


def map_reductions(module: ir.Operation) -> None:
    for nest in reductions_in(module):
        combiners = _combiners_of(nest)
        is_shared = combiners and _gains_from_lanes(nest) and nest.suits_blocks()
        names = [_allow_reordering(step) for step in combiners] if is_shared else []
        nest.contract()
        with before(nest.op):
            if is_shared:
                _reduce_in_lanes(nest, names)
            else:
                _reduce_in_order(nest)
        replace(nest.op)


def _combiners_of(nest: LoopNest) -> list[ir.OpView]:
    """For each total, the associative op that alone uses it. Empty unless all have one."""
    steps = []
    totals = list(body_of(nest.op).arguments)[len(nest.inputs) :]
    for total, result in zip(totals, yield_of(nest.op).operands, strict=True):
        step = producer(result, tuple(NEUTRAL))
        if step is None or not is_inside(result, nest.op) or total not in list(step.operands):
            return []
        is_scalar = not isinstance(total.type, ir.ShapedType)
        if not is_scalar or any(len(list(value.uses)) > 1 for value in (total, result)):
            return []
        steps.append(step)
    return steps


def _allow_reordering(step: ir.OpView) -> str:
    """Drops flags such as nsw and ninf, which another order or the neutral element would break."""
    name: str = step.operation.name
    with before(step):
        replace(step, [combine(name, *step.operands)])
    return name


def _gains_from_lanes(nest: LoopNest) -> bool:
    points, length = nest.static_count(nest.parallel), nest.static_count(nest.reduced)
    if length < _MIN_SHARED:
        return False
    if any(len(loops_in(axis)) > 1 for indexing in nest.maps for axis in indexing.results):
        # Neighbouring windows overlap, so one thread for each reads well, unless they are few.
        return points < min(length, 2**_FULL_GPU // BLOCK_SIZE)
    return _is_along_rows(nest) or not 2**_FULL_GPU <= points < math.inf


def _is_along_rows(nest: LoopNest) -> bool:
    """Judges by the input that has the most loops, or else by the last loop."""
    widest = max(nest.inputs, key=lambda one: len(loops_in(nest.maps[one])), default=None)
    loops = set() if widest is None else nest.innermost(widest)
    return not (loops or {len(nest.lengths) - 1}).isdisjoint(nest.reduced)


def _reduce_in_order(nest: LoopNest) -> None:
    """A parallel loop, which `runtime-map-to-gpu` takes, around the reduction loops."""
    ends = dict(zip(nest.reduced, nest.extents(nest.reduced), strict=True))

    def reduce(loops: list[int], at: Point, totals: Values) -> Values:
        if not loops:
            return nest.step(at, totals)
        first, *rest = loops
        return loop(0, ends[first], 1, totals, lambda i, now: reduce(rest, at | {first: i}, now))

    def reduce_point(at: Point) -> None:
        totals = reduce(nest.reduced, at, [nest.read(one, at) for one in nest.outputs])
        for position, total in zip(nest.outputs, totals, strict=True):
            nest.write(position, total, at)

    if not nest.parallel:
        reduce_point({})
        return
    counts = [value_of(count) for count in nest.extents(nest.parallel)]
    zeros, ones = ([value_of(number)] * len(counts) for number in (0, 1))
    points = scf.ParallelOp([], zeros, counts, ones, [])
    body = points.regions[0].blocks.append(*[ir.IndexType.get()] * len(counts))
    with ir.InsertionPoint(body):
        reduce_point(dict(zip(nest.parallel, body.arguments, strict=True)))
        scf.ReduceOp([], 0)


def _reduce_in_lanes(nest: LoopNest, combiners: list[str]) -> None:
    points, steps = FlatLoops(nest, nest.parallel), FlatLoops(nest, nest.reduced)
    types = [output.type.element_type for output in nest.op.outputs]
    layout = _lay_out(points.count, steps.count, _is_along_rows(nest), may_split=True)

    def elements(point: ir.Value) -> Callable[[ir.Value, Values], Values]:
        at = points.at(point)
        return lambda step, totals: nest.step(at | steps.at(step), totals)

    def finish(point: ir.Value, part: ir.Value, totals: Values) -> None:
        at = points.at(point)
        old = [nest.read(position, at) for position in nest.outputs]
        for position, new in zip(nest.outputs, _combine_all(combiners, old, totals), strict=True):
            nest.write(position, new, at)

    if layout.parts == 1:
        _launch(layout, combiners, types, elements, finish)
        return
    is_split = at_least(layout.parts, 2)
    size = value_of(select(is_split, multiply(points.count, layout.parts), 0))
    dynamic = [ir.ShapedType.get_dynamic_size()]
    partials = [memref.alloc(ir.MemRefType.get(dynamic, type), [size], []) for type in types]

    def finish_part(point: ir.Value, part: ir.Value, totals: Values) -> None:
        with when(is_split):
            _store_all(totals, partials, linearize(point, layout.parts, part))
        with when(equal(layout.parts, 1)):
            finish(point, part, totals)

    def parts(point: ir.Value) -> Callable[[ir.Value, Values], Values]:
        return lambda part, totals: _combine_all(
            combiners, totals, _load_all(partials, linearize(point, layout.parts, part))
        )

    _launch(layout, combiners, types, elements, finish_part)
    with when(is_split):
        second = _lay_out(points.count, layout.parts, is_along_rows=True, may_split=False)
        _launch(second, combiners, types, parts, finish)
    for buffer in partials:
        memref.dealloc(buffer)


def _lay_out(points: Index, length: Index, is_along_rows: bool, may_split: bool) -> _Layout:
    """Gives each point enough threads to fill the GPU, as long as each has a few steps to do."""
    wanted = subtract(_FULL_GPU, _log2(points))
    most: Index = _BLOCK
    if is_along_rows:
        wanted = maximum(wanted, _COALESCED)
    else:
        most = subtract(_BLOCK, minimum(_log2(subtract(multiply(points, 2), 1)), _COALESCED))
    levels = maximum(minimum(minimum(wanted, most), subtract(_log2(length), _STEPS_OF_A_LANE)), 0)
    if not may_split or (isinstance(length, int) and length < _MIN_SPLIT):
        return _Layout(points, length, is_along_rows, levels, 1)
    spare = subtract(minimum(wanted, subtract(_log2(length), _STEPS_OF_A_PART)), levels)
    parts = select(at_least(length, _MIN_SPLIT), _power_of_2(maximum(spare, 0)), 1)
    return _Layout(points, length, is_along_rows, levels, parts)


def _log2(number: Index) -> Index:
    """Rounded down, and 0 for a number below 1."""
    number = maximum(number, 1)
    if isinstance(number, int):
        return number.bit_length() - 1
    zeros = ctlz(arith.index_cast(ir.IntegerType.get_signless(64), number))
    return subtract(63, arith.index_cast(ir.IndexType.get(), zeros))


def _power_of_2(exponent: Index) -> Index:
    return 1 << exponent if isinstance(exponent, int) else arith.shli(value_of(1), exponent)


def _launch(
    layout: _Layout,
    combiners: list[str],
    types: list[Any],
    steps_of: Callable[[ir.Value], Callable[[ir.Value, Values], Values]],
    finish: Callable[[ir.Value, ir.Value, Values], None],
) -> None:
    """`steps_of(point)` is the body of a lane's loop. `finish` takes a point, a part and totals."""
    lanes, width = _power_of_2(layout.levels), _power_of_2(subtract(_BLOCK, layout.levels))
    grid = divide_up(layout.points, width), layout.parts
    with launching(grid, [ir.MemRefType.get([BLOCK_SIZE], type) for type in types]) as thread:
        if layout.is_along_rows:
            (place, lane), spacing = delinearize(thread.id, [width, lanes]), 1
        else:
            (lane, place), spacing = delinearize(thread.id, [lanes, width]), width
        point, part = linearize(thread.block_x, width, place), thread.block_y
        # A thread beyond the last point has no steps, but must still come to the barriers.
        exists = is_within(point, layout.points)
        first = select(exists, linearize(part, lanes, lane), layout.length)
        neutral = [neutral_of(*pair) for pair in zip(combiners, types, strict=True)]
        totals = loop(first, layout.length, multiply(lanes, layout.parts), neutral, steps_of(point))
        _store_all(totals, thread.workgroup, thread.id)

        def halve(level: ir.Value, nothing: Values) -> Values:
            half = arith.shrui(value_of(lanes), value_of(add(level, 1)))
            gpu.barrier()
            with when(is_within(lane, half)):
                pair = thread.id, linearize(half, spacing, thread.id)
                own, other = (_load_all(thread.workgroup, at) for at in pair)
                _store_all(_combine_all(combiners, own, other), thread.workgroup, thread.id)
            return nothing

        loop(0, layout.levels, 1, [], halve)
        with when(all_of([exists, equal(lane, 0)])):
            finish(point, part, _load_all(thread.workgroup, thread.id))


def _combine_all(combiners: list[str], lhs: Values, rhs: Values) -> Values:
    return [combine(*triple) for triple in zip(combiners, lhs, rhs, strict=True)]


def _load_all(buffers: Values, at: ir.Value) -> Values:
    return [memref.load(buffer, [at]) for buffer in buffers]


def _store_all(values: Values, buffers: Values, at: ir.Value) -> None:
    for value, buffer in zip(values, buffers, strict=True):
        memref.store(value, buffer, [at])
