"""`shapes_at`: the queries that a pattern or a pass can make of the analysis."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from mlir import ir

from shapetools.analysis import conditions
from shapetools.analysis.analysis import Analysis
from shapetools.analysis.conditions import Truth
from shapetools.analysis.facts import check_names
from shapetools.analysis.program_point import ProgramPoint
from shapetools.analysis.representatives import Representatives
from shapetools.analysis.terms import ONE, Extent, extent_of, wrapped
from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op

Size: TypeAlias = Extent | int | ir.Value
Sizes: TypeAlias = Size | Sequence[Size] | None


def shapes_at(op: Op) -> "Shapes":
    """What is known of extents at `op`, given the checks that have passed before it.

    In a pattern, the result is valid for that call of the pattern, and all calls share one
    analysis. Elsewhere, the result is valid until the IR changes.
    """
    return Shapes(program_point_at(_checked(op)))


def program_point_at(op: Op) -> ProgramPoint:
    edits = native.running_edits()
    if edits is None or not native.is_being_rewritten(op):
        return fresh_program_point(op)
    analysis = edits.analysis
    if analysis is None:
        tracker = native.Tracker.of_run(edits, check_names())
        if tracker is None:
            raise UsageError("the shape analysis cannot follow IR in the middle of a conversion")
        analysis = edits.analysis = Analysis(tracker)
    return ProgramPoint(analysis, op, edits, {})


def fresh_program_point(op: Op) -> ProgramPoint:
    """A program point with a new analysis, which inserts no checks by itself."""
    top = op.operation
    while top.parent is not None:
        top = top.parent
    return ProgramPoint(Analysis(native.Tracker(top, check_names())), op, None, {})


def _checked(op: Op) -> Op:
    if not isinstance(op, (ir.OpView, ir.Operation)):
        raise UsageError(f"shapes are known at an op, not at a {type(op).__name__}")
    return op


class Shapes:
    """The result of `shapes_at`. A test returns True if it is proved; False means not proved."""

    __slots__ = ("_here",)

    def __init__(self, here: ProgramPoint) -> None:
        self._here = here

    def at(self, op: Op) -> "Shapes":
        """The same analysis, queried at another op."""
        return Shapes(self._here.at(_checked(op)))

    # The extents and elements of a value

    def shape_of(self, value: ir.Value) -> list[Extent] | None:
        """The extents of a tensor, memref or vector. None if its rank is not known."""
        return self._here.simplified(self._here.read(value).shape)

    def elements_of(self, value: ir.Value) -> list[Extent] | None:
        """The elements of a shape or a small integer tensor. None if unknown or maybe an error."""
        state = self._here.read(value)
        return self._here.simplified(state.elements) if self._proves(state.valid) else None

    def extent_of(self, value: ir.Value) -> Extent | None:
        """The value of an index, an integer or a size. None for other types or a possible error."""
        elements = self.elements_of(value)
        return elements[0] if elements and self._is_scalar(value) else None

    def decide(self, value: ir.Value) -> bool | None:
        """True or False if the `i1` or witness always has that value here. Otherwise None."""
        return self._here.decide(self._here.truth(value))

    # Tests, on two extents or two lists of them

    def equal(self, lhs: Sizes, rhs: Sizes) -> bool:
        shapes = self._as_shapes(lhs, rhs)
        return shapes is not None and self._proves(conditions.shapes_equal(shapes))

    def broadcastable(self, lhs: Sizes, rhs: Sizes) -> bool:
        shapes = self._as_shapes(lhs, rhs)
        return shapes is not None and self._proves(conditions.shapes_broadcast(shapes))

    def is_not_one(self, size: Size | None) -> bool:
        """Whether the extent is never 1, so that no broadcast expands it."""
        self._here.catch_up()
        extent = self._as_extent(size)
        return extent is not None and self._proves(
            conditions.negation(conditions.equal(extent, ONE))
        )

    def implies_equal(self, test: ir.Value, lhs: Sizes, rhs: Sizes) -> bool:
        """Whether `lhs` and `rhs` are equal whenever the `i1` value `test` is true."""
        shapes, truth = self._as_shapes(lhs, rhs), self._here.truth(test)
        if shapes is None or truth is None:
            return False
        same = conditions.shapes_equal(shapes)
        return same is truth or self._proves(conditions.any_of([conditions.negation(truth), same]))

    # Building

    def representative(self, value: ir.Value) -> ir.Value:
        """The one SSA value chosen for all integers that equal `value`. This may build ops."""
        if self._here.is_representative(value):
            return value
        written: Any = self._here.read(value).elements
        if not isinstance(value.type, (ir.IndexType, ir.IntegerType)):
            raise UsageError(f"only an integer has a representative, not a {value.type}")
        simplest = self._here.simplified(written)
        return self._builder().of(value, written[0], simplest[0]) if simplest else value

    def build(self, size: Extent | int) -> ir.Value | None:
        """The `index` value for this extent. This may build ops. None if it cannot be built."""
        self._here.catch_up()
        extent, builder = self._as_extent(size), self._builder()
        if extent is None or not builder.can_build(extent := wrapped(extent, 64)):
            return None
        return builder.build(extent)

    def earliest_place(self, needed: Iterable[ir.Value]) -> ir.OpView | None:
        """The earliest op before which a check here, using `needed`, could move. Or None."""
        self._here.catch_up()
        return native.hoisting_point(self._here.op, needed)

    def next_check(self) -> ir.OpView | None:
        """The check that follows in this block, if no op with effects comes first."""
        self._here.catch_up()
        op = native.next_with_effects(self._here.op)
        return op if op is not None and op.operation.name in check_names() else None

    # Assumptions

    @property
    def assumptions(self) -> list[str]:
        """The assumptions that the answers so far depend on, as text."""
        return [assumption.text() for assumption in self._here.relied_on]

    def check_assumptions(self) -> None:
        """Asserts the assumptions at the function's entry.

        A pass that acts on an answer must call this. For a pattern, it happens automatically.
        """
        self._here.catch_up()
        for assumption in self._here.relied_on:
            if assumption in self._here.analysis.entry_checks:
                continue
            if not self._here.is_checked(assumption):
                self._here.check_on_entry(assumption)

    def _proves(self, truth: Truth | None) -> bool:
        return truth is True or self._here.decide(truth) is True

    def _is_scalar(self, value: ir.Value) -> bool:
        kind = self._here.analysis.evaluator.kind(value)
        return kind.length == 1 and not kind.is_shaped

    def _as_shapes(self, *sides: Sizes) -> list[list[Extent]] | None:
        self._here.catch_up()
        shapes: Any = []
        is_known = True
        for side in sides:
            shapes.append([])
            for size in side if isinstance(side, (list, tuple)) else [side]:
                shapes[-1].append(extent := self._as_extent(size))
                is_known &= extent is not None
        return shapes if is_known else None

    def _as_extent(self, size: object) -> Extent | None:
        if size is None or isinstance(size, Extent):
            return size
        if hasattr(size, "__index__"):
            return extent_of(operator.index(size))
        if not isinstance(size, ir.Value):
            raise UsageError(f"expected an extent, but got {type(size).__name__}")
        if not self._is_scalar(size):
            raise UsageError(
                f"expected an extent, but got a value of type {size.type}; ask shape_of or"
                " elements_of first"
            )
        return self.extent_of(size)

    def _builder(self) -> Representatives:
        return Representatives(self._here.analysis, self._here.op, self._here.watch)
