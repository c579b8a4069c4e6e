"""Translates loops. A body is translated again until the facts at its entry reach a fixed point."""

import ast
from collections.abc import Callable
from typing import Any

from shapetools.translate.frontend import assignments, comprehensions, operators, sequences
from shapetools.translate.frontend.body import AlreadyRefused, Body, Steps
from shapetools.translate.frontend.constants import python_value
from shapetools.translate.frontend.flow import Flow, Refused, merge
from shapetools.translate.frontend.names import static_value
from shapetools.translate.frontend.variables import define, forget
from shapetools.translate.syntax import elements_in, find_all, has_star, mentions, stored_names
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Aggregate,
    Assign,
    Constant,
    Evaluate,
    Expr,
    For,
    If,
    Jump,
    Load,
    P,
    Scope,
    Statement,
    Variable,
    While,
    is_operator,
    literal,
    load,
)
from shapetools.translate.types import BOOL, NEVER, STRING, Int, Static, Tuple, Type, known, present


def _repeat(body: Body, once: Callable[[], bool]) -> tuple[Flow, Flow | None, list[Flow]]:
    """Gives the flows at the start of the body, at its end, and at each `break`."""
    entry, quotes, unit = body.flow, body.quotes.copy(), body.unit
    refusals, unknown = len(unit.refusals), len(unit.unknown)
    while True:
        body.flow = entry.copy()
        body.rewind_quotes(quotes)
        body.retract(refusals, unknown)
        body.loops.append(([], []))
        try:
            end = body.flow if once() else None
        finally:
            breaks, continues = body.loops.pop()
        for flow in continues:
            end = merge(end, flow)
        again = merge(entry, end, widening=True) or entry
        if again == entry:
            return entry, end, breaks
        entry = again


def _leave(body: Body, normally: Flow | None, breaks: list[Flow]) -> bool:
    for flow in breaks:
        normally = merge(normally, flow)
    body.flow = normally or body.flow
    return normally is not None


def with_else(body: Body, node: ast.For | ast.While, into: list[Statement]) -> bool:
    """What follows `else` runs unless the loop is left by `break`."""
    completed, otherwise = body.temporary("completed", BOOL), list[Statement]()
    into.append(Assign([completed], literal(True), span=body.span))
    is_left, breaks = _loop(body, node, into, completed)
    reached = is_left and body.block(node.orelse, otherwise)
    into.append(If(load(completed), otherwise, span=body.span))
    return _leave(body, body.flow if reached else None, breaks)


def plain(body: Body, node: ast.For | ast.While, into: list[Statement]) -> bool:
    is_left, breaks = _loop(body, node, into, None)
    return _leave(body, body.flow if is_left else None, breaks)


def _loop(
    body: Body, node: ast.For | ast.While, into: list[Statement], completed: Variable | None
) -> tuple[bool, list[Flow]]:
    """Gives whether it can end without a `break`, and the flow at each."""
    if isinstance(node, ast.For):
        cursor = static_value(body, node.iter)
        if not isinstance(cursor, sequences.Cursor):
            return _for(body, node, into, completed)
        more, item = comprehensions.has_more(body, cursor), comprehensions.advanced(body, cursor)
        text = "while more:\n  target = item\n  rest"
        (loop,) = body.quote(text, more=more, item=item, target=node.target, rest=node.body)
        assert isinstance(loop, ast.While)
        node = loop
    made, after = While(literal(True), [], span=body.span), None

    def once() -> bool:
        nonlocal after
        test = body.condition(node.test)
        made.test, made.body, after = test.value, [], test.if_false
        body.flow = test.if_true or body.flow
        return test.if_true is not None and body.block(node.body, made.body)

    _, _, breaks = _repeat(body, once)
    _mark_breaks(made.body, completed)
    into.append(made)
    body.flow = after or body.flow
    return after is not None, breaks


def _mark_breaks(statements: list[Statement], completed: Variable | None) -> None:
    for at, statement in reversed(list(enumerate(statements))):
        match statement:
            case Jump("break") if completed:
                statements.insert(at, Assign([completed], literal(False)))
            case If():
                _mark_breaks(statement.then, completed)
                _mark_breaks(statement.otherwise, completed)
            case Scope():
                _mark_breaks(statement.body, completed)


def _iterable(body: Body, steps: Steps, node: ast.expr) -> Expr:
    value = steps.flattened(body.expression(node))
    if sequences.is_range(value) and isinstance(present(value.type), Tuple):
        return sequences.counted(body, *sequences.parts_of(body, steps, value))
    if is_operator(value, P.REVERSED):
        inner = value.operands[0]
        if is_operator(inner, P.RANGE):
            start, stop = (_less_one(body, one) for one in inner.operands[:2])
            return sequences.counted(body, stop, start, literal(-1))
    return steps.flattened(sequences.as_list(body, value))


