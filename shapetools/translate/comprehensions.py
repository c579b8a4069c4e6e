"""Comprehensions, and the built-in functions that go over a list."""

import ast
from collections.abc import Callable
from typing import Any

from shapetools.translate import integers
from shapetools.translate.arguments import builtin_called
from shapetools.translate.body import Body, NotYetKnown
from shapetools.translate.code import SUM, Expr, compound, negation, truth
from shapetools.translate.coercion import coerce, declaration, unwrap
from shapetools.translate.conditions import condition
from shapetools.translate.flow import Variable, merge
from shapetools.translate.loops import for_each, iteration, predicate
from shapetools.translate.sequences import copy_of
from shapetools.translate.sources import stored_names
from shapetools.translate.types import (
    BOOL,
    NEVER,
    Incompatible,
    Int,
    List,
    Maybe,
    owned,
    spell,
)
from shapetools.translate.variables import share

Comprehension = ast.ListComp | ast.GeneratorExp


def comprehension(body: Body, node: Comprehension, hint: str = "") -> Expr:
    result = body.function.variables.setdefault(("", node), Variable(List(NEVER)))
    name, type = body.new_name(hint or "items"), result.type
    assert isinstance(type, List)

    def add() -> None:
        item = body.expression(node.elt)
        share(body, node.elt)
        try:
            spell(item.type)
            body.grow(result, List(owned(item.type)))
        except Incompatible:
            raise body.refusal("no one C++ type holds these items", node.elt) from None
        if result.type == type:
            body.lines.append(f"{name}.push_back({coerce(body, item, type.item).code});")

    body.lines.append(declaration(body, name, type, None))
    _nest(body, node, node.generators, add)
    return Expr(name, result.type, is_fresh=True)


def _nest(
    body: Body, node: Comprehension, generators: list[ast.comprehension], add: Callable[[], None]
) -> None:
    """Its variables are its own, so those that they hide come back."""
    if not generators:
        return add()
    first, *rest = generators

    def once() -> bool:
        _if_all(body, first.ifs, lambda: _nest(body, node, rest, add))
        return True

    hidden = {name: body.flow.names.get(name) for name in stored_names(first.target)}
    for_each(body, first.target, first.iter, [node.elt, *first.ifs, *rest], once)
    body.flow.names |= {name: binding for name, binding in hidden.items() if binding}
    return None


def _if_all(body: Body, tests: list[ast.expr], then: Callable[[], None]) -> None:
    if not tests:
        return then()
    test = condition(
        body, tests[0] if len(tests) == 1 else _at(ast.BoolOp(ast.And(), tests), tests[0])
    )
    if test.if_true:
        body.flow = test.if_true
        with body.nested() as lines:
            then()
        body.lines.append(compound(f"if ({test.value.code})", lines))
    body.flow = merge(test.if_true and body.flow, test.if_false) or body.flow
    return None


def _at(node: Any, place: ast.AST) -> Any:
    return ast.fix_missing_locations(ast.copy_location(node, place))


def _as_comprehension(body: Body, node: ast.expr) -> Comprehension:
    """The same one in each round, since what is inferred is kept by its nodes."""
    if isinstance(node, Comprehension):
        return node
    if node not in body.unit.spelled_out:
        source = ast.comprehension(ast.Name("item", ast.Store()), node, [], 0)
        made = ast.GeneratorExp(ast.Name("item", ast.Load()), [source])
        body.unit.spelled_out[node] = _at(made, node)
    return body.unit.spelled_out[node]


def to_list(body: Body, node: ast.expr) -> Expr:
    is_adaptor = builtin_called(body, node) in ("range", "reversed", "zip", "enumerate")
    if is_adaptor or isinstance(node, ast.GeneratorExp):
        return comprehension(body, _as_comprehension(body, node))
    return copy_of(body, body.operand(node))


def quantified(body: Body, argument: ast.expr, is_all: bool) -> Expr:
    """`all` or `any`."""
    node, effects = _as_comprehension(body, argument), body.effects

    if any(isinstance(one, ast.NamedExpr) for one in ast.walk(node)):
        raise body.refusal("`:=` inside `any` or `all` is not translated; write a `for` statement")

    def over(generators: list[ast.comprehension]) -> Expr:
        first, *rest = generators
        items = iteration(body, first.iter, is_adapted=bool(rest))
        if items.is_empty:
            return Expr(f"bool({truth(is_all).code})", BOOL)
        if not items.code:
            raise body.refusal("a range with a step needs a `for` statement here", first.iter)
        code = predicate(body, first.target, items, node, lambda: holds(first.ifs, rest))
        name = "all_of" if is_all else "any_of"
        opposite = None if is_all else Expr(f"llvm::none_of({items.code}, {code})", BOOL)
        return Expr(f"llvm::{name}({items.code}, {code})", BOOL, opposite=opposite)

    def holds(tests: list[ast.expr], rest: list[ast.comprehension]) -> Expr:
        for one in tests:
            test = condition(body, one)
            if test.if_true is None:
                return truth(is_all)
            body.flow, skip = test.if_true, f"return {truth(is_all).code};"
            body.lines.append(compound(f"if ({negation(test.value).code})", [skip]))
        return over(rest) if rest else condition(body, node.elt).value

    result = over(node.generators)
    if body.effects != effects:
        raise body.refusal("this has an effect inside `any` or `all`; write a `for` statement")
    return result


def reduced(body: Body, argument: ast.expr, name: str, start: Expr | None) -> Expr:
    """`sum`, `prod`, `min` or `max` of integers. For the last two, `start` is the default."""
    node, is_extremum = _as_comprehension(body, argument), name in ("min", "max")
    total = body.function.variables.setdefault((name, node), Variable())
    first = start or (None if is_extremum else integers.literal(int(name == "prod")))
    if first:
        first = integers.number(body, first)
        body.grow(total, integers.bounds(first))
    type = total.type
    so_far = Expr(body.new_name({"sum": "sum", "prod": "product"}.get(name, f"{name}imum")), type)

    def add() -> None:
        item = integers.number(body, body.operand(node.elt))
        if not isinstance(item.type, Int):
            raise body.refusal(f"{name} is translated for integers only; write a loop", node.elt)
        if not is_extremum:
            item = integers.arithmetic(
                body, so_far, ast.Add() if name == "sum" else ast.Mult(), item
            )
        body.grow(total, item.type)
        if total.type != type:
            return
        item = coerce(body, body.named(item) if is_extremum else item, type)
        update = f"{so_far.code} = {item.code};"
        is_better = f"{item.within(SUM)} {'<' if name == 'min' else '>'} *{so_far.code}"
        test = f"if (!{so_far.code} || {is_better})"
        body.lines.append(compound(test, [update]) if is_extremum else update)

    stored = Maybe(type) if is_extremum else type
    body.lines.append(declaration(body, so_far.code, stored, None if is_extremum else first))
    _nest(body, node, node.generators, add)
    if type is NEVER or total.type != type:
        raise NotYetKnown
    if is_extremum and first:
        return Expr(f"{so_far.code}.value_or({coerce(body, first, type).code})", type)
    return unwrap(body, so_far._replace(type=stored))
