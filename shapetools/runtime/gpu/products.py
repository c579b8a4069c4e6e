"""Tiles matrix products, and whatever else reuses two inputs as they do, such as convolutions.

A block computes a tile of the result, and each of its 16 x 16 threads keeps a few rows and columns
of the tile in registers. The inputs pass through workgroup memory, one slab of the reduction at a
time, and the next slab is fetched while this one is used. An index beyond an edge is clamped, so
no load needs a branch, and the body only sees real elements, in the order of the plain loops.
"""

import itertools
import math
from typing import NamedTuple

from mlir import ir
from mlir.dialects import gpu, memref

from shapetools.ir.edits import before, body_of, replace
from shapetools.runtime.extents import (
    Condition,
    Index,
    add,
    all_of,
    at_least,
    divide_up,
    is_within,
    minimum,
    multiply,
    product,
    select,
    subtract,
    value_of,
)
from shapetools.runtime.generics import cost_of, loops_in
from shapetools.runtime.gpu.building import (
    BLOCK_SIZE,
    Values,
    delinearize,
    launching,
    linearize,
    loop,
    when,
)
from shapetools.runtime.gpu.device_code import bytes_of
from shapetools.runtime.gpu.loop_nests import FlatLoops, LoopNest, Point, reductions_in

_SIDE = 16
"""The threads along each side of a block."""
_RUN = 4
"""A thread takes runs of so many neighbouring rows or columns, which one wide load can read."""
_MIN_SIDE = 8
_MIN_DEPTH = 4
_MAX_COST = 8
_MIN_LARGE_TILES = 128
"""About one for each multiprocessor."""
_FEW_POINTS, _LONG = 1024, 2048


class _Product(NamedTuple):
    inputs: tuple[int, int]
    """The positions of the input that has the rows, and of the one that has the columns."""
    sides: tuple[list[int], list[int]]
    """The loops that only that input has."""
    batch: list[int]


def tile_products(module: ir.Operation) -> None:
    for nest in reductions_in(module):
        found = _product_of(nest)
        if found and _gains_from_tiles(nest, found) and nest.suits_blocks():
            nest.contract()
            with before(nest.op):
                _launch(nest, found)
            replace(nest.op)


def _product_of(nest: LoopNest) -> _Product | None:
    inputs = [position for position in nest.inputs if loops_in(nest.maps[position])]
    if len(inputs) != 2 or len(nest.outputs) != 1 or not _has_a_small_body(nest):
        return None
    # Neighbouring threads take neighbouring columns, which should be adjacent in the result.
    if nest.innermost(nest.outputs[0]) & loops_in(nest.maps[inputs[0]]):
        inputs.reverse()
    left, right = (loops_in(nest.maps[position]) for position in inputs)
    rows = [loop for loop in nest.parallel if loop in left - right]
    columns = [loop for loop in nest.parallel if loop in right - left]
    batch = [loop for loop in nest.parallel if loop not in (*rows, *columns)]
    return _Product((inputs[0], inputs[1]), (rows, columns), batch)


def _has_a_small_body(nest: LoopNest) -> bool:
    """The body is repeated for each total of a thread."""
    body = body_of(nest.op)
    *work, _ = body.operations
    return (
        cost_of(nest.op) <= _MAX_COST
        and all(op.operation.name.startswith(("arith.", "math.")) for op in work)
        and all(bytes_of(type) <= 8 for type in body.arguments.types)
    )


def _gains_from_tiles(nest: LoopNest, found: _Product) -> bool:
    depth = nest.static_count(nest.reduced)
    if nest.static_count(nest.parallel) <= _FEW_POINTS and depth >= _LONG:
        return False  # One block would do all the work, which `map_reductions` shares out.
    return depth >= _MIN_DEPTH and min(map(nest.static_count, found.sides)) >= _MIN_SIDE


def _tile_sizes(nest: LoopNest, found: _Product) -> tuple[list[int], int]:
    """The rows and the columns of a thread, and the depth of a slab."""
    sides = [nest.static_count(loops) for loops in found.sides]
    large = 2 * _RUN * _SIDE
    tiles = math.prod(side / large for side in sides) * nest.static_count(found.batch)
    is_narrow = all(bytes_of(type) <= 4 for type in body_of(nest.op).arguments.types)
    if is_narrow and min(sides) >= large and _MIN_LARGE_TILES <= tiles < math.inf:
        return [2 * _RUN] * 2, _SIDE // 2
    return [next((n for n in (1, 2) if side <= n * _SIDE), _RUN) for side in sides], _SIDE


