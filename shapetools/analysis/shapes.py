"""`shapes_at`: the questions that a pattern or a pass can ask of the analysis."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

from mlir import ir

from shapetools.analysis import conditions
from shapetools.analysis.analysis import Analysis
from shapetools.analysis.conditions import Truth
from shapetools.analysis.facts import check_names
from shapetools.analysis.program_point import Standpoint
from shapetools.analysis.representatives import Representatives
from shapetools.analysis.terms import ONE, Extent, extent_of, wrapped
from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op

Size: TypeAlias = Extent | int | ir.Value
Sizes: TypeAlias = Size | Sequence[Size] | None


def shapes_at(op: Op) -> "Shapes":
    """What is known of extents where `op` is, given the checks that have passed by then.

    In a pattern, it is good for that call, and the work is shared with all other calls. Elsewhere,
    it is good until the IR changes.
    """
    return Shapes(standpoint_at(_checked(op)))


def standpoint_at(op: Op) -> Standpoint:
    edits = native.running_edits()
    if edits is None or not native.is_being_rewritten(op):
        return fresh_standpoint(op)
    if edits.analysis is None:
        tracker = native.Tracker.of_run(edits, check_names())
        if tracker is None:
            raise UsageError("the shape analysis cannot follow IR in the middle of a conversion")
        edits.analysis = Analysis(tracker)
    return Standpoint(edits.analysis, op, edits, {})


def fresh_standpoint(op: Op) -> Standpoint:
    """With an analysis of its own, which builds nothing."""
    top = op.operation
    while top.parent is not None:
        top = top.parent
    return Standpoint(Analysis(native.Tracker(top, check_names())), op, None, {})


def _checked(op: Op) -> Op:
    if not isinstance(op, (ir.OpView, ir.Operation)):
        raise UsageError(f"shapes are known at an op, not at a {type(op).__name__}")
    return op


class Shapes:
    """`shapes_at` makes one. Its tests give True for what is proved, so False is "perhaps not"."""

    __slots__ = ("_here",)

    def __init__(self, here: Standpoint) -> None:
        self._here = here

    def at(self, op: Op) -> "Shapes":
        """The same at another op, without doing the work again."""
        return Shapes(self._here.at(_checked(op)))

    # What values are

    def shape_of(self, value: ir.Value) -> list[Extent] | None:
        """The extents of a tensor, memref or vector. None if its rank is not known."""
        return self._here.simplified(self._here.read(value).shape)

    def elements_of(self, value: ir.Value) -> list[Extent] | None:
        """What a shape or a small tensor of integers holds. None if it may be an error."""
        info = self._here.read(value)
        return self._here.simplified(info.elements) if self._proves(info.valid) else None

    def extent_of(self, value: ir.Value) -> Extent | None:
        """What an index, an integer or a size is. None for anything else, or a possible error."""
        elements = self.elements_of(value)
        return elements[0] if elements and self._is_scalar(value) else None

    def decide(self, value: ir.Value) -> bool | None:
        """Whether an `i1` or a witness is always true or always false, and else None."""
        return self._here.decide(self._here.truth(value))

    # Tests, on two extents or two lists of them

    def equal(self, lhs: Sizes, rhs: Sizes) -> bool:
        shapes = self._as_shapes(lhs, rhs)
        return shapes is not None and self._proves(conditions.shapes_equal(shapes))

    def broadcastable(self, lhs: Sizes, rhs: Sizes) -> bool:
        shapes = self._as_shapes(lhs, rhs)
        return shapes is not None and self._proves(conditions.shapes_broadcast(shapes))

    def is_not_one(self, size: Size | None) -> bool:
        """So that no broadcast expands it."""
        self._here.catch_up()
        extent = self._as_extent(size)
        return extent is not None and self._proves(
            conditions.negation(conditions.equal(extent, ONE))
        )

    def implies_equal(self, test: ir.Value, lhs: Sizes, rhs: Sizes) -> bool:
        """Whether they are equal whenever the `i1` is true."""
        shapes, truth = self._as_shapes(lhs, rhs), self._here.truth(test)
        if shapes is None or truth is None:
            return False
        same = conditions.shapes_equal(shapes)
        return same is truth or self._proves(conditions.any_of([conditions.negation(truth), same]))

    # Building

    def representative(self, value: ir.Value) -> ir.Value:
        """The one value that stands for all that are equal to this integer. It may be built."""
        if self._here.stands_for_itself(value):
            return value
        written: Any = self._here.read(value).elements
        if not isinstance(value.type, (ir.IndexType, ir.IntegerType)):
            raise UsageError(f"only an integer has a representative, not a {value.type}")
        simplest = self._here.simplified(written)
        return self._builder().of(value, written[0], simplest[0]) if simplest else value

    def build(self, size: Extent | int) -> ir.Value | None:
        """The `index` that stands for it, which may be built. None if there is no way."""
        self._here.catch_up()
        extent, builder = self._as_extent(size), self._builder()
        if extent is None or not builder.can_build(extent := wrapped(extent, 64)):
            return None
        return builder.build(extent)

    def earliest_place(self, needed: Iterable[ir.Value]) -> ir.OpView | None:
        """The op before which a check here could be made from these values, if it is earlier."""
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
        """What the answers so far rest on, as text."""
        return [assumption.text() for assumption in self._here.relied_on]

    def check_assumptions(self) -> None:
        """Asserts them on entry. A pass that acts on an answer must call it; a pattern need not."""
        self._here.catch_up()
        for assumption in self._here.relied_on:
            if assumption not in self._here.analysis.entry_checks and not self._here.is_checked(
                assumption
            ):
                self._here.check_on_entry(assumption)

    def _proves(self, truth: Truth | None) -> bool:
        return self._here.decide(truth) is True

    def _is_scalar(self, value: ir.Value) -> bool:
        kind = self._here.analysis.frame.kind(value)
        return kind.length == 1 and not kind.is_shaped

    def _as_shapes(self, *sides: Sizes) -> list[list[Extent]] | None:
        self._here.catch_up()
        shapes: Any = [
            [self._as_extent(size) for size in (side if isinstance(side, list | tuple) else [side])]
            for side in sides
        ]
        return None if any(one is None for shape in shapes for one in shape) else shapes

    def _as_extent(self, size: object) -> Extent | None:
        if size is None or isinstance(size, Extent):
            return size
        if isinstance(size, SupportsIndex):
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
