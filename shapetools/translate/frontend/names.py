"""Name resolution: a local variable, or else a static value of the closure or the module."""

import ast
import functools
from types import ModuleType
from typing import Any

from shapetools.translate.frontend.body import Body, Done
from shapetools.translate.frontend.constants import constant
from shapetools.translate.frontend.variables import read, shown
from shapetools.translate.syntax import find_all, stored_names
from shapetools.translate.tree import Expr, constant_in, is_static
from shapetools.translate.types import static_in


@functools.lru_cache(256)
def _assigned_in(function: ast.FunctionDef) -> frozenset[str]:
    inner = find_all(ast.FunctionDef, function)[1:]
    nested = stored_names(*inner)
    names = stored_names(function)
    own = (name for name in names if names.count(name) > nested.count(name))
    return frozenset([*own, *(one.name for one in inner)])


def value_of_name(body: Body, name: str) -> Expr:
    if name in body.flow.names:
        return read(body, name)
    if name in _assigned_in(body.source.tree) or "$" in name:
        is_function = any(x.name == name for x in find_all(ast.FunctionDef, body.source.tree))
        if is_function and body.outer:
            problem = f"a nested function can only call those above it; move {shown(name)} out"
            raise body.refusal(problem)
        raise body.refusal(f"{shown(name)} may have no value here; assign it before")
    try:
        return constant(body, body.source.lookup(name), name)
    except KeyError:
        raise body.refusal(f"'{name}' is not defined") from None


def static_value(body: Body, node: ast.expr) -> Any:
    """What a name or a chain of names stands for, if that is static, and else None."""
    if isinstance(node, Done):
        return constant_in(node.done) if is_static(node.done) else None
    if isinstance(node, ast.Attribute):
        holder = static_value(body, node.value)
        return getattr(holder, node.attr, None) if isinstance(holder, ModuleType | type) else None
    if not isinstance(node, ast.Name):
        return None
    if node.id in body.flow.names or node.id in _assigned_in(body.source.tree):
        return static_in(body.flow.names.get(node.id))
    try:
        found = body.source.lookup(node.id)
    except KeyError:
        return None
    return found if callable(found) or isinstance(found, ModuleType) else None
