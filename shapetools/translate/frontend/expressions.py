"""Picks the translation of an expression by its kind of node."""

import ast
import builtins
from types import ModuleType
from typing import Any

from shapetools.translate.frontend import (
    assignments,
    calls,
    comprehensions,
    conditions,
    deferred,
    dicts,
    fields,
    members,
    operators,
    queries,
    rewriter,
    sequences,
    strings,
)
from shapetools.translate.frontend.body import (
    ADAPTOR,
    CONSTANTS,
    Body,
    Done,
    Given,
    NotYetKnown,
    Steps,
    Test,
)
from shapetools.translate.frontend.constants import constant, python_value
from shapetools.translate.frontend.expectations import expect, suggest
from shapetools.translate.frontend.flow import merge
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.frontend.names import static_value, value_of_name
from shapetools.translate.tree import (
    Conditional,
    Constant,
    Effect,
    Expr,
    Load,
    Operation,
    P,
    clone,
    literal,
)
from shapetools.translate.types import (
    BOOL,
    NEVER,
    OP,
    Dict,
    Incompatible,
    Maybe,
    Op,
    Static,
    describe,
    join,
    known,
    present,
    spell,
    stored,
)

_ADVICE: dict[type, tuple[str, str]] = {
    ast.Starred: ("`*` here", "index the list"),
    ast.Yield: ("an endless generator, or the value of a `yield`,", "return a list"),
    ast.YieldFrom: ("an endless generator", "return a list"),
}


def expression(body: Body, node: ast.expr) -> Expr:
    match node:
        case Done():
            found = clone(node.done)
            is_current = isinstance(found, Load) and found.variable.is_mutated
            return found if is_current else body.refined(found)
        case ast.Constant():
            return constant(body, node.value)
        case ast.Name():
            return value_of_name(body, node.id)
        case ast.Attribute():
            return _attribute(body, node)
        case ast.Call() if comprehensions.unrolled(body, node):
            return conditions.as_value(body, body.condition(node))
        case ast.Call():
            return calls.call(body, node)
        case ast.List() | ast.Tuple():
            return sequences.display(body, node)
        case ast.Dict() | ast.Set():
            return dicts.display(body, node)
        case ast.ListComp() | ast.SetComp() | ast.DictComp():
            return comprehensions.comprehension(body, node)
        case ast.GeneratorExp():
            return comprehensions.comprehension(body, node, "iterator")
        case ast.Subscript():
            return _subscript(body, node)
        case ast.BinOp():
            left, right = body.expression(node.left), body.expression(node.right)
            return operators.binary(body, left, node.op, right)
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return conditions.as_value(body, body.condition(node))
        case ast.UnaryOp():
            return operators.unary(body, node.op, body.expression(node.operand))
        case ast.IfExp():
            return _either(body, body.condition(node.test), node.body, node.orelse)
        case ast.BoolOp():
            return _first_that_decides(body, node)
        case ast.JoinedStr():
            return strings.f_string(body, node)
        case ast.Lambda():
            return body.closure(node)
        case ast.NamedExpr():
            steps = Steps(body)
            assignments.store(body, steps.statements, node.target, body.expression(node.value))
            return steps.giving(value_of_name(body, node.target.id))
    what, advice = _ADVICE.get(node.__class__, ("this", "write it with `if`, `for` and lists"))
    raise body.refusal(f"{what} is not translated; {advice}")


def condition(body: Body, node: ast.expr) -> Test:
    match node:
        case ast.UnaryOp(op=ast.Not()):
            return conditions.negated(body.condition(node.operand))
        case ast.BoolOp():
            test = body.condition(node.values[0])
            for operand in node.values[1:]:
                test = conditions.connected(body, test, operand, isinstance(node.op, ast.Or))
            return test
        case ast.Compare():
            return conditions.comparison(body, node)
        case ast.Call() if unrolled := comprehensions.unrolled(body, node):
            return body.condition(unrolled)
        case ast.Call() if found := queries.test_of(body, static_value(body, node.func), node):
            return found
    return conditions.truth(body, body.expression(node))


def _attribute(body: Body, node: ast.Attribute) -> Expr:
    owner, steps = body.expression(node.value), Steps(body)
    if not isinstance(owner.type, Static):
        return members.member(body, owner, node.attr, None)
    holder = owner.type.value
    steps.flattened(owner)
    if holder in (ADAPTOR, CONSTANTS):
        return fields.of_adaptor(body, holder, node.attr)
    if (
        isinstance(holder, rewriter.Point)
        and holder.kind == "after"
        and node.attr == "ref_operation"
    ):
        type = Maybe(Op(python="Operation"))
        operation = Operation("op->getNextNode()", {"op": OP}, type, effect=Effect.LOOKS_AROUND)
        return intrinsic(body, operation, clone(holder.anchor))
    if isinstance(holder, Given) or not isinstance(holder, ModuleType | builtins.type):
        raise body.refusal(
            f"'{node.attr}' of {describe(owner.type)} is not translated; pass plain values"
        )
    if not hasattr(holder, node.attr):
        raise body.refusal(f"{describe(owner.type)} has no '{node.attr}'")
    return steps.giving(constant(body, getattr(holder, node.attr), node.attr))


