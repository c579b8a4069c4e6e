"""Picks the translation of an expression by its kind of node."""

import ast
from types import ModuleType
from typing import Any

from shapetools.translate import integers, members, rewriting, sequences
from shapetools.translate.body import ADAPTOR, CONSTANTS, Body, Given
from shapetools.translate.calls import call
from shapetools.translate.code import Expr, if_else
from shapetools.translate.coercion import choice, coerce, declaration, narrowed, truth_of, unwrap
from shapetools.translate.comprehensions import comprehension
from shapetools.translate.conditions import Test, as_value, condition, is_test
from shapetools.translate.constants import constant
from shapetools.translate.flow import merge
from shapetools.translate.types import (
    ATTRIBUTE,
    BOOL,
    NEVER,
    OP,
    STRING,
    Enum,
    Incompatible,
    List,
    Maybe,
    Static,
    Tuple,
    describe,
    join,
    present,
    spell,
    storable,
)
from shapetools.translate.variables import assign, read, share

_ADVICE: dict[type, tuple[str, str]] = {
    ast.Lambda: ("a lambda", "write a helper function"),
    ast.Dict: ("a dict", "write `if` statements, or use two lists"),
    ast.DictComp: ("a dict", "use two lists"),
    ast.Set: ("a set", "use a list"),
    ast.SetComp: ("a set", "use a list"),
    ast.JoinedStr: ("an f-string, unless it is the whole reason of `decline`,", "write an `if`"),
    ast.Starred: ("`*` here", "index the list"),
    ast.Yield: ("a generator", "return a list"),
    ast.YieldFrom: ("a generator", "return a list"),
}


def expression(body: Body, node: ast.expr) -> Expr:
    found = _expression(body, node)
    fact = body.flow.facts.get(ast.unparse(node)) if body.flow.facts else None
    return narrowed(body, found, fact) if fact and found.type is not NEVER else found


def _expression(body: Body, node: ast.expr) -> Expr:
    if is_test(node, body):
        return as_value(body, node)
    match node:
        case ast.Constant():
            return constant(body, node.value)
        case ast.Name():
            return _name(body, node.id)
        case ast.Attribute():
            return _attribute(body, node)
        case ast.Call():
            return call(body, node)
        case ast.List() | ast.Tuple():
            return sequences.display(body, node)
        case ast.ListComp():
            return comprehension(body, node)
        case ast.GeneratorExp():
            return comprehension(body, node)._replace(origin="iterator")
        case ast.Subscript():
            return _subscript(body, node)
        case ast.BinOp():
            left, right = body.operands([node.left, node.right])
            return operation(body, left, right, node.op)
        case ast.UnaryOp():
            return _unary(body, node)
        case ast.IfExp():
            return _either(body, condition(body, node.test), node.body, node.orelse)
        case ast.BoolOp():
            return _first_that_decides(body, node)
        case ast.NamedExpr():
            assign(body, node.target, body.expression(node.value))
            share(body, node.value)
            body.mutations += 1
            if (pending := body.flow.if_nothing) and pending[0] == ast.unparse(node.value):
                body.flow.if_nothing = node.target.id, pending[1]
            return read(body, node.target.id)
    what, advice = _ADVICE.get(type(node), ("this", "write it with `if`, `for` and lists"))
    raise body.refusal(f"{what} is not translated; {advice}")


def _name(body: Body, name: str) -> Expr:
    if name in body.flow.names:
        return read(body, name)
    if name in body.unit.python_locals(body.function):
        raise body.refusal(
            f"'{name}' may have no value here, or values of two types; assign it before"
        )
    return constant(body, body.unit.global_value(body, name), name)


def _attribute(body: Body, node: ast.Attribute) -> Expr:
    point = node.attr == "ref_operation" and rewriting.point_of(body, node.value)
    if point and point[0] == "after":
        body.function.looks_around = True
        return Expr(f"{point[1].arrow}getNextNode()", Maybe(OP))
    owner = body.operand(node.value)
    if isinstance(owner.type, Enum) and node.attr == "value":
        return integers.number(body, owner)
    if not isinstance(owner.type, Static):
        return members.member(body, node, owner, None)
    holder = owner.type.value
    if holder in (ADAPTOR, CONSTANTS):
        return members.of_adaptor(body, holder, node.attr)
    if isinstance(holder, Given) or not isinstance(holder, ModuleType | type):
        raise body.refusal(
            f"'{node.attr}' of {describe(owner.type)} is not translated; pass plain values"
        )
    if not hasattr(holder, node.attr):
        raise body.refusal(f"{describe(owner.type)} has no '{node.attr}'")
    return constant(body, getattr(holder, node.attr), node.attr)


