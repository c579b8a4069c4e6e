"""Walks, rewrites and copies typed trees, and follows the call graph."""

import copy
from collections.abc import Callable, Iterable, Iterator

from shapetools.translate.tree import (
    Aggregate,
    Assign,
    Call,
    Conditional,
    Evaluate,
    Expr,
    For,
    Function,
    If,
    Intrinsic,
    Lambda,
    Node,
    Operator,
    Return,
    Scope,
    Sequence,
    Statement,
    Variable,
    While,
)

_CHILDREN: dict[type[Node], tuple[str, ...]] = {
    Aggregate: ("items",),
    Operator: ("operands",),
    Intrinsic: ("operands",),
    Call: ("operands", "closure"),
    Conditional: ("test", "then", "otherwise"),
    Sequence: ("statements", "value"),
    Assign: ("value",),
    Evaluate: ("value",),
    Return: ("value",),
    If: ("test", "then", "otherwise"),
    For: ("iterable", "body"),
    While: ("start", "test", "body", "step"),
    Scope: ("body",),
}
"""The fields that hold nodes, in the order of their evaluation."""


def children(node: Node) -> Iterator[Node]:
    """The body of a lambda is among them."""
    if isinstance(node, Lambda):
        yield from node.function.body
    for name in _CHILDREN.get(type(node), ()):
        held = getattr(node, name)
        if isinstance(held, list):
            yield from held
        elif isinstance(held, Node):
            yield held


def walk(*nodes: Node) -> Iterator[Node]:
    """Each node before its children."""
    pending = list(reversed(nodes))
    while pending:
        yield (node := pending.pop())
        pending += reversed(list(children(node)))


def walk_all(functions: Iterable[Function]) -> Iterator[Node]:
    return walk(*(one for each in functions for one in each.body))


def _map_children(node: Node, change: Callable[[Node], Node]) -> None:
    for name in _CHILDREN.get(type(node), ()):
        if isinstance(held := getattr(node, name), list):
            setattr(node, name, list(map(change, held)))
        elif held is not None:
            setattr(node, name, change(held))


def rewrite(node: Node, change: Callable[[Expr], Expr]) -> None:
    """Replaces each expression below `node` by what `change` gives, from the leaves up."""

    def rewritten(child: Node) -> Node:
        rewrite(child, change)
        return change(child) if isinstance(child, Expr) else child

    if isinstance(node, Lambda):
        for statement in node.function.body:
            rewrite(statement, change)
    _map_children(node, rewritten)


def replace_child(node: Node, old: Expr, new: Expr) -> None:
    _map_children(node, lambda child: new if child is old else child)


def clone(node: Expr) -> Expr:
    """A node may stand in only one place of a tree."""
    node = copy.copy(node)
    if isinstance(node, Sequence):  # Its statements are shared.
        node.value = clone(node.value)
    else:
        _map_children(node, lambda child: clone(child) if isinstance(child, Expr) else child)
    return node


def blocks_in(function: Function) -> list[list[Statement]]:
    """Every list of statements in it, inner ones first, to be edited in place."""
    found = [function.body]
    for node in walk(*function.body):
        if isinstance(node, If):
            found += [node.then, node.otherwise]
        elif isinstance(node, For | While | Scope):
            found.append(node.body)
        elif isinstance(node, Lambda):
            found.append(node.function.body)
    return found[::-1]


def assignments_in(function: Function) -> Iterator[tuple[list[Statement], int, Variable, Expr]]:
    """For each `variable = value`: its block, its position there, and its two sides."""
    for block in blocks_in(function):
        for at, node in enumerate(block):
            match node:
                case Assign(targets=[variable], value=Expr() as value):
                    yield block, at, variable, value


def reached(functions: list[Function]) -> list[Function]:
    """They and the functions that they call, callees first. Nested ones are not listed."""
    seen: set[Function] = set()
    order: list[Function] = []

    def visit(function: Function) -> None:
        if function not in seen:
            seen.add(function)
            for callee in callees_of(function):
                visit(callee)
            order.append(function)

    for function in functions:
        visit(function)
    return order


def callees_of(function: Function) -> list[Function]:
    calls = (node for node in walk(*function.body) if isinstance(node, Call))
    return list(dict.fromkeys(call.function for call in calls if call.closure is None))


def with_nested(functions: list[Function]) -> list[Function]:
    """They and their lambdas, inner ones first."""
    nodes = list(walk_all(functions))
    return [*(node.function for node in reversed(nodes) if isinstance(node, Lambda)), *functions]
