"""Functions and classes as values, which C++ lacks. Each is expanded where it is called."""

import ast
import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from shapetools.translate.frontend.arguments import bind_arguments
from shapetools.translate.frontend.body import Body, Done, Local, Steps, static
from shapetools.translate.frontend.constants import constant
from shapetools.translate.syntax import (
    find_all,
    parameter_names,
    quoted_at,
    rename,
    stored_names,
    substituted,
)
from shapetools.translate.tree import Constant, Expr
from shapetools.translate.types import Static


@dataclass(frozen=True)
class Choice(Local):
    """One of several, by a key that is known when the rule runs."""

    options: tuple[tuple[Any, Any], ...]
    """Keys and values. The key is one of these."""
    place: str
    key: Expr = field(compare=False)
    __name__ = "a choice of functions"


@dataclass(frozen=True)
class Partial(Local):
    """What `functools.partial` gives."""

    place: str
    call: ast.Call = field(compare=False)
    __name__ = "partial(...)"


@dataclass(frozen=True)
class Inline(Local):
    """A lambda, or a nested function that only returns an expression."""

    node: ast.Lambda | ast.FunctionDef
    __name__ = "a function"


def choice(body: Body, key: Expr, options: list[tuple[Any, Any]]) -> Expr:
    steps = Steps(body)
    key = key if isinstance(key, Constant) else steps.spilled(key, "key")
    return steps.giving(static(Choice(tuple(options), body.place(), key)))


def named_arguments(body: Body, steps: Steps, call: ast.Call) -> ast.Call:
    """The same call, whose arguments have been evaluated and can be used again."""

    def named(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Starred):
            return ast.copy_location(ast.Starred(named(node.value), node.ctx), node)
        if isinstance(node, ast.Lambda):
            return node
        return quoted_at(Done(steps.repeatable(body.expression(node))), node)

    arguments = list(map(named, call.args))
    keywords = [ast.keyword(one.arg, named(one.value)) for one in call.keywords]
    return ast.copy_location(ast.Call(call.func, arguments, keywords), call)


def _chosen(body: Body, chosen: Choice, side: Callable[[Any], ast.expr | Expr]) -> Expr:
    """What `side` makes of the value that belongs to the key."""
    values = [value for _, value in chosen.options]
    *others, last = (one for at, one in enumerate(values) if not any(one is x for x in values[:at]))
    holes: dict[str, Any] = {"key": chosen.key, "last": side(last)}
    holes |= {f"key{at}": constant(body, key) for at, (key, _) in enumerate(chosen.options)}
    text = ""
    for number, value in enumerate(others):
        keys = [(at, key) for at, (key, one) in enumerate(chosen.options) if one is value]
        test = " or ".join("key" if key is True else f"key == key{at}" for at, key in keys)
        holes[f"side{number}"] = side(value)
        text += f"side{number} if {test} else "
    return body.quoted(f"{text}last", **holes)


def call_choice(body: Body, chosen: Choice, call: ast.Call, method: str = "") -> Expr:
    steps = Steps(body)
    named = named_arguments(body, steps, call)

    def call_of(value: Any) -> ast.expr:
        callee: ast.expr = quoted_at(Done(static(value)), call)
        callee = quoted_at(ast.Attribute(callee, method, ast.Load()), call) if method else callee
        return quoted_at(ast.Call(callee, named.args, named.keywords), call)

    return steps.giving(_chosen(body, chosen, call_of))


def part_of(body: Body, chosen: Choice, part: int | str) -> Expr:
    """An item or an attribute of whichever is chosen."""
    try:
        options = [
            (key, one[part] if isinstance(part, int) else getattr(one, part))
            for key, one in chosen.options
        ]
    except (AttributeError, IndexError, TypeError):
        raise body.refusal(f"not every entry of the table has {part!r}") from None
    found = replace(chosen, options=tuple(options))
    if any(isinstance(constant(body, one).type, Static) for _, one in options):
        return static(found)
    return _chosen(body, found, lambda value: constant(body, value))


def partial(body: Body, call: ast.Call) -> Expr:
    if not call.args:
        raise body.refusal("partial takes a function first")
    steps = Steps(body)

    def held(node: ast.expr) -> ast.expr:
        return quoted_at(Done(steps.spilled(body.expression(node), "")), node)

    function, *arguments = map(held, call.args)
    keywords = [ast.keyword(one.arg, held(one.value)) for one in call.keywords]
    return steps.giving(static(Partial(body.place(), ast.Call(function, arguments, keywords))))


def call_partial(body: Body, made: Partial, call: ast.Call) -> Expr:
    keywords = {one.arg: one for one in (*made.call.keywords, *call.keywords)}
    whole = ast.Call(made.call.func, [*made.call.args, *call.args], list(keywords.values()))
    return body.expression(quoted_at(whole, call))


def returned_by(node: ast.Lambda | ast.FunctionDef) -> ast.expr | None:
    """If that is all that it does."""
    if isinstance(node, ast.Lambda):
        return node.body
    first = node.body[ast.get_docstring(node) is not None :][:1]
    return first[0].value if first and isinstance(first[0], ast.Return) else None


def call_inline(body: Body, function: Inline, call: ast.Call) -> Expr:
    steps, value = Steps(body), copy.deepcopy(returned_by(function.node))
    assert value
    bound = bind_arguments(body, named_arguments(body, steps, call), parameter_names(function.node))
    body.quotes[body.place(), "inline"] += 1
    own = {*stored_names(value), *(one.arg for one in find_all(ast.arg, value))}
    suffix = f"${body.place()}:{body.quotes[body.place(), 'inline']}"
    rename([value], own - bound.keys(), suffix)
    return steps.giving(body.expression(substituted(value, bound)))
