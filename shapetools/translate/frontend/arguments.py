"""Matches the arguments of a call with parameters."""

import ast
from collections.abc import Sequence

from shapetools.translate.frontend.body import Body, Done, Steps
from shapetools.translate.syntax import attribute_in, elements_in, name_in
from shapetools.translate.traversal import walk
from shapetools.translate.tree import MUTATIONS, Call, Expr, Intrinsic, is_operator
from shapetools.translate.types import Static, Tuple, known


def bind_arguments(
    body: Body, call: ast.Call, names: Sequence[str], required: int | None = None
) -> dict[str, ast.expr]:
    """In the order in which they are written. The first `required` names must be given."""
    required = len(names) if required is None else required
    callee = attribute_in(call.func) or name_in(call.func) or "this function"
    keywords = {one.arg: one.value for one in call.keywords}
    if None in keywords:
        raise body.refusal("`**` is not translated; write each keyword out", call)
    missing = len([name for name in names[:required] if name not in keywords])
    is_open = required < len(names) and "loc" not in names  # A builder's options are keywords.
    positional = spread(body, call.args, None if is_open else missing)
    if len(positional) > len(names):
        raise body.refusal(f"{callee} is translated with at most {len(names)} argument(s)", call)
    bound = dict(zip(names, positional, strict=False))
    for name, value in keywords.items():
        if name not in names or name in bound:
            hint = "; write `with rewriter.before(op):` around it" if name == "ip" else ""
            raise body.refusal(f"the argument '{name}' of {callee} is not translated{hint}", value)
        bound[str(name)] = value
    for name in names[:required]:
        if name not in bound:
            raise body.refusal(f"{callee} lacks its argument '{name}'", call)
    return bound


def evaluated(body: Body, bound: dict[str, ast.expr]) -> dict[str, Expr]:
    return {name: body.expression(node) for name, node in bound.items()}


def arguments_of(body: Body, call: ast.Call, names: str, required: int | None = None) -> list[Expr]:
    """For a function whose arguments are only ever given in their order."""
    bound = bind_arguments(body, call, names.split(), required)
    return [body.expression(bound[name]) for name in names.split() if name in bound]


def in_source_order(steps: Steps, given: dict[str, Expr], order: Sequence[str]) -> None:
    """Evaluates the arguments up front, if their order matters and is not that of `order`."""
    active = [name for name, value in given.items() if may_have_effect(value)]
    has_statics = any(isinstance(given[name].type, Static) for name in active)
    if has_statics or active != [name for name in order if name in active]:
        given.update({name: steps.named(given[name], name) for name in active})


def may_have_effect(value: Expr) -> bool:
    return any(
        isinstance(node, Call)
        or (isinstance(node, Intrinsic) and (node.operation.effect or node.operation.mutates))
        or (is_operator(node, *MUTATIONS))
        for node in walk(value)
    )


def spread(body: Body, arguments: list[ast.expr], needed: int | None) -> list[ast.expr]:
    """`*values` stands for a tuple's items, or else for as many as are missing."""
    found: list[ast.expr] = []
    starred = [one for one in arguments if isinstance(one, ast.Starred)]
    for one in arguments:
        if not isinstance(one, ast.Starred):
            found.append(one)
            continue
        type = body.expression(one.value).type
        if isinstance(type, Tuple) and type.python is not range:
            count = len(type.items)
        elif size := known(body.quoted("len(list(items))", items=one.value).type):
            count = size
        elif needed is not None and (len(starred) == 1 or needed == len(arguments)):
            count = needed - len(arguments) + 1
        else:
            count = 0
        if count < 1:
            raise body.refusal("it is not known how many items `*` has; index the list", one)
        found += _items_of(body, one, count)
    return found


def _items_of(body: Body, node: ast.Starred, count: int) -> list[ast.expr]:
    """The first item's expression unpacks them all."""
    outer, body.node = body.node, node
    names, steps = ", ".join(f"_item{at or ''}" for at in range(count)), Steps(body)
    (unpacking,) = body.quote(f"[{names}] = items", items=node.value)
    assert isinstance(unpacking, ast.Assign)
    body.block([unpacking], steps.statements)
    first, *rest = map(body.expression, elements_in(unpacking.targets[0]))
    body.node = outer
    return [ast.copy_location(Done(one), node) for one in (steps.giving(first), *rest)]
