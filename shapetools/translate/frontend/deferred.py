"""Functions and classes as values, which C++ lacks. Each is expanded where it is called."""

import ast
import copy
from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Choice(Local):
    """One of several, by a key that is known when the rule runs."""

    options: tuple[tuple[Any, Any], ...]
    """Keys and values. The last value is also that of any other key."""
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


def call_choice(body: Body, chosen: Choice, call: ast.Call, method: str = "") -> Expr:
    steps, holes = Steps(body), dict[str, Any](key=chosen.key)
    call = named_arguments(body, steps, call)
    for at, (key, value) in enumerate(chosen.options):
        callee: ast.expr = quoted_at(Done(static(value)), call)
        callee = quoted_at(ast.Attribute(callee, method, ast.Load()), call) if method else callee
        holes[f"call{at}"] = quoted_at(ast.Call(callee, call.args, call.keywords), call)
        holes[f"key{at}"] = constant(body, key)
    keys = (key for key, _ in chosen.options)
    tests = ["key" if key is True else f"key == key{at}" for at, key in enumerate(keys)]
    text = "".join(f"call{at} if {test} else " for at, test in enumerate(tests[:-1]))
    return steps.giving(body.quoted(f"{text}call{len(tests) - 1}", **holes))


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
