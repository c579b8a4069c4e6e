"""Queries at one op, under the facts that hold there. It inserts the checks of assumptions."""

import itertools
from collections.abc import Iterable
from typing import Any

from mlir import ir

from shapetools.analysis.analysis import Analysis
from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.conditions import Condition, Truth
from shapetools.analysis.evaluator import is_parameter
from shapetools.analysis.facts import branches_around
from shapetools.analysis.lattice import UNKNOWN, LatticeValue
from shapetools.analysis.prover import Prover, prover_for
from shapetools.analysis.representatives import read
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import (
    Atom,
    Extent,
    atoms_in,
    memoized,
    only_atom,
    symbol_in,
    symbols_in,
    terms_of,
)
from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op

_MAX_LEADING_OPS = 256
"""How far into a function to look for `tensor.dim` ops that an assumption's check can reuse."""


def _require_value(value: object) -> None:
    if not isinstance(value, ir.Value):
        hint = "; pass its result" if isinstance(value, ir.OpView | ir.Operation) else ""
        raise UsageError(f"expected a value, but got {type(value).__name__}{hint}")


def _is_plain(part: Atom) -> bool:
    """Whether only a fact that narrows one of its own symbols could simplify this atom."""
    return bool(part.source) or (part.kind == "broadcast" and all(map(symbol_in, part.operands)))


@memoized
def _survey(items: tuple[Any, ...]) -> tuple[frozenset[Source], bool] | None:
    """The symbols in these extents, and whether all their atoms are plain. None for other items."""
    if not all(isinstance(item, Extent) for item in items):
        return None
    is_plain = all(_is_plain(part) for item in items for part in atoms_in(item))
    return frozenset().union(*map(symbols_in, items)), is_plain


@memoized
def _equates_plain(truth: Truth) -> bool:
    if isinstance(truth, Condition) and truth.kind == "all":
        return all(map(_equates_plain, truth.operands))
    if not isinstance(truth, Condition) or truth.kind != "zero":
        return False
    match terms_of(truth.operands[0]):
        case [([lhs], 1), ([rhs], -1)]:
            return _is_plain(lhs) and _is_plain(rhs)
    return False