def _subscript(body: Body, node: ast.Subscript) -> Expr:
    if isinstance(node.value, ast.Attribute) and node.value.attr == "attributes":
        op, name = body.operands([node.value.value, node.slice])
        code = f"{unwrap(body, op).arrow}getAttr({coerce(body, name, STRING).code})"
        return unwrap(body, Expr(code, Maybe(ATTRIBUTE)))
    return sequences.subscript(body, node)


def operation(body: Body, left: Expr, right: Expr, op: ast.operator) -> Expr:
    sides = [unwrap(body, side) for side in (left, right)]
    lists = [side for side in sides if isinstance(side.type, List)]
    if any(isinstance(side.type, Tuple) or side.type is STRING for side in sides):
        raise body.refusal(
            "operators are translated for numbers and lists; use a list, or an f-string"
        )
    if len(lists) == 2 and isinstance(op, ast.Add):
        return sequences.joined(body, lists)
    if len(lists) == 1 and isinstance(op, ast.Mult):
        return sequences.repeated(body, lists[0], sides[sides[0] is lists[0]])
    return integers.arithmetic(body, left, op, right)


def _unary(body: Body, node: ast.UnaryOp) -> Expr:
    value = integers.number(body, body.operand(node.operand))
    if isinstance(node.op, ast.Invert):
        return integers.arithmetic(body, integers.literal(-1), ast.BitXor(), value)
    return integers.negative(body, value) if isinstance(node.op, ast.USub) else value


def _either(body: Body, test: Test, first: ast.expr | Expr, second: ast.expr | Expr) -> Expr:
    """Each side is evaluated only if it is chosen."""
    if test.if_true is None or test.if_false is None:
        if test.value.has_effect:
            body.lines.append(f"(void)({test.value.code});")
        body.flow, taken = (
            (test.if_true, first) if test.if_true else (test.if_false or body.flow, second)
        )
        return taken if isinstance(taken, Expr) else body.expression(taken)
    name, sides, flows = body.new_name("chosen"), [], []
    for flow, node in ((test.if_true, first), (test.if_false, second)):
        body.flow = flow
        with body.nested() as lines:
            sides.append((node if isinstance(node, Expr) else body.expression(node), lines))
        flows.append(body.flow)
    body.flow = merge(flows[0], flows[1]) or body.flow
    (one, _), (other, _) = sides
    try:
        type = storable(join(one.type, other.type))
        spell(type)
    except Incompatible:
        both = f"{describe(one.type)} or {describe(other.type)}"
        raise body.refusal(
            f"this is {both}, which no one C++ type can be; write an `if` statement"
        ) from None
    with body.nested() as needed:
        found = choice(body, test.value, one, other, type)
    if not needed and not any(lines for _, lines in sides):
        body.release(name)
        return found._replace(has_effect=found.has_effect or test.value.has_effect)
    for value, lines in sides:
        with body.nested() as more:
            more.append(f"{name} = {coerce(body, value, type).code};")
        lines += more
    body.lines += [
        declaration(body, name, type, None),
        if_else(test.value.code, sides[0][1], sides[1][1]),
    ]
    return Expr(name, type, is_fresh=found.is_fresh)


def _first_that_decides(body: Body, node: ast.BoolOp) -> Expr:
    """`a or b` is one of the two, and so need not be a bool."""
    if _gives_bools(body, node):
        return as_value(body, node)
    first, is_or = body.named(body.operand(node.values[0])), isinstance(node.op, ast.Or)
    rest: Any = node.values[1:]
    rest = rest[0] if len(rest) == 1 else ast.copy_location(ast.BoolOp(node.op, rest), rest[0])
    if_true, if_false = body.flow.copy(), body.flow.copy()
    if isinstance(node.values[0], ast.Name) and node.values[0].id in if_true.names:
        if_true.names[node.values[0].id] = if_true.names[node.values[0].id]._replace(
            type=present(first.type)
        )
    holds = truth_of(body, first)
    test = Test(
        holds,
        if_true if holds.code != "false" else None,
        if_false if holds.code != "true" else None,
    )
    if is_or:
        return _either(body, test, unwrap(body, first, is_known=True), rest)
    return _either(body, test, rest, first)


def _gives_bools(body: Body, node: ast.BoolOp) -> bool:
    """Each operand is tried with what those before it have shown."""
    before = body.flow
    body.flow = before.copy()
    try:
        with body.nested():
            for operand in node.values:
                entry = body.flow.copy()
                if body.expression(operand).type not in (BOOL, NEVER):
                    return False
                body.flow = entry
                test = condition(body, operand)
                flow = test.if_false if isinstance(node.op, ast.Or) else test.if_true
                if flow is None:
                    break
                body.flow = flow
        return True
    finally:
        body.flow = before
