"""`pairs = zip(a, b)` before the one loop over it is that loop over `zip(a, b)`."""

import ast
from itertools import pairwise

_LAZY = ("zip", "enumerate", "reversed")
_COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp)


def inline_iterators(function: ast.FunctionDef) -> None:
    names = [one.id for one in ast.walk(function) if isinstance(one, ast.Name)]
    parts = (
        getattr(one, field, None) for one in ast.walk(function) for field in ("body", "orelse")
    )
    for block in [part for part in parts if isinstance(part, list)]:
        for at, (first, second) in enumerate(pairwise(block)):
            match first:
                case ast.Assign(targets=[ast.Name(id=name)]) if names.count(name) == 2:
                    if _is_lazy(first.value) and (loop := _loop_over(name, second)):
                        loop.iter = first.value
                        block[at] = ast.copy_location(ast.Pass(), first)


def _is_lazy(node: ast.expr) -> bool:
    return isinstance(node, ast.GeneratorExp) or (
        isinstance(node, ast.Call) and getattr(node.func, "id", "") in _LAZY
    )


def _loop_over(name: str, node: ast.AST | None) -> ast.For | ast.comprehension | None:
    """One that `node` starts at most once."""
    if isinstance(node, (ast.For, *_COMPREHENSIONS)):
        loop = node if isinstance(node, ast.For) else node.generators[0]
        return loop if getattr(loop.iter, "id", "") == name else None
    if isinstance(node, ast.If):
        return _loop_over(name, node.test)
    if not isinstance(node, ast.expr | ast.Return | ast.Assign | ast.Expr):
        return None
    return next(filter(None, (_loop_over(name, one) for one in ast.iter_child_nodes(node))), None)
