"""Loops. A body is translated until what holds on entry also holds when it comes round."""

import ast
from collections.abc import Callable
from typing import Any

from shapetools.translate.frontend import assignments, comprehensions, operators, sequences
from shapetools.translate.frontend.body import AlreadyRefused, Body, Steps
from shapetools.translate.frontend.constants import python_value
from shapetools.translate.frontend.flow import Flow, Refused, merge, path_of
from shapetools.translate.frontend.names import static_value
from shapetools.translate.frontend.variables import define, forget
from shapetools.translate.sources import mentions, stored_names
from shapetools.translate.tree import (
    Aggregate,
    Assign,
    Constant,
    Evaluate,
    Expr,
    For,
    If,
    Load,
    Operator,
    P,
    Statement,
    Variable,
    While,
    clone,
    literal,
    load,
)
from shapetools.translate.types import BOOL, NEVER, STRING, Int, Static, Tuple, known, present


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
        if isinstance(cursor := static_value(body, node.iter), sequences.Cursor):
            more, item = (
                comprehensions.has_more(body, cursor),
                comprehensions.advanced(body, cursor),
            )
            text = "while more:\n  target = item\n  rest"
            (node,) = body.quote(text, more=more, item=item, target=node.target, rest=node.body)  # type: ignore[assignment]
        else:
            return _for(body, node, into, completed)
    assert isinstance(node, ast.While)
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
        if completed and getattr(statement, "keyword", "") == "break":
            statements.insert(at, Assign([completed], literal(False)))
        elif not isinstance(statement, For | While):
            for name in ("then", "otherwise", "body"):
                _mark_breaks(getattr(statement, name, []), completed)


def _iterable(body: Body, steps: Steps, node: ast.expr) -> Expr:
    value = steps.flattened(body.expression(node))
    if sequences.is_range(value) and isinstance(present(value.type), Tuple):
        return sequences.counted(body, *sequences.parts_of(body, steps, value))
    if isinstance(value, Operator) and value.primitive is P.REVERSED:
        inner = value.operands[0]
        if isinstance(inner, Operator) and inner.primitive is P.RANGE:
            start, stop = (_less_one(body, one) for one in inner.operands[:2])
            return sequences.counted(body, stop, start, literal(-1))
    return steps.flattened(sequences.as_list(body, value))


def _less_one(body: Body, value: Expr) -> Expr:
    number = known(value.type)
    return (
        operators.arithmetic(body, value, P.SUB, literal(1))
        if number is None
        else literal(number - 1)
    )


def _from_one(body: Body, node: ast.For) -> ast.For:
    """`enumerate(items, start)` counts from 0 in C++."""
    call: Any = node.iter
    is_counted = isinstance(call, ast.Call) and static_value(body, call.func) is enumerate
    start = (
        [*call.args[1:], *(one.value for one in call.keywords if one.arg == "start")]
        if is_counted
        else []
    )
    if not (
        start
        and call.args
        and isinstance(start[0], ast.Constant)
        and len(getattr(node.target, "elts", ())) == 2
    ):
        return node
    position, item = node.target.elts  # type: ignore[attr-defined]
    text = "for _index, item in enumerate(items):\n  position = _index + start\n  rest"
    holes = {
        "item": item,
        "items": call.args[0],
        "position": position,
        "start": start[0],
        "rest": node.body,
    }
    return body.quote(text, **holes)[0]  # type: ignore[return-value]


def _for(
    body: Body, node: ast.For, into: list[Statement], completed: Variable | None
) -> tuple[bool, list[Flow]]:
    steps, node = Steps(body), _from_one(body, node)
    steps.statements = into
    try:
        items = _iterable(body, steps, node.iter)
    except AlreadyRefused:
        body.flow.names |= dict.fromkeys(stored_names(node.target), Refused)
        return True, _repeat(body, lambda: body.block(node.body, []))[2]
    item = sequences.item_of(items)
    if item is NEVER:
        into.append(Evaluate(items, span=body.span))
        return True, []
    is_sized = isinstance(items, Aggregate) or path_of(items)
    size = sequences.length(body, clone(items)).type if is_sized else None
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


def _targets(body: Body, target: ast.expr, item: Any) -> tuple[list[Variable], list[Any]]:
    listed = getattr(target, "elts", [])
    is_plain = not any(isinstance(one, ast.Starred) for one in listed)
    if isinstance(item, Tuple) and is_plain and len(listed) == len(item.items) > 1:
        return assignments.targets_for(body, listed, item)
    if isinstance(target, ast.Name) and not (isinstance(item, Tuple) and item.spelling):
        return [define(body, target, item)], []
    variable = body.temporary("items" if listed else "", item)
    variable.type = item if isinstance(item, Tuple) else variable.type
    return [variable], [(target, Load(item, variable, span=body.span))]


def static_items(body: Body, node: ast.For) -> list[Any] | None:
    """Of a loop that must be unrolled, as it goes over classes, functions or names."""
    listed = node.iter
    if (
        isinstance(listed, ast.Call)
        and isinstance(listed.func, ast.Attribute)
        and listed.func.attr in ("items", "values")
    ):
        listed = listed.func.value
    is_written_out = isinstance(listed, ast.Tuple | ast.List) and all(
        isinstance(one, ast.Name | ast.Attribute | ast.Constant | ast.Tuple) for one in listed.elts
    )
    if not (is_written_out or isinstance(listed, ast.Name | ast.Constant)):
        return None
    try:
        value = (
            body.expression(node.iter)
            if is_written_out or isinstance(body.expression(listed), Constant | Aggregate)
            else None
        )
    except AlreadyRefused:
        return None
    if (
        isinstance(value, Aggregate)
        and value.items
        and all(isinstance(x, Constant) and x.type is STRING for x in value.items)
    ):
        names = stored_names(node.target)
        calls = (
            one
            for statement in node.body
            for one in ast.walk(statement)
            if isinstance(one, ast.Call)
        )
        is_a_name = any(
            static_value(body, one.func) is getattr and any(mentions(x, one) for x in names)
            for one in calls
        )
        return list(map(python_value, value.items)) if is_a_name else None
    found = python_value(value) if isinstance(value, Constant) else None
    return (
        list(found)
        if isinstance(found, str | tuple | list)
        or (isinstance(found, dict) and any(map(callable, found)))
        else None
    )


def bind_static(body: Body, target: ast.expr, value: Any) -> None:
    if isinstance(target, ast.Name):
        forget(body, target.id)
        body.flow.names[target.id] = Static(value)
    elif (
        isinstance(target, ast.Tuple)
        and isinstance(value, tuple)
        and len(value) == len(target.elts)
    ):
        for pair in zip(target.elts, value, strict=True):
            bind_static(body, *pair)
    else:
        raise body.refusal("give each item one name", target)
