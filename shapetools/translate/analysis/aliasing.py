"""Refuses what depends on two names for one list: C++ copies a list where Python shares it."""

import math
from typing import NamedTuple

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.forward import Forward
from shapetools.translate.sources import Untranslatable
from shapetools.translate.tree import (
    MUTATIONS,
    Aggregate,
    Assign,
    Call,
    Conditional,
    Effect,
    Expr,
    For,
    Function,
    Intrinsic,
    Load,
    Node,
    Operator,
    P,
    Return,
    Variable,
    base_variable,
    is_operator,
    walk,
    with_nested,
)
from shapetools.translate.types import Dict, List, Op, Tuple, Type, is_a, is_mutable, present

FRESH = math.inf
Depths = dict[Variable, float]
"""How many indices into each variable the first list is that has another name. 0 is itself."""


class State(NamedTuple):
    shared: Depths
    stale: frozenset[Variable] = frozenset()
    """Containers of the bindings, which in Python have followed a change of the IR."""
    resized: frozenset[Variable] = frozenset()
    """Since the loop over them came round."""


def check(functions: list[Function], effects: EffectTable) -> list[Untranslatable]:
    everything = [one for one in with_nested(functions) if not one.is_inline]
    results: dict[Function, float] = dict.fromkeys(everything, FRESH)
    while True:
        before, refusals = dict(results), list[Untranslatable]()
        for function in everything:
            _Walk(function, effects, results, refusals).block(function.body, State({}))
        if before == results:
            return refusals


def _name(variable: Variable) -> str:
    return "a list" if variable.is_temporary else f"'{variable.name.partition('$')[0]}'"


def _holds_lists(type: Type) -> bool:
    type = present(type)
    if isinstance(type, List | Dict):
        return is_mutable(type.item if isinstance(type, List) else type.value)
    return isinstance(type, Tuple) and is_mutable(type)


def _depth_of(path: Expr) -> int:
    return 1 + _depth_of(path.operands[0]) if isinstance(path, Operator) else 0


