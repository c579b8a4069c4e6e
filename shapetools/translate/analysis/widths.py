"""The integers that need no more than 64 bits, although their bounds say otherwise.

A sum or a product that only ever goes into the IR as an `int64_t` is right in 64 bits whenever
Python does not raise.
"""

from shapetools.translate.traversal import children, with_nested
from shapetools.translate.tree import (
    Aggregate,
    Assign,
    Call,
    Conditional,
    Expr,
    For,
    Function,
    Intrinsic,
    Lambda,
    Load,
    Node,
    Operator,
    P,
    Return,
    Variable,
    base_variable,
)
from shapetools.translate.types import INT64, Int, List, Maybe, Mixed, Tuple, Type

Holder = Variable | Expr
_RING = (P.ADD, P.SUB, P.MUL, P.NEGATE)
_PASSING_ON = (P.COPY, P.SLICE, P.REVERSED, P.ZIP, P.ZIP_EQUAL, P.ENUMERATE)
_STORING = (P.APPEND, P.EXTEND, P.STORE, P.INSERT)


def has_big(type: Type) -> bool:
    match type:
        case Maybe():
            return has_big(type.inner)
        case List():
            return has_big(type.item)
        case Tuple():
            return any(map(has_big, type.items))
    return isinstance(type, Int) and type.is_big


def narrowable(functions: list[Function]) -> set[Holder]:
    """Values flow along edges. A holder is kept wide if one next to it is, or if it is an end."""
    graph = _Graph()
    for function in with_nested(functions):
        for statement in function.body:
            graph.add(statement, function)
    pending = list(graph.wide)
    while pending:
        for neighbour in graph.edges.get(pending.pop(), ()):
            if neighbour not in graph.wide:
                graph.wide.add(neighbour)
                pending.append(neighbour)
    return set(graph.edges) - graph.wide


class _Graph:
    def __init__(self) -> None:
        self.edges: dict[Holder, list[Holder]] = {}
        self.wide: set[Holder] = set()

    def _flows(self, source: Holder, target: Holder | Type | None) -> None:
        """Into another holder, into a parameter of that type, or with None into an exact use."""
        if not has_big(source.type):
            return
        self.edges.setdefault(source, [])
        if isinstance(target, Variable | Expr) and has_big(target.type):
            self.edges[source].append(target)
            self.edges.setdefault(target, []).append(source)
            return
        if isinstance(target, Variable | Expr):
            is_sink = isinstance(_innermost(target.type), Mixed)
        else:
            is_sink = target is not None and _is_narrow(_innermost(target))
        if not is_sink:
            self.wide.add(source)

    def _given(self, source: Variable, target: Load) -> None:
        """`target` is another view of `source`, which tests may have narrowed."""
        self._flows(source, target if has_big(target.type) else None)

    def add(self, node: Node, function: Function) -> None:
        for child in children(node):
            if not isinstance(node, Lambda):
                self.add(child, function)
        targets: dict[Expr, Holder | Type | None] = {}
        match node:
            case Load():
                self._given(node.variable, node)
            case Assign(value=Expr() as value) | For(iterable=value):
                for variable in node.targets:
                    if has_big(variable.type) or len(node.targets) == 1:
                        self._flows(value, variable)
                return
            case Return():
                targets = {node.value: function.result if function.name else None}
            case Call():
                targets = dict(zip(node.operands, node.function.parameters, strict=True))
                self._flows(node.function.result, node)
            case Aggregate():
                targets = dict.fromkeys(node.items, node)
            case Conditional():
                targets = {node.then: node, node.otherwise: node}
            case Operator() if node.primitive in (*_RING, *_PASSING_ON):
                passed = node.operands[:1] if node.primitive is P.SLICE else node.operands
                targets = dict.fromkeys(passed, node)
            case Operator(primitive=P.INDEX | P.REPEAT):
                targets = {node.operands[0]: node}
                if isinstance(node.operands[0].type, List) and node.primitive is P.INDEX:
                    targets[node.operands[1]] = INT64
            case Operator(operands=[Expr(type=List()) as whole, *_]) if node.primitive in _STORING:
                targets = dict.fromkeys([whole, node.operands[-1]], base_variable(whole))
                targets |= {node.operands[1]: INT64} if node.primitive is P.STORE else {}
            case Operator(primitive=P.LEN | P.IS_EMPTY | P.PRESENT):
                return
            case Intrinsic():
                targets = dict(zip(node.operands, node.operation.parameters.values(), strict=True))
                self._flows(node, None)
            case Lambda():
                self.wide |= {*node.function.parameters, node.function.result}
            case Expr():
                self._flows(node, None)
        for child in children(node):
            if isinstance(child, Expr):
                self._flows(child, targets.get(child))


def _innermost(type: Type) -> Type:
    match type:
        case Maybe(inner=inner) | List(item=inner):
            return _innermost(inner)
    return type


def _is_narrow(type: Type) -> bool:
    return isinstance(type, Mixed) or (isinstance(type, Int) and not type.is_big)