class _Side:
    """The rows or the columns of a tile, and the input that has them, as one thread sees them."""

    def __init__(self, nest: LoopNest, position: int, loops: list[int], count: int, slab: int):
        self._nest, self._position, self._count, self._slab = nest, position, count, slab
        self.loops, self.size = FlatLoops(nest, loops), count * _SIDE
        self.tiles = divide_up(self.loops.count, self.size)
        element = nest.op.operands[position].type.element_type
        # The padding spreads the stores along the depth over the banks.
        self.type = ir.MemRefType.get([slab, self.size + _RUN], element)

    def enter(self, tile: ir.Value, thread: ir.Value, lane: ir.Value, buffer: ir.Value) -> None:
        """Builds the indices that stay the same for all slabs."""
        self._buffer, self._start = buffer, multiply(tile, self.size)
        run = min(self._count, _RUN)
        self._own = [
            linearize(lane, run, n // run * run * _SIDE + n % run) for n in range(self._count)
        ]
        self.points = [self._point(place) for place in self._own]

        # Neighbouring threads fetch neighbouring elements.
        is_along_depth = self._nest.innermost(self._position).isdisjoint(self.loops.loops)
        shape = [self.size, self._slab] if is_along_depth else [self._slab, self.size]
        slow, fast = delinearize(thread, shape)
        slows = [value_of(add(slow, n)) for n in range(0, shape[0], BLOCK_SIZE // shape[1])]
        self._slots = [[fast, one] if is_along_depth else [one, fast] for one in slows]
        self._sources = [self._point(place) for _, place in self._slots]

    def _point(self, place: ir.Value) -> Point:
        return _clamped(self.loops, add(self._start, place))

    def targets(self) -> list[tuple[Condition, Point]]:
        """Where `points` exist. Unclamped, their addresses take no registers during the loop."""
        flats = [value_of(add(self._start, place)) for place in self._own]
        return [(is_within(flat, self.loops.count), self.loops.at(flat)) for flat in flats]

    def fetch(self, batch: Point, depth: FlatLoops, start: Index) -> Values:
        return [
            self._nest.read(self._position, batch | source | _clamped(depth, add(start, step)))
            for (step, _), source in zip(self._slots, self._sources, strict=True)
        ]

    def share(self, fetched: Values) -> Values:
        """Stores the first values of `fetched`, and returns the others."""
        for value, slot in zip(fetched, self._slots, strict=False):
            memref.store(value, self._buffer, slot)
        return fetched[len(self._slots) :]

    def elements(self, step: ir.Value) -> Values:
        return [memref.load(self._buffer, [step, place]) for place in self._own]


def _clamped(loops: FlatLoops, flat: Index) -> Point:
    return loops.at(value_of(minimum(flat, subtract(loops.count, 1))))


def _launch(nest: LoopNest, found: _Product) -> None:
    (output,), (counts, slab) = nest.outputs, _tile_sizes(nest, found)
    rows, columns = (
        _Side(nest, *side, slab) for side in zip(found.inputs, found.sides, counts, strict=True)
    )
    batches, depth = FlatLoops(nest, found.batch), FlatLoops(nest, nest.reduced)
    tiles = [batches.count, rows.tiles, columns.tiles]
    blocks = select(at_least(depth.count, 1), product(tiles), 0)
    with launching((blocks, 1), [rows.type, columns.type]) as thread:
        number, row_tile, column_tile = delinearize(thread.block_x, tiles)
        row_lane, column_lane = delinearize(thread.id, [_SIDE, _SIDE])
        rows.enter(row_tile, thread.id, row_lane, thread.workgroup[0])
        columns.enter(column_tile, thread.id, column_lane, thread.workgroup[1])
        batch = batches.at(number)
        points = [batch | row | column for row in rows.points for column in columns.points]
        scalars = {one: nest.read(one, {}) for one in nest.inputs if one not in found.inputs}

        def fetch(start: Index) -> Values:
            return [*rows.fetch(batch, depth, start), *columns.fetch(batch, depth, start)]

        def do_step(step: ir.Value, totals: Values) -> Values:
            pairs, results = itertools.product(rows.elements(step), columns.elements(step)), []
            for pair, total in zip(pairs, totals, strict=True):
                inputs = scalars | dict(zip(found.inputs, pair, strict=True))
                results += nest.compute([*(inputs[one] for one in nest.inputs), total], {})
            return results

        def do_slab(start: ir.Value, carried: Values) -> Values:
            totals = columns.share(rows.share(carried))
            gpu.barrier()
            fetched = fetch(add(start, slab))
            totals = loop(0, minimum(subtract(depth.count, start), slab), 1, totals, do_step)
            gpu.barrier()
            return [*fetched, *totals]

        first = [*fetch(0), *(nest.read(output, point) for point in points)]
        totals = loop(0, depth.count, slab, first, do_slab)[-len(points) :]
        targets = itertools.product(rows.targets(), columns.targets())
        for ((has_row, row), (has_column, column)), total in zip(targets, totals, strict=True):
            with when(all_of([has_row, has_column])):
                nest.write(output, total, batch | row | column)
