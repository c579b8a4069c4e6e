"""Tracks whether a rule has built or changed IR at each `return`, which C++ cannot roll back."""

import enum
import functools
from dataclasses import dataclass, field
from typing import NamedTuple

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.forward import Forward
from shapetools.translate.sources import Span, Untranslatable
from shapetools.translate.traversal import reached, with_nested
from shapetools.translate.tree import (
    MUTATIONS,
    REMOVALS,
    Aggregate,
    Assign,
    Call,
    Constant,
    Effect,
    Expr,
    Function,
    Intrinsic,
    Load,
    Node,
    Operator,
    P,
    Return,
    Statement,
    Variable,
    base_variable,
    is_operator,
    targets_of,
    variable_of,
)
from shapetools.translate.types import BOOL, NONE, Int, may_be_none


class Change(enum.IntEnum):
    NO = 0
    PERHAPS = 1
    YES = 2


class Progress(NamedTuple):
    change: Change = Change.NO
    has_loose_ops: bool = False
    """Ops may have been built without a change."""
    first_line: int = 0

    @property
    def is_clean(self) -> bool:
        return self.change is Change.NO and not self.has_loose_ops

    def then(self, other: "Progress", span: Span | None) -> "Progress":
        change = max(self.change, other.change)
        is_loose = change is not Change.YES and (self.has_loose_ops or other.has_loose_ops)
        line = span.node.lineno if span and not other.is_clean else 0
        return Progress(change, is_loose, self.first_line or line)

    def either(self, other: "Progress") -> "Progress":
        change = self.change if self.change is other.change else Change.PERHAPS
        is_loose = self.has_loose_ops or other.has_loose_ops
        return Progress(change, is_loose, self.first_line or other.first_line)


class State(NamedTuple):
    progress: Progress = Progress()
    if_nothing: tuple[object, Progress] | None = None
    """A call or the variable that holds its result, and the progress if that is None or False."""
    removals: tuple[Operator, ...] | None = ()
    """Those that wait for the `return`. None if they depend on the path."""
    has_moved: bool = False
    """The insertion point of C++ may no longer be where Python's is."""
    is_placed: bool = False
    """The rule has chosen an insertion point of its own."""
    flags: frozenset[tuple[Variable, bool, Progress]] = frozenset()
    """For variables like `changed`: each truth that one may have, and the progress then."""

    def progress_without(self, value: Expr) -> Progress:
        """If `value` turns out to be None or False."""
        if self.if_nothing and self.if_nothing[0] is (variable_of(value) or value):
            return self.if_nothing[1]
        return self.progress


class Summary(NamedTuple):
    progress: Progress = Progress()
    is_clean_if_nothing: bool = True
    has_moved: bool = False
    builds: bool = False
    """At its caller's insertion point."""
    removes: bool = False


@dataclass
class ProgressTable:
    at_returns: dict[Return, State] = field(default_factory=dict)
    changes: dict[Statement, tuple[Change, Span | None]] = field(default_factory=dict)
    """The statements that may change the IR."""
    misplaced: set[Statement] = field(default_factory=set)
    """Those before which the insertion point must be put back at the root."""
    refusals: list[Untranslatable] = field(default_factory=list)


def analyze(functions: list[Function]) -> ProgressTable:
    everything = [one for one in with_nested(functions) if not one.is_inline]
    summaries = dict.fromkeys(everything, Summary())
    for _ in range(len(everything) + 3):
        before, table = dict(summaries), ProgressTable()
        for function in everything:
            summaries[function] = _Walk(function, summaries, table).summary()
        if before == summaries:
            break
    return table


