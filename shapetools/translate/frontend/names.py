"""What a name stands for if it is no variable."""

import ast
import functools
from types import ModuleType
from typing import Any

from shapetools.translate.frontend.body import Body, Done
from shapetools.translate.frontend.constants import constant
from shapetools.translate.frontend.variables import read, shown
from shapetools.translate.sources import stored_names
from shapetools.translate.tree import Constant, Expr
from shapetools.translate.types import Static


@functools.lru_cache(256)
def _assigned_in(function: ast.FunctionDef) -> frozenset[str]:
    inner = [node for node in ast.walk(function) if isinstance(node, ast.FunctionDef)][1:]
    nested = stored_names(*inner)
    names = stored_names(function)
    return frozenset(
        [*(x for x in names if names.count(x) > nested.count(x)), *(x.name for x in inner)]
    )


def value_of_name(body: Body, name: str) -> Expr:
    if name in body.flow.names:
        return read(body, name)
    if name in _assigned_in(body.source.tree) or "$" in name:
        is_function = any(getattr(one, "name", "") == name for one in ast.walk(body.source.tree))
        if is_function and body.outer:
            raise body.refusal(
                f"a nested function can only call those above it; move {shown(name)} out"
            )
        raise body.refusal(f"{shown(name)} may have no value here; assign it before")
    try:
        return constant(body, body.source.lookup(name), name)
    except KeyError:
        raise body.refusal(f"'{name}' is not defined") from None


def static_value(body: Body, node: ast.expr) -> Any:
    """What a name or a chain of names stands for, if that is static, and else None."""
    if isinstance(node, Done):
        is_static = isinstance(node.done, Constant) and isinstance(node.done.type, Static)
        return node.done.value if is_static else None  # type: ignore[attr-defined]
    if isinstance(node, ast.Attribute):
        holder = static_value(body, node.value)
        return getattr(holder, node.attr, None) if isinstance(holder, ModuleType | type) else None
    if not isinstance(node, ast.Name):
        return None
    if node.id in body.flow.names or node.id in _assigned_in(body.source.tree):
        return getattr(body.flow.names.get(node.id), "value", None)
    try:
        found = body.source.lookup(node.id)
    except KeyError:
        return None
    return found if callable(found) or isinstance(found, ModuleType) else None