class _Walk(Forward[State]):
    def __init__(
        self,
        function: Function,
        effects: EffectTable,
        results: dict[Function, float],
        refusals: list[Untranslatable],
    ) -> None:
        super().__init__()
        self._function, self._effects, self._results, self._refusals = (
            function,
            effects,
            results,
            refusals,
        )
        nodes = list(walk(*function.body))
        self._locals = {one for node in nodes for one in getattr(node, "targets", ())}
        self._locals -= set(function.parameters)
        self._containers = [
            one for one in (*self._locals, *function.parameters) if _follows_the_ir(one)
        ]
        loops = (node for node in nodes if isinstance(node, For))
        self._looped_over = {loop: _sources(loop.iterable) for loop in loops}

    def _refuse(self, node: Node, message: str) -> None:
        span = node.span or (self.statement and self.statement.span)
        assert span
        self._refusals.append(span.refusal(message))

    def merge(self, first: State, second: State) -> State:
        both = first.shared.keys() | second.shared.keys()
        shared = {
            one: min(first.shared.get(one, FRESH), second.shared.get(one, FRESH)) for one in both
        }
        return State(shared, first.stale | second.stale, first.resized | second.resized)

    def returned(self, node: Return, state: State) -> None:
        depth = self._escape(node.value, dict(state.shared), 0, is_moved=True)
        self._results[self._function] = min(self._results[self._function], depth)

    def come_round(self, loop: For, state: State) -> None:
        if state.resized & self._looped_over[loop]:
            self._refuse(
                loop.iterable, "the loop changes this list; loop over a copy, or write `while`"
            )

    def transfer(self, node: Node, state: State) -> State:
        shared, stale, resized = dict(state.shared), state.stale, state.resized
        effects = self._effects.of_one(node)
        match node:
            case Load() if node.variable in stale:
                self._refuse(
                    node,
                    f"{_name(node.variable)} follows the IR, which may have changed; copy it with list(...)",
                )
            case For():
                depth = (
                    self._escape(node.iterable, shared, 1)
                    if _holds_lists(node.iterable.type)
                    else FRESH
                )
                self._define(node.targets, min(depth - 1, 0), shared)
                stale, resized = stale - set(node.targets), resized - self._looped_over[node]
            case Assign(value=Expr() as value):
                is_unpacked = len(node.targets) > 1
                self._define(
                    node.targets,
                    self._escape(value, shared, int(is_unpacked)) - is_unpacked,
                    shared,
                )
                stale, resized = stale - set(node.targets), resized | set(node.targets)
                for one in node.targets:
                    if one.is_mutated and one in self._function.parameters:
                        self._refuse(
                            node,
                            f"the list {_name(one)} is both changed and assigned; use two names",
                        )
            case Operator() if node.primitive in MUTATIONS:
                self._change(node.operands[0], shared)
                for stored in node.operands[1:]:
                    depth = self._escape(stored, shared, int(node.primitive is P.EXTEND))
                    self._share(node.operands[0], depth + (node.primitive is not P.EXTEND), shared)
                is_in_place = node.primitive is P.STORE and isinstance(
                    present(node.operands[0].type), List
                )
                resized |= (
                    frozenset() if is_in_place or _depth_of(node.operands[0]) else effects.writes
                )
            case Intrinsic() if effects.writes:
                for one in node.operands:
                    if base_variable(one) in effects.writes:
                        self._change(one, shared)
            case Call():
                self._call(node, shared)
                resized |= effects.writes
        for one in self._containers:
            is_of_values = is_a(present(one.type).item, "Value")  # type: ignore[union-attr]
            if effects.flags & (Effect.EDITS if is_of_values else Effect.EDITS | Effect.BUILDS):
                stale |= {one}
        return State(shared, stale, resized)

    def _define(self, variables: list[Variable], depth: float, shared: Depths) -> None:
        for variable in variables:
            shared.pop(variable, None)
            if depth != FRESH and is_mutable(variable.type):
                shared[variable] = max(depth, 0)

    def _change(self, path: Expr, shared: Depths) -> None:
        variable = base_variable(path)
        if variable and shared.get(variable, FRESH) <= _depth_of(path):
            self._refuse(
                path,
                f"{_name(variable)} may have another name too, which Python would change with it;"
                " copy it with list(...)",
            )

    def _share(self, path: Expr, depth: float, shared: Depths) -> None:
        if (variable := base_variable(path)) and depth != FRESH:
            shared[variable] = min(shared.get(variable, FRESH), depth + _depth_of(path))

    def _call(self, call: Call, shared: Depths) -> None:
        pairs = list(zip(call.function.parameters, call.operands, strict=True))
        for parameter, operand in pairs:
            if not parameter.is_mutated:
                continue
            self._change(operand, shared)
            others = [one for _, one in pairs if one is not operand and is_mutable(one.type)]
            if any(base_variable(one) is base_variable(operand) for one in others):
                self._refuse(
                    call,
                    f"{_name(base_variable(operand) or parameter)} is passed twice, and changed; copy it with list(...)",
                )
            if _holds_lists(parameter.type):  # It may put the others into this one.
                for other in others:
                    self._share(operand, 1 + self._escape(other, shared, 0), shared)

    def _escape(self, node: Expr, shared: Depths, level: int, is_moved: bool = False) -> float:
        """What is `level` indices into `node` gets another name. Gives the depth of its value."""
        if not is_mutable(node.type) or (level and not _holds_lists(node.type)):
            return FRESH
        match node:
            case Load(variable=variable):
                before = shared.get(variable, FRESH)
                shared[variable] = min(before, level)
                is_last_use = variable.is_temporary or (is_moved and variable in self._locals)
                return before if is_last_use else 0
            case Aggregate():
                depths = [
                    self._escape(one, shared, max(level - 1, 0), is_moved) for one in node.items
                ]
                return 1 + min(depths, default=FRESH)
            case Conditional():
                return min(
                    self._escape(one, shared, level, is_moved)
                    for one in (node.then, node.otherwise)
                )
            case Operator(primitive=P.CONVERT):
                return self._escape(node.operands[0], shared, level, is_moved)
            case Operator(primitive=P.POP):
                variable_ = base_variable(node.operands[0])
                return (
                    max(shared.get(variable_, FRESH) - 1 - _depth_of(node.operands[0]), 0)
                    if variable_
                    else 0
                )
            case Operator(primitive=P.INDEX | P.MIN_OF | P.MAX_OF):
                return max(self._escape(node.operands[0], shared, level + 1) - 1, 0)
            case Operator():  # A new list of the same items.
                depths = [self._escape(one, shared, 1) for one in node.operands]
                return max(min(depths), 1)
            case Call() if self._results[node.function] != FRESH:
                for one in node.operands:
                    self._escape(one, shared, 0)
                return self._results[node.function]
        return FRESH


def _follows_the_ir(variable: Variable) -> bool:
    type = present(variable.type)
    if not isinstance(type, List) or type.python != "container":
        return False
    return isinstance(type.item, Op) or any(is_a(type.item, cls) for cls in ("Value", "Block *"))


def _sources(iterable: Expr) -> frozenset[Variable]:
    """The variables whose own lists a loop goes over."""
    if isinstance(iterable, Load):
        return frozenset([iterable.variable])
    if isinstance(iterable, Operator) and not is_operator(iterable, P.COPY, P.RANGE, P.REPEAT):
        listed = iterable.operands[:1] if iterable.primitive is P.INDEX else iterable.operands
        return frozenset().union(*map(_sources, listed))
    return frozenset()
