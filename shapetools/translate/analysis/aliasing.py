"""Alias analysis of lists. C++ copies a list where Python shares it, so sharing is refused."""

import math
from typing import NamedTuple

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.forward import Forward
from shapetools.translate.sources import Untranslatable
from shapetools.translate.traversal import walk, with_nested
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
    targets_of,
)
from shapetools.translate.types import (
    Dict,
    List,
    Op,
    Tuple,
    Type,
    is_a,
    is_mutable,
    list_type,
    present,
)

_COPY_IT = "copy it with list(...)"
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
    return "a list" if variable.is_temporary else f"'{variable.stem}'"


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
        self._function, self._effects = function, effects
        self._results, self._refusals = results, refusals
        nodes = list(walk(*function.body))
        self._locals = {one for node in nodes for one in targets_of(node)}
        self._locals -= set(function.parameters)
        self._containers = list(filter(_follows_the_ir, (*self._locals, *function.parameters)))
        loops = (node for node in nodes if isinstance(node, For))
        self._looped_over = {loop: _sources(loop.iterable) for loop in loops}

    def _refuse(self, node: Node, message: str) -> None:
        span = node.span or (self.statement and self.statement.span)
        assert span
        self._refusals.append(span.refusal(message))

    def merge(self, first: State, second: State) -> State:
        shared = {one: min(x, second.shared.get(one, FRESH)) for one, x in first.shared.items()}
        shared = second.shared | shared
        return State(shared, first.stale | second.stale, first.resized | second.resized)

    def returned(self, node: Return, state: State) -> None:
        depth = self._escape(node.value, dict(state.shared), 0, is_moved=True)
        self._results[self._function] = min(self._results[self._function], depth)

    def come_round(self, loop: For, state: State) -> None:
        if state.resized & self._looped_over[loop]:
            problem = "the loop changes this list; loop over a copy, or write `while`"
            self._refuse(loop.iterable, problem)

    def transfer(self, node: Node, state: State) -> State:
        shared, stale, resized = dict(state.shared), state.stale, state.resized
        effects = self._effects.of_one(node)
        match node:
            case Load() if node.variable in stale:
                problem = f"{_name(node.variable)} follows the IR, which may have changed"
                self._refuse(node, f"{problem}; {_COPY_IT}")
            case For():
                self._define(
                    node.targets, min(self._escape(node.iterable, shared, 1) - 1, 0), shared
                )
                stale, resized = stale - set(node.targets), resized - self._looped_over[node]
            case Assign(value=Expr() as value):
                self._assign(node, value, shared)
                stale, resized = stale - set(node.targets), resized | set(node.targets)
            case Operator(operands=[whole, *rest]) if node.primitive in MUTATIONS:
                self._change(whole, shared)
                for stored in rest:
                    depth = self._escape(stored, shared, int(node.primitive is P.EXTEND))
                    self._share(whole, depth + (node.primitive is not P.EXTEND), shared)
                is_in_place = node.primitive is P.STORE and isinstance(present(whole.type), List)
                if not is_in_place and not _depth_of(whole):
                    resized |= effects.writes
            case Intrinsic() if effects.writes:
                for operand in node.operands:
                    if base_variable(operand) in effects.writes:
                        self._change(operand, shared)
            case Call():
                self._call(node, shared)
                resized |= effects.writes
        for one in self._containers:
            is_of_values = is_a(list_type(one.type).item, "Value")
            if effects.flags & (Effect.EDITS if is_of_values else Effect.EDITS | Effect.BUILDS):
                stale |= {one}
        return State(shared, stale, resized)

    def _assign(self, node: Assign, value: Expr, shared: Depths) -> None:
        level = int(len(node.targets) > 1)
        self._define(node.targets, self._escape(value, shared, level) - level, shared)
        for one in node.targets:
            if one.is_mutated and one in self._function.parameters:
                problem = f"the list {_name(one)} is both changed and assigned; use two names"
                self._refuse(node, problem)

    def _define(self, variables: list[Variable], depth: float, shared: Depths) -> None:
        for variable in variables:
            shared.pop(variable, None)
            if depth != FRESH and is_mutable(variable.type):
                shared[variable] = max(depth, 0)

    def _change(self, path: Expr, shared: Depths) -> None:
        variable = base_variable(path)
        if variable and shared.get(variable, FRESH) <= _depth_of(path):
            problem = "may have another name too, which Python would change with it"
            self._refuse(path, f"{_name(variable)} {problem}; {_COPY_IT}")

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
                name = _name(base_variable(operand) or parameter)
                self._refuse(call, f"{name} is passed twice, and changed; {_COPY_IT}")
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
                inner = max(level - 1, 0)
                depths = [self._escape(one, shared, inner, is_moved) for one in node.items]
                return 1 + min(depths, default=FRESH)
            case Conditional():
                sides = node.then, node.otherwise
                return min(self._escape(one, shared, level, is_moved) for one in sides)
            case Operator(primitive=P.CONVERT):
                return self._escape(node.operands[0], shared, level, is_moved)
            case Operator(primitive=P.POP, operands=[whole, *_]):
                holder = base_variable(whole)
                return max(shared.get(holder, FRESH) - 1 - _depth_of(whole), 0) if holder else 0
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