class ProgramPoint:
    __slots__ = ("_branches", "_edits", "_epoch", "_has_read", "analysis", "op", "relied_on")

    def __init__(
        self,
        analysis: Analysis,
        op: Op,
        edits: native.Edits | None,
        relied_on: dict[Assumption, None],
    ) -> None:
        self.analysis, self.op, self._edits, self.relied_on = analysis, op, edits, relied_on
        self._epoch = native.rewrite_epoch()
        self._has_read = False
        self._branches: list[tuple[ir.OpView, int]] | None = None

    def at(self, op: Op) -> "ProgramPoint":
        self.catch_up()
        return ProgramPoint(self.analysis, op, self._edits, self.relied_on)

    def catch_up(self) -> None:
        if self.analysis.tracker.is_current(self._epoch):
            return
        if self._epoch != native.rewrite_epoch():
            raise UsageError("the IR may have changed since `shapes_at` was called; call it again")
        self.analysis.catch_up()
        self._has_read, self._branches = False, None

    def read(self, value: ir.Value) -> LatticeValue:
        self.catch_up()
        _require_value(value)
        state = self.analysis.evaluator.read(value)
        return state if not state.assumes or self._rely_on(state.assumes) else UNKNOWN

    def truth(self, value: ir.Value) -> Truth | None:
        state, kind = self.read(value), self.analysis.evaluator.kind(value)
        if kind.element != "truth" or kind.length != 1:
            raise UsageError(f"expected an i1 or a witness, but got a value of type {value.type}")
        truth: Truth | None = state.only
        return truth

    def remaining(self, truth: Truth | None) -> Truth | None:
        """True, False, or the part of `truth` that the facts here leave undecided."""
        if not isinstance(truth, Condition):
            return truth
        return self._prover(self._facts(symbols_in(truth))).simplify(truth)

    def decide(self, truth: Truth | None) -> bool | None:
        """Faster than `remaining`, since it need not compute the undecided part."""
        if isinstance(truth, Condition):
            facts = self._facts(symbols_in(truth), _equates_plain(truth))
            if prover_for(frozenset(facts)).is_open(truth):
                return None
            truth = self._prover(facts).simplify(truth)
        return truth if isinstance(truth, bool) else None

    def simplified(self, items: tuple[Any, ...] | None) -> list[Extent] | None:
        if items is None or (survey := _survey(items)) is None:
            return None
        symbols, is_plain = survey
        facts = self._facts(symbols, is_plain) if symbols else None
        return list(map(self._prover(facts).simplify, items) if facts else items)

    def is_representative(self, value: ir.Value) -> bool:
        """A fast path for `Shapes.representative`, which patterns call often on the same values."""
        self.catch_up()
        _require_value(value)
        analysis = self.analysis
        number = analysis.tracker.number(value)
        state = analysis.evaluator.states.get(number)
        if state is None or state.assumes or not state.elements:
            return False
        extent = state.elements[0]
        if analysis.representatives.get(extent) != (number, extent):
            return False
        return not self._facts(symbols_in(extent), symbol_in(extent) is not None)

    def watch(self, point: ir.InsertionPoint) -> None:
        if self._edits is not None:
            self._edits.watch(point)

    def _facts(
        self, symbols: frozenset[Source], is_plain: bool = False
    ) -> dict[Condition, frozenset[Assumption]]:
        if self._branches is None:
            self._branches = branches_around(self.op)
        if not self._has_read:
            self.analysis.facts.read_up_to(self.op)
            self._has_read = True
        if is_plain and not self._branches and not self.analysis.facts.may_narrow(symbols):
            return {}
        return self.analysis.facts.at(self.op, symbols, self._branches)

    def _prover(self, facts: dict[Condition, frozenset[Assumption]]) -> Prover:
        usable = (fact for fact, needs in facts.items() if not needs or self._rely_on(needs))
        return prover_for(frozenset(usable))

    def _rely_on(self, assumptions: Iterable[Assumption]) -> bool:
        """Whether the assumptions may be used. In a pattern, this inserts their checks.

        If the pattern declines, the checks are erased with its other new ops.
        """
        for assumption in sorted(set(map(self._widened, assumptions)), key=Assumption.order):
            if self._edits is not None and not self.is_checked(assumption):
                can_assert = self.op.context.is_registered_operation("cf.assert")
                if not (can_assert and self._edits.may_assert_assumptions()):
                    return False
                self.check_on_entry(assumption)
            self.relied_on[assumption] = None
        return True

    def _widened(self, assumption: Assumption) -> Assumption:
        """Bounds all dynamic extents of the argument, so that one check serves for any subset."""
        if not assumption.holds_in_memory():
            return assumption
        evaluator = self.analysis.evaluator
        argument: Any = evaluator.tracker.value(assumption.sources()[0].number)
        sizes = enumerate(evaluator.kind(argument).sizes or ())
        factors: Any = (
            only_atom(evaluator.extent(argument, axis)) for axis, size in sizes if size < 0
        )
        return assumption._replace(factors=tuple(factors))

    def is_checked(self, assumption: Assumption) -> bool:
        analysis = self.analysis
        check = analysis.entry_checks.get(assumption)
        if check is None or not analysis.tracker.has_run_before(check, self.op):
            analysis.facts.read_up_to(self.op)
            check = analysis.facts.check_of(assumption.condition(), self.op)
        if check is not None:
            analysis.entry_checks[assumption] = check
        return check is not None

    def check_on_entry(self, assumption: Assumption) -> None:
        tracker, sources = self.analysis.tracker, assumption.sources()
        arguments: Any = [tracker.value(source.number) for source in sources]
        entry = arguments[0].owner
        point, extents = self._after_leading_reads(entry, assumption)
        self.watch(point)
        with self.op.context, point, entry.owner.location:
            for factor, argument, source in zip(
                assumption.factors, arguments, sources, strict=True
            ):
                if factor not in extents:
                    extents[factor] = read(argument, source)
            check = assumption.build_check([extents[factor] for factor in assumption.factors])
        self.analysis.entry_checks[assumption] = tracker.op_number(check)

    def _after_leading_reads(
        self, entry: ir.Block, assumption: Assumption
    ) -> tuple[ir.InsertionPoint, dict[Atom, ir.Value]]:
        """Where to insert the check, and the `tensor.dim` results before there that it can use."""
        point, extents = ir.InsertionPoint.at_block_begin(entry), {}
        for op in itertools.islice(entry.operations, _MAX_LEADING_OPS):
            if op == self.op or op.regions or not native.is_pure(op):
                break
            if op.operation.name == "tensor.dim" and is_parameter(op.source):
                factor = symbol_in(self.analysis.evaluator.read(op.result).only)
                if factor is not None and factor in assumption.factors and factor not in extents:
                    point, extents[factor] = ir.InsertionPoint.after(op), op.result
        return point, extents
