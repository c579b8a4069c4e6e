"""Side effect analysis: what each function and each expression may do, besides giving a value."""

from typing import NamedTuple

from shapetools.translate.traversal import walk, with_nested
from shapetools.translate.tree import (
    MUTATIONS,
    REMOVALS,
    Application,
    Assign,
    Call,
    Effect,
    Expr,
    For,
    Function,
    Intrinsic,
    Lambda,
    Load,
    Node,
    Operator,
    Variable,
    base_variable,
    targets_of,
)
from shapetools.translate.types import is_in_ir


class Effects(NamedTuple):
    flags: Effect = Effect.NONE
    removes: bool = False
    writes: frozenset[Variable] = frozenset()

    def __or__(self, other: "Effects") -> "Effects":
        removes = self.removes or other.removes
        return Effects(self.flags | other.flags, removes, self.writes | other.writes)

    @property
    def is_pure(self) -> bool:
        return not (self.flags & ~Effect.LOOKS_AROUND or self.removes or self.writes)


class EffectTable:
    def __init__(self, functions: list[Function]) -> None:
        everything = with_nested(functions)
        self._of_functions = dict.fromkeys(everything, Effects())
        is_stable = False
        while not is_stable:
            before = dict(self._of_functions)
            for function in everything:
                found = self.of(*function.body)
                self._of_functions[function] = found._replace(writes=found.writes - _own(function))
            is_stable = before == self._of_functions

    def of_function(self, function: Function) -> Effects:
        return self._of_functions.get(function, Effects())

    def of(self, *nodes: Node) -> Effects:
        """With all that is in them. What a lambda does to its own variables does not count."""
        found, private = Effects(), frozenset[Variable]()
        for node in walk(*nodes):
            found |= self.of_one(node)
            if isinstance(node, Lambda):
                private |= _own(node.function)
        return found._replace(writes=found.writes - private)

    def of_one(self, node: Node) -> Effects:
        """Without its operands."""
        match node:
            case Intrinsic(operation=operation):
                changed = [
                    x for name, x in node.arguments.items() if name in operation.mutates.split()
                ]
                return Effects(operation.effect, writes=_variables(changed))
            case Operator() if node.primitive in MUTATIONS:
                return Effects(writes=_variables(node.operands[:1]))
            case Operator() if node.primitive in REMOVALS:
                return Effects(removes=True)
            case Call():
                pairs = zip(node.function.parameters, node.operands, strict=True)
                changed = [one for parameter, one in pairs if parameter.is_mutated]
                return self.of_function(node.function) | Effects(writes=_variables(changed))
            case Assign() | For():
                return Effects(writes=frozenset(node.targets))
        return Effects()

    def may_disturb(self, later: Effects, *earlier: Node) -> bool:
        """Whether these expressions might give something else after those effects."""
        nodes = list(walk(*earlier))
        if any(isinstance(node, Load) and node.variable in later.writes for node in nodes):
            return True
        asks = [node for node in nodes if isinstance(node, Application)]
        if later.writes and any(isinstance(node, Call) and node.closure for node in asks):
            return True
        if later.flags & Effect.EDITS:
            return any(not isinstance(node, Operator) and _reads_ir(node) for node in asks)
        return bool(later.flags & Effect.BUILDS and self.of(*earlier).flags & Effect.LOOKS_AROUND)


def _reads_ir(node: Call | Intrinsic) -> bool:
    is_opaque = isinstance(node, Call) or not node.operands
    return is_opaque or any(is_in_ir(one.type) for one in node.operands)


def _variables(nodes: list[Expr]) -> frozenset[Variable]:
    return frozenset(filter(None, map(base_variable, nodes)))


def _own(function: Function) -> frozenset[Variable]:
    """What it assigns is its own, unless it is nested and has said `nonlocal`."""
    assigned = (one for node in walk(*function.body) for one in targets_of(node))
    is_inline = function.is_inline  # The body of a `with` block has no variables of its own.
    own = (one for one in assigned if not (one.is_shared and not function.name) and not is_inline)
    return frozenset([*function.parameters, *own])
