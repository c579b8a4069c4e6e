"""Builds the loops of a contraction: blocks for the cache, and tiles for the registers.

The right operand is packed into panels, each as wide as a tile, so that a step loads adjacent
vectors. A block of panels stays in the second-level cache while all rows pass over it. The left
operand is read where it is, through one address for each row of the tile. So a convolution needs
no copy of its windows, which tiling and vectorizing the linalg op could not avoid. A tile at an
edge repeats its last row or column, and there is no other code for it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mlir import ir
from mlir.dialects import arith, memref, scf, vector

from shapetools.runtime.cpu.contractions import Contraction, static_count
from shapetools.runtime.cpu.strides import Strided, flat
from shapetools.runtime.cpu.targets import VectorUnit
from shapetools.runtime.extents import (
    Condition,
    Index,
    add,
    at_least,
    divide,
    divide_up,
    maximum,
    minimum,
    multiply,
    product,
    remainder,
    subtract,
    value_of,
)

_ROWS = 6
"""With 2 of 16 vectors or 4 of 32 in each, the sums leave just enough registers for a step."""
_MAX_STEPS = 768
_BLOCK_BYTES = 2**18
"""Half of a second-level cache. A CPU with vectors of 512 bits has one of twice that size."""
_STREAMS = 8
"""So many distant places are read in turns while packing: the ways of a small cache."""
_UNROLLED = "#llvm.loop_annotation<unroll = <count = 4 : i32>, vectorize = <disable = true>>"
_ROLLED = "#llvm.loop_annotation<unroll = <disable = true>, vectorize = <disable = true>>"
_SHORT = 8
"""LLVM unrolls a loop of fewer steps completely."""

Range = tuple[Index, Index]


class Tile(NamedTuple):
    rows: int
    columns: int
    block: int
    """The elements that a block of panels may have."""


class Operand(NamedTuple):
    memory: ir.Value
    access: Strided


def tile_for(found: Contraction, lengths: list[int], element: ir.Type, unit: VectorUnit) -> Tile:
    lanes, rows = unit.bits // element.width, static_count(lengths, found.rows)
    width, columns = lanes * unit.registers // 8, static_count(lengths, found.columns)
    while 0 <= columns <= width // 2:
        width //= 2
    block = _BLOCK_BYTES * max(unit.bits // 256, 1) * 8 // element.width
    return Tile(rows if 0 <= rows < _ROWS else _ROWS, width, block)


class Product(NamedTuple):
    """What the loops of one contraction are built from."""

    loops: Contraction
    tile: Tile
    left: Operand
    right: Operand | ir.Value
    """Or the panels of a constant, as `packed_weights` lays them out."""
    result: Operand

    def build(self, batches: Range, panels: Range, tiles: Range) -> None:
        width, (outer, *inner) = self.tile.columns, self.loops.steps
        length, inner_steps = self._count([outer]), self._count(inner)
        # Only the outermost of the steps' loops is cut into blocks, all of about one size.
        blocks = divide_up(length, maximum(divide(_MAX_STEPS, maximum(inner_steps, 1)), 1))
        block_length = maximum(divide_up(length, maximum(blocks, 1)), 1)
        panel_size = multiply(block_length, multiply(inner_steps, width))
        block_panels = maximum(divide(self.tile.block, maximum(panel_size, 1)), 1)

        spilled = memref.alloca(ir.MemRefType.get([self.tile.rows, width], self._element), [], [])
        packed = self.right
        if isinstance(packed, Operand):
            size = multiply(minimum(block_panels, subtract(panels[1], panels[0])), panel_size)
            line = ir.MemRefType.get([ir.ShapedType.get_dynamic_size()], self._element)
            packed = memref.alloc(line, [value_of(size)], [], alignment=64)

        with (
            _each(*batches) as batch,
            _blocks(*panels, block_panels) as block,
            _blocks(0, length, block_length) as steps,
        ):
            if isinstance(self.right, Operand):
                start: Index = multiply(block[0], subtract(0, panel_size))
                # Memory is read fastest in a few streams, each along adjacent elements.
                is_along_steps = self.right.access.strides[self.loops.steps[-1]] == 1
                chunk = block_length if is_along_steps else _STREAMS
                with _blocks(*steps, chunk) as some, _each(*block) as panel:
                    done = multiply(subtract(some[0], steps[0]), multiply(inner_steps, width))
                    to = add(add(start, done), multiply(panel, panel_size))
                    self._pack(self.right, batch, panel, some, packed, to)
            else:
                panel_size = multiply(self._count(self.loops.steps), width)
                count = divide_up(self._count(self.loops.columns), width)
                start = multiply(steps[0], multiply(inner_steps, width))
                start = add(start, multiply(multiply(batch, count), panel_size))

            with _each(*tiles) as tile:
                first, last = multiply(tile, self.tile.rows), self._last(self.loops.rows)
                rows = [minimum(add(first, row), last) for row in range(self.tile.rows)]
                reads = [self._row(self.left, batch, row) for row in rows]
                writes = [self._row(self.result, batch, row) for row in rows]
                with _each(*block) as panel:
                    at = add(start, multiply(panel, panel_size))
                    sums = self._multiply(reads, steps, packed, at)
                    self._accumulate(sums, writes, multiply(panel, width), spilled)
        if isinstance(self.right, Operand):
            memref.dealloc(packed)

    def _pack(
        self, right: Operand, batch: Index, panel: Index, steps: Range, packed: ir.Value, to: Index
    ) -> None:
        access, width, columns = right.access, self.tile.columns, self.loops.columns
        start = add(access.start, access.offset(self.loops.batch, batch))
        first = multiply(panel, width)

        def copy_adjacent() -> None:
            source = add(start, access.offset(columns, first))

            def step(moved: Index, number: Index, _: list[ir.Value]) -> list[ir.Value]:
                lanes = self._load(right.memory, add(source, moved))
                vector.store(lanes, packed, [value_of(add(to, multiply(number, width)))])
                return []

            self._each_step(access, steps, [], step)

        def gather() -> None:
            count, last = min(_STREAMS, width), self._last(columns)
            with _each(0, width, count) as lane:
                own = (minimum(add(add(first, lane), at), last) for at in range(count))
                sources = [add(start, access.offset(columns, column)) for column in own]

                def step(moved: Index, number: Index, _: list[ir.Value]) -> list[ir.Value]:
                    items = [memref.load(right.memory, [value_of(add(x, moved))]) for x in sources]
                    lanes = vector.from_elements(ir.VectorType.get([count], self._element), items)
                    place = add(add(to, lane), multiply(number, width))
                    vector.store(lanes, packed, [value_of(place)])
                    return []

                self._each_step(access, steps, [], step)

        _branch(self._are_adjacent(access, first), copy_adjacent, gather)

    def _multiply(
        self, rows: list[Index], steps: Range, packed: ir.Value, panel: Index
    ) -> list[ir.Value]:
        """One vector of sums for each row of the tile."""

        def step(moved: Index, number: Index, sums: list[ir.Value]) -> list[ir.Value]:
            lanes = self._load(packed, add(panel, multiply(number, self.tile.columns)))
            factors = (memref.load(self.left.memory, [value_of(add(x, moved))]) for x in rows)
            pairs = zip(factors, sums, strict=True)
            return [vector.fma(vector.broadcast(self._vector, x), lanes, y) for x, y in pairs]

        neutral = vector.broadcast(self._vector, arith.constant(self._element, -0.0))
        return self._each_step(self.left.access, steps, [neutral] * len(rows), step)

    def _accumulate(
        self, sums: list[ir.Value], rows: list[Index], first: Index, spilled: ir.Value
    ) -> None:
        """All loads come before the stores, so a row that is repeated is added only once."""
        (memory, access), columns = self.result, self.loops.columns

        def in_vectors() -> None:
            moved = access.offset(columns, first)
            places = [value_of(add(row, moved)) for row in rows]
            old = [self._load(memory, place) for place in places]
            for place, before, more in zip(places, old, sums, strict=True):
                vector.store(arith.addf(before, more), memory, [place])

        def one_by_one() -> None:
            for row, lanes in enumerate(sums):
                vector.store(lanes, spilled, [value_of(row), value_of(0)])
            count = minimum(subtract(self._count(columns), first), self.tile.columns)
            with _each(0, count) as lane:
                moved = access.offset(columns, add(first, lane))
                places = [value_of(add(row, moved)) for row in rows]
                old = [memref.load(memory, [place]) for place in places]
                for row, (place, before) in enumerate(zip(places, old, strict=True)):
                    more = memref.load(spilled, [value_of(row), lane])
                    memref.store(arith.addf(before, more), memory, [place])

        _branch(self._are_adjacent(access, first), in_vectors, one_by_one)

    def _each_step(
        self,
        access: Strided,
        steps: Range,
        carried: list[ir.Value],
        body: Callable[[Index, Index, list[ir.Value]], list[ir.Value]],
    ) -> list[ir.Value]:
        """`body` gets the step's offset in the operand, its number in the block, and `carried`."""

        def nest(
            loops: Sequence[int], end: Index, moved: Index, number: Index, carried: list[ir.Value]
        ) -> list[ir.Value]:
            if not loops:
                return body(moved, number, carried)
            (loop, *inner), made = loops, scf.ForOp(*map(value_of, (0, end, 1)), carried)
            is_hot = bool(carried) and not inner
            if not (is_hot and isinstance(end, int) and end < _SHORT):
                made.attributes["loop_annotation"] = ir.Attribute.parse(
                    _UNROLLED if is_hot else _ROLLED
                )
            with ir.InsertionPoint(made.body):
                at = made.induction_variable
                moved = add(moved, multiply(at, access.strides[loop]))
                number = add(multiply(number, end), at)
                carried = list(made.inner_iter_args)
                scf.YieldOp(nest(inner, self._count(inner[:1]), moved, number, carried))
            return list(made.results)

        skipped = multiply(steps[0], access.strides[self.loops.steps[0]])
        return nest(self.loops.steps, subtract(steps[1], steps[0]), skipped, 0, carried)

    def _are_adjacent(self, access: Strided, first: Index) -> Condition:
        """Whether the panel that starts at this column is full, and can be accessed as vectors."""
        run, width = access.adjacent(self.loops.columns), self.tile.columns
        if isinstance(run, int) and (run < width or run % width == 0):
            return run >= width
        place = first if len(self.loops.columns) == 1 else remainder(first, run)
        return at_least(run, add(place, width))

    def _row(self, operand: Operand, batch: Index, row: Index) -> Index:
        access = operand.access
        start = add(access.start, access.offset(self.loops.batch, batch))
        return add(start, access.offset(self.loops.rows, row))

    def _load(self, memory: ir.Value, offset: Index) -> ir.Value:
        return vector.load(self._vector, memory, [value_of(offset)])

    def _count(self, loops: Sequence[int]) -> Index:
        return product(self.result.access.lengths[loop] for loop in loops)

    def _last(self, loops: Sequence[int]) -> Index:
        return subtract(self._count(loops), 1)

    @property
    def _element(self) -> ir.Type:
        return self.result.memory.type.element_type

    @property
    def _vector(self) -> ir.Type:
        return ir.VectorType.get([self.tile.columns], self._element)


def operand_of(buffer: ir.Value, access: Strided) -> Operand:
    return Operand(flat(buffer, access.span()[1]), access)


@contextmanager
def _each(start: Index, end: Index, step: Index = 1) -> Iterator[ir.Value]:
    loop = scf.ForOp(*map(value_of, (start, end, step)))
    loop.attributes["loop_annotation"] = ir.Attribute.parse(_ROLLED)
    with ir.InsertionPoint(loop.body):
        yield loop.induction_variable
        scf.YieldOp([])


@contextmanager
def _blocks(start: Index, end: Index, size: Index) -> Iterator[Range]:
    with _each(start, end, size) as first:
        yield first, minimum(add(first, size), end)


def _branch(condition: Condition, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
    if isinstance(condition, bool):
        return then() if condition else otherwise()
    branch = scf.IfOp(condition, has_else=True)
    for block, build in ((branch.then_block, then), (branch.else_block, otherwise)):
        with ir.InsertionPoint(block):
            build()
            scf.YieldOp([])