class _Walk(Forward[State]):
    def __init__(
        self, function: Function, summaries: dict[Function, Summary], table: ProgressTable
    ) -> None:
        super().__init__()
        self._function, self._summaries, self._table = function, summaries, table
        self._returns: dict[Return, State] = {}
        self._builds = self._removes = False

    def summary(self) -> Summary:
        self.block(self._function.body, State())
        self._table.at_returns |= self._returns
        progress, is_clean = None, True
        for node, state in self._returns.items():
            progress = state.progress.either(progress or state.progress)
            is_true = isinstance(node.value, Constant) and node.value.value
            if may_be_none(node.value.type) or (node.value.type is BOOL and not is_true):
                is_clean &= state.progress_without(node.value).is_clean
            self._check(node, state)
        has_moved = any(state.has_moved for state in self._returns.values())
        progress = (progress or Progress())._replace(first_line=0)
        return Summary(progress, is_clean, has_moved, self._builds, self._removes)

    def _check(self, node: Return, state: State) -> None:
        value, role = node.value, self._function.role
        if role == "helper":
            return
        if is_operator(value, P.DECLINE):
            self._require_clean(node, state.progress, "declines")
        elif may_be_none(value.type):
            progress = state.progress_without(value)
            if role == "folder":
                self._require_clean(node, progress, "may return None")
            elif progress.has_loose_ops and not self._can_take_back(value):
                self._require_clean(node, progress, "returns None, and so declines,")

    def _can_take_back(self, value: Expr) -> bool:
        """For a variable that starts as None, and in which a loop builds the replacement."""
        effects = EffectTable(reached([self._function])).of_function(self._function)
        is_before_root = not (
            effects.flags & (Effect.PLACES | Effect.NESTS | Effect.EDITS | Effect.ANNOUNCES)
            or effects.removes
        )
        return isinstance(value, Load) and self._function.role == "pattern" and is_before_root

    def _require_clean(self, node: Node, progress: Progress, what: str) -> None:
        if not progress.is_clean and node.span:
            self._refuse(
                node.span,
                f"this {what} after line {progress.first_line} may have built or changed something,"
                " which C++ cannot take back; put every guard before that line",
            )

    def _refuse(self, span: Span, message: str) -> None:
        self._table.refusals.append(span.refusal(message))

    def merge(self, first: State, second: State) -> State:
        in_both = {one[0] for one in first.flags} & {one[0] for one in second.flags}
        return State(
            first.progress.either(second.progress),
            first.if_nothing if first.if_nothing == second.if_nothing else None,
            first.removals if first.removals == second.removals else None,
            first.has_moved or second.has_moved,
            first.is_placed or second.is_placed,
            frozenset(one for one in first.flags | second.flags if one[0] in in_both),
        )

    def returned(self, node: Return, state: State) -> None:
        self._returns[node] = state

    def assume(self, test: Expr, holds: bool, state: State) -> State:
        flag, is_true = _flag_in(test)
        possible = {one for one in state.flags if one[:2] == (flag, is_true == holds)}
        if possible:
            ordered = sorted(one[2] for one in possible)
            progress = functools.reduce(Progress.either, ordered)
            return state._replace(progress=progress, flags=_without(state, flag) | possible)
        subject = test.operands[0] if is_operator(test, P.PRESENT) else test
        return state if holds else state._replace(progress=state.progress_without(subject))

    def leave_scope(self, entry: State, state: State) -> State:
        has_moved = entry.has_moved or state.has_moved
        return state._replace(has_moved=has_moved, is_placed=entry.is_placed)

    def transfer(self, node: Node, state: State) -> State:
        state = _with_flags(node, state)
        match node:
            case Assign(targets=[variable]) if state.if_nothing:
                if (variable_of(node.value) or node.value) is state.if_nothing[0]:
                    return state._replace(if_nothing=(variable, state.if_nothing[1]))
                return state._replace(if_nothing=None) if variable is state.if_nothing[0] else state
            case Operator() if node.primitive in REMOVALS:
                earlier = None if node.primitive is P.ERASE_BLOCK else state.removals
                removals = None if earlier is None else (*earlier, node)
                self._removes = True
                return self._advance(node, state, Progress(Change.YES))._replace(removals=removals)
            case Intrinsic():
                return self._intrinsic(node, state)
            case Call():
                return self._call(node, state)
        return state

    def _intrinsic(self, node: Intrinsic, state: State) -> State:
        effect, before = node.operation.effect, state.progress
        if effect & Effect.PLACES:
            return state._replace(has_moved=False, is_placed=True)
        if effect & Effect.BUILDS:
            is_op = node.operation.built or node.operation.name == "clone"
            state = self._prepare_to_build(node, state) if is_op else state
            return self._advance(node, state, Progress(has_loose_ops=True))
        if effect & (Effect.EDITS | Effect.ANNOUNCES):
            state = self._advance(node, state, Progress(Change.YES))
            if_nothing = (node, before) if node.type is BOOL else None
            has_moved = state.has_moved or bool(effect & Effect.MOVES)
            return state._replace(if_nothing=if_nothing, has_moved=has_moved)
        return state

    def _call(self, node: Call, state: State) -> State:
        summary, before = self._summaries[node.function], state.progress
        if node.function.root:
            self._require_clean(node, before, "may decline")
            return state
        if summary.builds:
            state = self._prepare_to_build(node, state)
        if summary.removes:
            self._removes, state = True, state._replace(removals=None)
        if summary.progress.is_clean:
            return state
        state = self._advance(node, state, summary.progress)
        is_told = summary.is_clean_if_nothing and node.type is not NONE
        has_moved = state.has_moved or summary.has_moved
        return state._replace(if_nothing=(node, before) if is_told else None, has_moved=has_moved)

    def _advance(self, node: Node, state: State, progress: Progress) -> State:
        if progress.change and self.statement:
            self._table.changes[self.statement] = progress.change, node.span
        flags = frozenset(
            (x, truth, one.then(progress, node.span)) for x, truth, one in state.flags
        )
        after = state.progress.then(progress, node.span)
        return state._replace(progress=after, if_nothing=None, flags=flags)

    def _prepare_to_build(self, node: Node, state: State) -> State:
        """Python's insertion point follows its op to another block, and that of C++ does not."""
        self._builds |= not state.is_placed
        if state.has_moved and (state.is_placed or not self._function.root) and node.span:
            advice = "say where this goes, with `with rewriter.before(...):`"
            self._refuse(node.span, f"ops have been moved; {advice}")
        elif state.has_moved and self.statement:
            self._table.misplaced.add(self.statement)
        return state._replace(has_moved=False)


