"""A `linalg.generic` on buffers that reduces, as parts from which other loops can be built."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from mlir import ir
from mlir.dialects import affine, arith, memref
from mlir.dialects.math import fma

from shapetools.ir.edits import before, body_of, is_inside, ops_in, replace
from shapetools.rewrite.queries import producer
from shapetools.runtime.extents import Index, extent, is_memref, product, value_of
from shapetools.runtime.generics import (
    loop_sources,
    loops_in,
    maps_of,
    plain_loops,
    reductions_of,
    static_lengths,
    yield_of,
)
from shapetools.runtime.gpu.building import Values, clone_with, delinearize
from shapetools.runtime.gpu.device_code import is_on_device, is_within, root_of
from shapetools.runtime.gpu.mapping import can_be_a_kernel, holds_a_shape

Point: TypeAlias = dict[int, ir.Value]
"""The counters of some loops."""


class LoopNest:
    def __init__(self, op: Any) -> None:
        self.op, self.maps, self.lengths = op, maps_of(op), static_lengths(op)
        self.reduced = sorted(reductions_of(op))
        self.parallel = [loop for loop in range(len(self.lengths)) if loop not in self.reduced]
        self.inputs = range(len(op.inputs))
        self.outputs = range(len(op.inputs), len(op.operands))

    def static_count(self, loops: Iterable[int]) -> float:
        """The number of points of `loops`, or infinity if it is dynamic."""
        return math.prod(self.lengths[one] if self.lengths[one] > 0 else math.inf for one in loops)

    def innermost(self, position: int) -> set[int]:
        """The loops that move along the last axis of an operand, of those that move at all."""
        axes = [loops_in(one) for one in self.maps[position].results]
        moving = [{loop for loop in axis if self.lengths[loop] != 1} for axis in axes]
        return next(filter(None, reversed(moving)), set())

    def suits_blocks(self) -> bool:
        """Whether the op can have a launch of its own, and works on more than shapes."""
        read = [*self.op.inputs, *(load.memref for load in ops_in(self.op, {"memref.load"}))]
        types = [value.type for value in read if is_memref(value)]
        return (
            not is_within(self.op, {"scf.parallel", "scf.forall", "linalg.generic"})
            and not (types and all(map(holds_a_shape, types)))
            # The launch adds the lengths, its own layout and the buffers of partial results.
            and can_be_a_kernel(self.op, len(self.lengths) + 8 + 5 * len(self.outputs))
        )

    def extents(self, loops: Iterable[int]) -> list[Index]:
        sources = loop_sources(self.op)
        return [extent(*sources[loop]) for loop in loops]

    def read(self, position: int, at: Point) -> ir.Value:
        operand = self.op.operands[position]
        return memref.load(operand, self._indices(position, at)) if is_memref(operand) else operand

    def write(self, position: int, value: ir.Value, at: Point) -> None:
        memref.store(value, self.op.operands[position], self._indices(position, at))

    def step(self, at: Point, totals: Values) -> Values:
        return self.compute([*(self.read(one, at) for one in self.inputs), *totals], at)

    def compute(self, arguments: Values, at: Point) -> Values:
        """Builds a copy of the body."""
        values = dict(zip(body_of(self.op).arguments, arguments, strict=True))
        *work, last = body_of(self.op).operations
        for op in work:
            if op.operation.name == "linalg.index":
                values[op.result] = at[op.dim.value]
            else:
                values.update(zip(op.results, clone_with(op, values).results, strict=True))
        return [values.get(value, value) for value in last.operands]

    def contract(self) -> None:
        """total + a * b  ->  fma(a, b, total), where a and b are the elements of two inputs"""
        totals = list(body_of(self.op).arguments)[len(self.inputs) :]
        for total, result in zip(totals, yield_of(self.op).operands, strict=True):
            step = producer(result, arith.AddFOp)
            if step is None or not isinstance(result.type, ir.F32Type | ir.F64Type):
                continue
            terms = [producer(one, arith.MulFOp) for one in step.operands if one != total]
            if len(terms) == 1 and (term := terms[0]) and all(map(self._is_input, term.operands)):
                with before(step):
                    replace(step, [fma(term.lhs, term.rhs, total)])

    def _is_input(self, value: ir.Value) -> bool:
        if widening := producer(value, arith.ExtFOp):
            value = widening.operands[0]
        return value in list(body_of(self.op).arguments)[: len(self.inputs)]

    def _indices(self, position: int, at: Point) -> Values:
        indexing, indices = self.maps[position], []
        for expression, loop in zip(indexing.results, plain_loops(indexing), strict=True):
            if loop in at:
                indices.append(at[loop])
            else:
                counters = [value_of(at.get(one, 0)) for one in range(indexing.n_dims)]
                one_axis = ir.AffineMap.get(indexing.n_dims, 0, [expression])
                indices.append(affine.apply(one_axis, counters))
        return indices


class FlatLoops:
    """Several loops that are counted as one. Their extents are built where this is made."""

    def __init__(self, nest: LoopNest, loops: Sequence[int]) -> None:
        self.loops, self.extents = loops, nest.extents(loops)
        self.count = product(self.extents)

    def at(self, flat: ir.Value) -> Point:
        return dict(zip(self.loops, delinearize(flat, self.extents), strict=True))


def reductions_in(module: ir.Operation) -> list[LoopNest]:
    """The ops of the host whose totals may stay in registers until their reduction loops end."""
    return [
        nest
        for op in ops_in(module, {"linalg.generic"})
        if reductions_of(op) and not len(op.results) and not is_on_device(op)
        if len(loop_sources(op)) == len(op.iterator_types)
        if 0 not in (nest := LoopNest(op)).lengths and _owns_its_totals(nest)
    ]


def _owns_its_totals(nest: LoopNest) -> bool:
    """Whether each point of the parallel loops has its own elements, which nothing else uses."""
    op, needed = nest.op, {loop for loop in nest.parallel if nest.lengths[loop] != 1}
    for position in nest.outputs:
        indexing = nest.maps[position]
        if loops_in(indexing) & set(nest.reduced) or not needed <= set(plain_loops(indexing)):
            return False
    inner = ops_in(op)[1:]
    if any(one.operation.name in ("linalg.generic", "func.call") for one in inner):
        return False
    captured = [value for one in inner for value in one.operands if not is_inside(value, op)]
    roots = [root_of(value) for value in (*op.operands, *captured) if is_memref(value)]
    return bool(nest.outputs) and all(
        is_memref(output) and roots.count(root_of(output)) == 1 for output in op.outputs
    )