def _less_one(body: Body, value: Expr) -> Expr:
    if (number := known(value.type)) is not None:
        return literal(number - 1)
    return operators.arithmetic(body, value, P.SUB, literal(1))


def _from_zero(body: Body, node: ast.For) -> ast.For:
    """`enumerate(items, start)` counts from 0 in C++."""
    call, targets = node.iter, elements_in(node.target)
    if not isinstance(call, ast.Call) or static_value(body, call.func) is not enumerate:
        return node
    start = [*call.args[1:], *(one.value for one in call.keywords if one.arg == "start")]
    if not (start and call.args and isinstance(start[0], ast.Constant) and len(targets) == 2):
        return node
    text = "for _index, item in enumerate(items):\n  position = _index + start\n  rest"
    holes = {"position": targets[0], "item": targets[1], "items": call.args[0], "start": start[0]}
    (loop,) = body.quote(text, rest=node.body, **holes)
    assert isinstance(loop, ast.For)
    return loop


def _for(
    body: Body, node: ast.For, into: list[Statement], completed: Variable | None
) -> tuple[bool, list[Flow]]:
    steps, node = Steps(body, into), _from_zero(body, node)
    try:
        items = _iterable(body, steps, node.iter)
    except AlreadyRefused:
        body.flow.names |= dict.fromkeys(stored_names(node.target), Refused)
        return True, _repeat(body, lambda: body.block(node.body, []))[2]
    item = sequences.item_of(items)
    if item is NEVER:
        into.append(Evaluate(items, span=body.span))
        return True, []
    size = sequences.length(body, clone(items)).type if sequences.is_measurable(items) else None
    made = For([], items, [], isinstance(size, Int) and size.low > 0, span=body.span)

    def once() -> bool:
        made.body = []
        made.targets, stores = _targets(body, node.target, item)
        for target, part in stores:
            assignments.store_part(body, made.body, target, part)
        return body.block(node.body, made.body)

    entry, end, breaks = _repeat(body, once)
    _mark_breaks(made.body, completed)
    into.append(made)
    body.flow = end if made.is_nonempty and end else entry
    return True, breaks


def _targets(body: Body, target: ast.expr, item: Type) -> tuple[list[Variable], assignments.Stores]:
    listed = elements_in(target)
    if isinstance(item, Tuple) and not has_star(listed) and len(listed) == len(item.items) > 1:
        return assignments.targets_for(body, listed, item)
    if isinstance(target, ast.Name) and not (isinstance(item, Tuple) and item.spelling):
        return [define(body, target, item)], []
    variable = body.temporary("items" if listed else "", item)
    variable.type = item if isinstance(item, Tuple) else variable.type
    return [variable], [(target, Load(item, variable, span=body.span))]


def static_items(body: Body, node: ast.For) -> list[Any] | None:
    """Of a loop that must be unrolled, as it goes over classes, functions or names."""
    listed = node.iter
    match listed:
        case ast.Call(func=ast.Attribute(table, "items" | "values")):
            listed = table
    is_written_out = isinstance(listed, ast.Tuple | ast.List) and all(
        isinstance(one, ast.Name | ast.Attribute | ast.Constant | ast.Tuple) for one in listed.elts
    )
    if not (is_written_out or isinstance(listed, ast.Name | ast.Constant)):
        return None
    try:
        if not (is_written_out or isinstance(body.expression(listed), Constant | Aggregate)):
            return None
        value = body.expression(node.iter)
    except AlreadyRefused:
        return None
    items = value.items if isinstance(value, Aggregate) else []
    if items and all(isinstance(one, Constant) and one.type is STRING for one in items):
        return list(map(python_value, items)) if _gives_member_names(body, node) else None
    found = python_value(value) if isinstance(value, Constant) else None
    has_classes = isinstance(found, dict) and any(map(callable, found))
    return list(found or ()) if has_classes or isinstance(found, str | tuple | list) else None


def _gives_member_names(body: Body, loop: ast.For) -> bool:
    calls = (x for x in find_all(ast.Call, *loop.body) if static_value(body, x.func) is getattr)
    return any(mentions(name, call) for call in calls for name in stored_names(loop.target))


def bind_static(body: Body, target: ast.expr, value: object) -> None:
    names = target.elts if isinstance(target, ast.Tuple) else None
    if isinstance(target, ast.Name):
        forget(body, target.id)
        body.flow.names[target.id] = Static(value)
    elif names is not None and isinstance(value, tuple) and len(value) == len(names):
        for pair in zip(names, value, strict=True):
            bind_static(body, *pair)
    else:
        raise body.refusal("give each item one name", target)
