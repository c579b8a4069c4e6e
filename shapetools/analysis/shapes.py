"""`shapes_at`: the questions that a pattern or a pass can ask of the analysis."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from mlir import ir

from shapetools.analysis import conditions
from shapetools.analysis.analysis import Analysis
from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.facts import CHECKS
from shapetools.analysis.info import UNKNOWN, Info
from shapetools.analysis.knowledge import Prover, prover_for
from shapetools.analysis.representatives import Representatives, read
from shapetools.analysis.terms import (
    ONE,
    Condition,
    Extent,
    Source,
    Truth,
    extent_of,
    symbols_in,
    wrapped,
)
from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.source.contexts import Op

Size: TypeAlias = Extent | int | ir.Value
Sizes: TypeAlias = Size | Sequence[Size] | None


def shapes_at(op: Op) -> "Shapes":
    """What is known of extents where `op` is, given the checks that have passed by then.

    In a pattern, it is good for that call, and the work is shared with all other calls. Elsewhere,
    it is good until the IR changes.
    """
    if not isinstance(op, ir.Operation | ir.OpView):
        raise UsageError(f"shapes_at expects an op, but got {type(op).__name__}")
    edits = native.running_edits()
    if edits is None or not native.is_being_rewritten(op):
        return Shapes(_new_analysis(op), op, None)
    if edits.analysis is None:
        tracker = native.Tracker.of_run(edits, CHECKS)
        if tracker is None:
            raise UsageError("the shape analysis cannot follow IR in the middle of a conversion")
        edits.analysis = Analysis(tracker)
    return Shapes(edits.analysis, op, edits)


def _new_analysis(op: Op) -> Analysis:
    top = op.operation
    while top.parent is not None:
        top = top.parent
    return Analysis(native.Tracker(top, CHECKS))


class Shapes:
    """Its tests give True only for what is proved: False means "perhaps not"."""

    __slots__ = ("_analysis", "_edits", "_epoch", "_op", "_relied_on")

    def __init__(self, analysis: Analysis, op: Op, edits: native.Edits | None) -> None:
        self._analysis, self._op, self._edits = analysis, op, edits
        self._epoch = native.rewrite_epoch()
        self._relied_on: dict[Assumption, None] = {}

    def at(self, op: Op) -> "Shapes":
        """The same at another op, without doing the work again."""
        self._catch_up()
        if not isinstance(op, ir.Operation | ir.OpView):
            raise UsageError(f"expected an op, but got {type(op).__name__}")
        other = Shapes(self._analysis, op, self._edits)
        other._relied_on = self._relied_on
        return other

    # What values are

    def shape_of(self, value: ir.Value) -> list[Extent] | None:
        """The extents of a tensor, memref or vector. None if its rank is not known."""
        return self._simplified(self._read(value).shape)

    def elements_of(self, value: ir.Value) -> list[Extent] | None:
        """What a shape or a small tensor of integers holds. None if it may be an error."""
        info = self._read(value)
        is_valid = info.valid is True or (info.valid is not None and self._proves(info.valid))
        return self._simplified(info.elements) if is_valid else None

    def extent_of(self, value: ir.Value) -> Extent | None:
        """What an index, an integer or a size is. None for anything else, or a possible error."""
        elements = self.elements_of(value)
        kind = self._analysis.frame.kind(value)
        return elements[0] if elements and kind.count == 1 and not kind.is_shaped else None

    def decide(self, value: ir.Value) -> bool | None:
        """Whether an `i1` or a witness is always true or always false, and else None."""
        truth = self._remaining(value)
        return truth if isinstance(truth, bool) else None

    # Tests, on two extents or two shapes

    def equal(self, lhs: Sizes, rhs: Sizes) -> bool:
        shapes = self._as_shapes(lhs, rhs)
        return shapes is not None and self._proves(conditions.shapes_equal(shapes))

    def broadcastable(self, lhs: Sizes, rhs: Sizes) -> bool:
        shapes = self._as_shapes(lhs, rhs)
        return shapes is not None and self._proves(conditions.shapes_broadcast(shapes))

    def is_not_one(self, size: Size | None) -> bool:
        """So that a broadcast does not expand it."""
        shapes = self._as_shapes(size)
        if shapes is not None and len(shapes[0]) != 1:
            raise UsageError("is_not_one takes one extent, not a shape")
        return shapes is not None and self._proves(
            conditions.negation(conditions.equal(shapes[0][0], ONE))
        )

    def implies_equal(self, test: ir.Value, lhs: Sizes, rhs: Sizes) -> bool:
        """Whether they are equal whenever the `i1` is true."""
        shapes, truth = self._as_shapes(lhs, rhs), self._truth(test)
        if shapes is None or truth is None:
            return False
        same = conditions.shapes_equal(shapes)
        return self._proves(conditions.any_of([conditions.negation(truth), same]))

    # Building

    def representative(self, value: ir.Value) -> ir.Value:
        """The one value that stands for all that are equal to this integer. It may be built."""
        written = self._read(value).elements
        if not isinstance(value.type, ir.IndexType | ir.IntegerType):
            raise UsageError(f"only an integer has a representative, not a {value.type}")
        simplest = self._simplified(written)
        if not written or not simplest:
            return value
        with self._op.context, self._op.location:
            return self._builder().of(value, written[0], simplest[0])  # type: ignore[arg-type]

    def build(self, size: Extent | int) -> ir.Value | None:
        """The `index` that stands for it, which may be built. None if there is no way."""
        self._catch_up()
        extent, builder = wrapped(extent_of(size), 64), self._builder()
        with self._op.context, self._op.location:
            return builder.build(extent) if builder.can_build(extent) else None

    def earliest_place(self, needed: Iterable[ir.Value]) -> ir.OpView | None:
        """The op before which a check here could be made from these values, if it is earlier."""
        self._catch_up()
        return native.hoisting_point(self._op, needed)

    # Assumptions

    @property
    def assumptions(self) -> list[str]:
        """What the answers so far rest on, as text."""
        return [assumption.spell() for assumption in self._relied_on]

    def check_assumptions(self) -> None:
        """Asserts them on entry. A pass that acts on an answer must call it; a pattern need not."""
        self._catch_up()
        for assumption in self._relied_on:
            if assumption not in self._analysis.entry_checks:
                self._check_on_entry(assumption)

    def _rely_on(self, assumptions: Iterable[Assumption]) -> bool:
        """A check that a pattern builds goes again, with its other new ops, if it declines."""
        for assumption in sorted(assumptions, key=Assumption.spell):
            if self._edits is not None and not self._is_checked(assumption):
                can_assert = self._op.context.is_registered_operation("cf.assert")
                if not (can_assert and self._edits.may_build()):
                    return False
                self._check_on_entry(assumption)
            self._relied_on[assumption] = None
        return True

    def _is_checked(self, assumption: Assumption) -> bool:
        analysis = self._analysis
        check = analysis.entry_checks.get(assumption)
        if check is None or not analysis.tracker.has_run_before(check, self._op):
            self._read_facts()
            check = analysis.facts.check_of(assumption.condition(), self._op)
        if check is not None:
            analysis.entry_checks[assumption] = check
        return check is not None

    def _check_on_entry(self, assumption: Assumption) -> None:
        tracker = self._analysis.tracker
        sources: Any = [factor.source for factor in assumption.factors]
        arguments: Any = [tracker.value(source.number) for source in sources]
        entry = arguments[0].owner
        self._watch(point := ir.InsertionPoint.at_block_begin(entry))
        with self._op.context, point, entry.owner.location:
            check = assumption.build_check(list(map(read, arguments, sources)))
        self._analysis.entry_checks[assumption] = tracker.op_number(check)

    # The rest is private

    def _catch_up(self) -> None:
        if self._epoch != native.rewrite_epoch():
            raise UsageError("the IR may have changed since `shapes_at` was called; call it again")
        self._analysis.catch_up()

    def _read(self, value: ir.Value) -> Info:
        self._catch_up()
        info = self._analysis.frame.read(value)
        return info if not info.assumes or self._rely_on(info.assumes) else UNKNOWN

    def _truth(self, value: ir.Value) -> Truth | None:
        elements, kind = self._read(value).elements, self._analysis.frame.kind(value)
        if kind.element != "truth" or kind.is_shaped:
            raise UsageError(f"expected an i1 or a witness, but got a value of type {value.type}")
        return elements[0] if elements else None  # type: ignore[return-value]

    def _remaining(self, value: ir.Value) -> Truth | None:
        truth = self._truth(value)
        if not isinstance(truth, Condition):
            return truth
        return self._prover(symbols_in(truth)).simplify(truth)

    def _as_shapes(self, *sides: Sizes) -> list[list[Extent]] | None:
        self._catch_up()
        shapes = []
        for side in sides:
            sizes = side if isinstance(side, list | tuple) else [side]
            extents = [self._as_extent(size) for size in sizes]
            if any(extent is None for extent in extents):
                return None
            shapes.append(extents)
        return shapes  # type: ignore[return-value]

    def _as_extent(self, size: object) -> Extent | None:
        if isinstance(size, ir.Value):
            kind = self._analysis.frame.kind(size)
            if kind.is_shaped or kind.count != 1:
                raise UsageError(
                    f"expected an extent, but got a value of type {size.type}; ask shape_of or"
                    " elements_of first"
                )
            return self.extent_of(size)
        if size is not None and not isinstance(size, Extent | int):
            raise UsageError(f"expected an extent or a list of them, but got {type(size).__name__}")
        return None if size is None else extent_of(size)

    def _simplified(self, items: Sequence[Any] | None) -> list[Extent] | None:
        if items is None or not all(isinstance(item, Extent) for item in items):
            return None
        symbols = frozenset().union(*map(symbols_in, items))
        return list(map(self._prover(symbols).simplify, items) if symbols else items)

    def _proves(self, truth: Truth) -> bool:
        if isinstance(truth, bool):
            return truth
        return self._prover(symbols_in(truth)).simplify(truth) is True

    def _read_facts(self) -> None:
        if function := native.isolated_parent(self._op):
            self._analysis.facts.read_up_to(self._op, function)

    def _prover(self, symbols: frozenset[Source]) -> Prover:
        self._read_facts()
        facts = self._analysis.facts.at(self._op, symbols)
        usable = (fact for fact, needs in facts.items() if not needs or self._rely_on(needs))
        return prover_for(frozenset(usable))

    def _watch(self, point: ir.InsertionPoint) -> None:
        if self._edits is not None:
            self._edits.watch(point)

    def _builder(self) -> Representatives:
        return Representatives(self._analysis, self._op, self._watch)
