"""Queries and small edits of Python's syntax tree."""

import ast
import copy
from typing import TypeVar

COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)
A = TypeVar("A", bound=ast.AST)


def name_in(node: ast.AST) -> str:
    """The identifier, if the node is a plain name."""
    return node.id if isinstance(node, ast.Name) else ""


def attribute_in(node: ast.AST) -> str:
    """The `name` of `x.name`."""
    return node.attr if isinstance(node, ast.Attribute) else ""


def is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def elements_in(node: ast.AST) -> list[ast.expr]:
    """The items of a tuple or a list that is written out."""
    return node.elts if isinstance(node, ast.Tuple | ast.List) else []


def has_star(nodes: list[ast.expr]) -> bool:
    return any(isinstance(one, ast.Starred) for one in nodes)


def find_all(kind: type[A], *nodes: ast.AST) -> list[A]:
    return [one for node in nodes for one in ast.walk(node) if isinstance(one, kind)]


def stored_names(*nodes: ast.AST) -> list[str]:
    """Each name as often as it is assigned."""
    return [name.id for name in find_all(ast.Name, *nodes) if not isinstance(name.ctx, ast.Load)]


def mentions(name: str, *nodes: ast.AST) -> bool:
    return any(one.id == name for one in find_all(ast.Name, *nodes))


def parameter_names(tree: ast.FunctionDef | ast.Lambda) -> list[str]:
    arguments = tree.args
    return [one.arg for one in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


def as_definition(node: ast.Lambda) -> ast.FunctionDef:
    body: list[ast.stmt] = [ast.copy_location(ast.Return(node.body), node.body)]
    return ast.copy_location(ast.FunctionDef("calculate", node.args, body, [], None), node)


def quoted_at(node: A, place: ast.AST) -> A:
    """Marks a node that is not in the source, and so has no comments."""
    vars(node)["is_quoted"] = True
    return ast.copy_location(node, place)


def is_quoted(node: ast.AST) -> bool:
    return "is_quoted" in vars(node)


def rename(nodes: list[ast.AST], names: set[str], suffix: str) -> None:
    for one in (inner for node in nodes for inner in ast.walk(node)):
        if isinstance(one, ast.Name) and one.id in names:
            one.id += suffix
        elif isinstance(one, ast.arg) and one.arg in names:
            one.arg += suffix


def substituted(node: ast.expr, bound: dict[str, ast.expr]) -> ast.expr:
    class Substitution(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return bound.get(name.id, name)

    result: ast.expr = Substitution().visit(copy.deepcopy(node))
    return result
