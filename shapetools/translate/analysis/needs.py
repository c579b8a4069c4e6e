"""Finds the implicit parameters of lowered code: the rewriter, a location, and so on."""

from collections import Counter
from typing import Literal

from shapetools.translate.traversal import walk
from shapetools.translate.tree import Call, Effect, Function, Intrinsic, Node, Scope

Need = Literal["builder", "op builder", "rewriter", "context", "loc", "typeConverter", "deferred"]
_NAMED: tuple[Need, ...] = ("builder", "rewriter", "context", "loc", "typeConverter", "deferred")


_STRONGEST_FIRST: tuple[Need, ...] = ("rewriter", "op builder", "builder")


class Needs:
    def __init__(self, functions: list[Function]) -> None:
        self._of_functions: dict[Function, set[Need]] = {one: set() for one in functions}
        is_stable = False
        while not is_stable:
            before = dict(self._of_functions)
            self._of_functions |= {one: set(self.of(*one.body)) for one in functions}
            is_stable = before == self._of_functions

    def of_function(self, function: Function) -> set[Need]:
        return self._of_functions[function]

    def passed_to(self, function: Function) -> list[Need]:
        """What it takes as its first parameters. With the root, it has its own location."""
        needs = self._of_functions[function]
        if function.root:
            return ["rewriter", "typeConverter"] if "typeConverter" in needs else ["rewriter"]
        strongest = [one for one in _STRONGEST_FIRST if one in needs]
        first: list[Need] = strongest[:1] or (["builder"] if "context" in needs else [])
        return [*first, *(one for one in _NAMED[3:] if one in needs)]

    def of(self, *nodes: Node) -> Counter[Need]:
        """How often each is used."""
        found: Counter[Need] = Counter()
        for node in walk(*nodes):
            if isinstance(node, Scope):
                found["rewriter"] += 1
            elif isinstance(node, Call) and node.closure is None:
                found.update(self.passed_to(node.function))
            elif isinstance(node, Intrinsic):
                names = node.operation.template.names
                found.update(one for one in _NAMED if one in names)
                if "builder" in names and node.operation.effect & Effect.BUILDS:
                    found["op builder"] += 1
        return found
