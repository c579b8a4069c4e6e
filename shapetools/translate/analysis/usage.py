"""Def-use information: where each variable of a function is defined and read."""

from collections import defaultdict

from shapetools.translate.traversal import children
from shapetools.translate.tree import (
    For,
    Function,
    If,
    Lambda,
    Load,
    Node,
    Statement,
    Variable,
    While,
    targets_of,
)


class Usage:
    def __init__(self, function: Function) -> None:
        self.loads: dict[Variable, list[Load]] = defaultdict(list)
        self.definitions: dict[Variable, list[Node]] = defaultdict(list)
        """Assignments and loops. A parameter has its function's lambda, or else none."""
        self.start: dict[Node, int] = {}
        self.end: dict[Node, int] = {}
        """Nodes are numbered in the order of the source. A node covers those in it."""
        self.parent: dict[Node, Node | None] = {}
        self.nodes: list[Node] = []
        self._parameters = set(function.parameters)
        for statement in function.body:
            self._visit(statement, None)

    def _visit(self, node: Node, parent: Node | None) -> None:
        self.start[node], self.parent[node] = len(self.nodes), parent
        self.nodes.append(node)
        if isinstance(node, Load):
            self.loads[node.variable].append(node)
        defined = node.function.parameters if isinstance(node, Lambda) else targets_of(node)
        for variable in defined:
            self.definitions[variable].append(node)
        for child in children(node):
            self._visit(child, node)
        self.end[node] = len(self.nodes)

    def occurrences(self, variable: Variable) -> list[Node]:
        nodes = [*self.definitions[variable], *self.loads[variable]]
        return sorted(nodes, key=self.start.__getitem__)

    def inside(self, node: Node) -> list[Node]:
        return self.nodes[self.start[node] : self.end[node]]

    def covers(self, outer: Node, inner: Node) -> bool:
        return self.start[outer] <= self.start[inner] < self.end[outer]

    def ancestors(self, node: Node) -> list[Node]:
        """From the nearest."""
        parent = self.parent[node]
        return [parent, *self.ancestors(parent)] if parent else []

    def is_assigned_once(self, variable: Variable) -> bool:
        return len(self.definitions[variable]) + (variable in self._parameters) == 1

    def is_constant(self, variable: Variable) -> bool:
        return self.is_assigned_once(variable) and not variable.is_mutated

    def is_captured(self, variable: Variable) -> bool:
        """Whether a lambda uses it that does not define it."""
        first = self.definitions[variable][:1]
        return any(
            isinstance(outer, Lambda) and not (first and self.covers(outer, first[0]))
            for node in self.occurrences(variable)
            for outer in self.ancestors(node)
        )

    def while_live(self, variable: Variable) -> list[Node]:
        """What may run between its one definition and the end of a statement that reads it."""
        definition, *loads = self.occurrences(variable)
        end = self.end[definition]
        for node in loads:
            outer = [one for one in self.ancestors(node) if not self.covers(one, definition)]
            if any(isinstance(one, Lambda) and not one.function.is_inline for one in outer):
                return self.nodes[self.end[definition] :]
            repeating = [one for one in outer if isinstance(one, For | While)]
            statement = next((one for one in outer if isinstance(one, Statement)), node)
            reader = node if isinstance(statement, If) else statement
            end = max(end, *(self.end[one] for one in (*repeating, reader)))
        return self.nodes[self.end[definition] : end]