def _subscript(body: Body, node: ast.Subscript) -> Expr:
    if isinstance(node.value, ast.Attribute) and node.value.attr == "attributes":
        op = expect(body, body.expression(node.value.value), OP)
        found = members.attribute_named(body, op, body.expression(node.slice))
        return (
            body.operator(P.CONVERT, present(found.type), found)
            if isinstance(found.type, Maybe)
            else found
        )
    whole = body.expression(node.value)
    if isinstance(node.slice, ast.Slice):
        ends = node.slice.lower, node.slice.upper, node.slice.step
        return sequences.sliced(
            body, whole, *(body.expression(x) if x else literal(None) for x in ends)
        )
    index, table = body.expression(node.slice), getattr(whole.type, "value", None)
    if isinstance(whole.type, Static) and isinstance(table, dict | tuple | list):
        if not isinstance(table, dict):
            at = known(index.type)
            table = {at: table[at]} if at in range(-len(table), 0) else dict(enumerate(table))  # type: ignore[index]
        return dicts.static_lookup(body, table, index, None)
    if isinstance(present(whole.type), Dict):
        return dicts.lookup(body, whole, index)
    return sequences.item_at(body, whole, index)


def _either(body: Body, test: Test, first: ast.expr, second: ast.expr) -> Expr:
    """Each side is evaluated only if it is chosen."""
    steps, sides, flows = Steps(body), list[Expr](), []
    for flow, node in ((test.if_true, first), (test.if_false, second)):
        if flow:
            body.flow = flow
            try:
                sides.append(body.expression(node))
                flows.append(body.flow)
            except NotYetKnown:  # The other side may lead to its type.
                body.unit.unknown.append(body.span)
    if not sides:
        raise NotYetKnown
    body.flow = merge(flows[0], flows[-1]) or body.flow
    if len(sides) == 1:
        return steps.after(test.value, sides[0])
    one, other = sides
    if all(isinstance(side, Constant) and isinstance(side.type, Static) for side in sides):
        return deferred.choice(
            body, test.value, [(True, python_value(one)), (False, python_value(other))]
        )
    try:
        type = stored(join(stored(one.type), stored(other.type)))
        spell(type)
    except Incompatible:
        both = f"{describe(one.type)} or {describe(other.type)}"
        raise body.refusal(
            f"this is {both}, which no one C++ type can be; write an `if` statement"
        ) from None
    for side in sides:
        suggest(body, side, type)
    return Conditional(type, test.value, one, other, span=body.span)


def _first_that_decides(body: Body, node: ast.BoolOp) -> Expr:
    """`a or b` is one of the two, and so need not be a bool."""
    if _gives_bools(body, node):
        return conditions.as_value(body, body.condition(node))
    first, *rest = node.values
    more: Any = rest[0] if len(rest) == 1 else ast.copy_location(ast.BoolOp(node.op, rest), rest[0])
    steps = Steps(body)
    value = steps.repeatable(body.expression(first))
    text = "x if x else rest" if isinstance(node.op, ast.Or) else "rest if x else x"
    return steps.giving(body.quoted(text, x=value, rest=more))


def _gives_bools(body: Body, node: ast.BoolOp) -> bool:
    """Each operand is tried with what those before it have shown."""
    before, quotes = body.flow, body.quotes.copy()
    body.flow = before.copy()
    try:
        for operand in node.values:
            entry = body.flow.copy()
            is_test = isinstance(operand, ast.Compare | ast.UnaryOp) and not isinstance(
                getattr(operand, "op", 0), ast.USub | ast.Invert
            )
            if not is_test and body.expression(operand).type not in (BOOL, NEVER):
                return False
            body.flow = entry
            test = body.condition(operand)
            if (flow := test.if_false if isinstance(node.op, ast.Or) else test.if_true) is None:
                break
            body.flow = flow
        return True
    except NotYetKnown:  # As in `n == 0 or is_odd(n - 1)`, where the rest may lead to its type.
        if operand is node.values[0]:
            raise
        return True
    finally:
        body.flow = before
        body.rewind_quotes(quotes)
