"""Translates f-strings, `str`, and the reason that a pattern gives for declining."""

import ast

from shapetools.translate.frontend.body import Body
from shapetools.translate.frontend.constants import python_value
from shapetools.translate.spelling import describe
from shapetools.translate.tree import Constant, Expr, P, literal
from shapetools.translate.types import (
    STRING,
    Closure,
    Dict,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Static,
    Tuple,
    Type,
    present,
)

_PRINTED_ALIKE = ("Type", "Attribute", "AffineMap", "AffineExpr")


def reason(body: Body, node: ast.expr) -> list[Expr]:
    """The pieces of a reason to decline, which need not read as they do in Python."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return reason(body, node.left) + reason(body, node.right)
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return [_shown(body, x.value if isinstance(x, ast.FormattedValue) else x) for x in parts]


def _shown(body: Body, node: ast.expr) -> Expr:
    value = body.expression(node)
    type = present(value.type)
    if isinstance(type, Static):
        return literal(getattr(type.value, "__name__", str(type.value)))
    is_nested = isinstance(type, List) and isinstance(type.item, List | Tuple | Maybe | Op)
    if is_nested or isinstance(type, Tuple | Dict | Closure):
        return literal(f"`{ast.unparse(node).partition('$')[0]}`")
    return value


def f_string(body: Body, node: ast.JoinedStr) -> Expr:
    pieces = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue) and (part.conversion != -1 or part.format_spec):
            raise body.refusal("`!` and `:` in an f-string are translated only in `decline`")
        pieces.append(body.expression(part.value if isinstance(part, ast.FormattedValue) else part))
    return joined(body, pieces)


def joined(body: Body, pieces: list[Expr]) -> Expr:
    """`str` of each, one after the other."""
    for piece in pieces:
        if not _is_printed_alike(piece.type):
            problem = f"C++ prints {describe(piece.type)} in another way"
            raise body.refusal(f"{problem}; build the type or the attribute with `get`")
    if all(isinstance(one, Constant) for one in pieces):
        return literal("".join(str(python_value(one)) for one in pieces))
    return body.operator(P.FORMAT, STRING, *pieces)


def _is_printed_alike(type: Type) -> bool:
    if isinstance(type, List):
        return type.python == "list" and isinstance(type.item, Int)
    if isinstance(type, Handle):
        return type.family in _PRINTED_ALIKE
    return isinstance(type, Int) or type is STRING
