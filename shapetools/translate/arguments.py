"""Matches the arguments of a call with parameters."""

import ast
import builtins
from collections.abc import Sequence

from shapetools.translate.body import Body
from shapetools.translate.code import Expr


def builtin_called(body: Body, node: ast.expr) -> str | None:
    """The name of the built-in function, if `node` calls one."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return None
    name = node.func.id
    if name in body.unit.python_locals(body.function) or name in body.flow.names:
        return None
    return name if body.unit.global_value(body, name) is vars(builtins).get(name, body) else None


def bind_arguments(
    body: Body, call: ast.Call, names: Sequence[str], required: int | None = None
) -> dict[str, ast.expr]:
    """In the order in which they are written. The first `required` names must be given."""
    required = len(names) if required is None else required
    callee, keywords = ast.unparse(call.func), {one.arg: one.value for one in call.keywords}
    if None in keywords:
        raise body.refusal("`**` is not translated; write each keyword out", call)
    missing = len([name for name in names[:required] if name not in keywords])
    positional = _spread(body, call.args, missing)
    if len(positional) > len(names):
        raise body.refusal(f"{callee} is translated with at most {len(names)} argument(s)", call)
    bound = dict(zip(names, positional, strict=False))
    for name, value in keywords.items():
        if name not in names or name in bound:
            hint = "; write `with rewriter.before(op):` around it" if name == "ip" else ""
            raise body.refusal(f"the argument '{name}' of {callee} is not translated{hint}", value)
        bound[str(name)] = value
    for name in set(names[:required]).difference(bound):
        raise body.refusal(f"{callee} lacks its argument '{name}'", call)
    return bound


def evaluated(body: Body, bound: dict[str, ast.expr]) -> dict[str, Expr]:
    return dict(zip(bound, body.operands(list(bound.values())), strict=True))


def _spread(body: Body, arguments: list[ast.expr], needed: int) -> list[ast.expr]:
    """`*values` stands for one item, or for as many as are missing if it is the only one."""
    starred = [one for one in arguments if isinstance(one, ast.Starred)]
    count = needed - len(arguments) + 1 if len(starred) == 1 else 1
    if len(starred) > 1 and needed != len(arguments):
        raise body.refusal(
            "it is not known how many items each `*` has; index the lists", starred[0]
        )
    spread: list[ast.expr] = []
    for one in arguments:
        if not isinstance(one, ast.Starred):
            spread.append(one)
            continue
        if any(isinstance(inner, ast.Call) for inner in ast.walk(one)):
            raise body.refusal("give this list a name before it is spread with `*`", one)
        size = ast.parse(f"assert len({ast.unparse(one.value)}) == {count}").body[0]
        items = [ast.Subscript(one.value, ast.Constant(at), ast.Load()) for at in range(count)]
        for node in (inner for made in (size, *items) for inner in ast.walk(made)):
            ast.copy_location(node, one)
        body.unit.statement(body, size)
        spread += items
    return spread