def _flag_in(test: Expr) -> tuple[Variable | None, bool]:
    """The variable whose truth it tests, and that truth where the test holds."""
    match test:
        case Load():
            return test.variable, True
        case Operator(primitive=P.EQ, operands=[tested, Constant(value=0)]):
            return variable_of(tested.operands[0] if is_operator(tested, P.LEN) else tested), False
    return None, False


def _without(state: State, *flags: Variable | None) -> frozenset[tuple[Variable, bool, Progress]]:
    return frozenset(one for one in state.flags if one[0] not in flags)


def _with_flags(node: Node, state: State) -> State:
    written: list[Variable | None] = list(targets_of(node))
    truth = None
    match node:
        case Assign(targets=[_], value=Constant(value=bool() | int() as value)):
            truth = bool(value)
        case Assign(targets=[_], value=Aggregate(items=items)):
            truth = bool(items)
        case Assign(targets=[_], value=Expr(type=Int(low=low))) if low > 0:
            truth = True
        case Operator(operands=[whole, *_]) if node.primitive in MUTATIONS:
            written = [base_variable(whole)]
            truth = True if node.primitive is P.APPEND and isinstance(whole, Load) else None
        case Call():
            exposed = (one for one, _, _ in state.flags if one.is_mutated or one.is_shared)
            return state._replace(flags=_without(state, *exposed))
    known = {(one, truth, state.progress) for one in written if one and truth is not None}
    return state._replace(flags=_without(state, *written) | known) if written else state
