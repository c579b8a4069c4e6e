"""Dispatches an expression on the kind of its node, and translates the simple kinds."""

import ast
import builtins
from types import ModuleType

from shapetools.translate.frontend import (
    assignments,
    calls,
    comparisons,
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
    Local,
    NotYetKnown,
    Steps,
    Test,
)
from shapetools.translate.frontend.constants import constant, fields_of, python_value
from shapetools.translate.frontend.expectations import expect, suggest
from shapetools.translate.frontend.flow import merge
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.frontend.names import static_value, value_of_name
from shapetools.translate.lattice import join
from shapetools.translate.spelling import describe, spell
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Conditional,
    Effect,
    Expr,
    Load,
    Operation,
    P,
    is_static,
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
    known,
    present,
    static_in,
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
            return comparisons.comparison(body, node)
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
    if isinstance(holder, deferred.Choice):
        return steps.giving(deferred.part_of(body, holder, node.attr))
    is_after = isinstance(holder, rewriter.Point) and holder.kind == "after"
    if is_after and node.attr == "ref_operation":
        type = Maybe(Op(python="Operation"))
        operation = Operation("op->getNextNode()", {"op": OP}, type, effect=Effect.LOOKS_AROUND)
        return intrinsic(body, operation, clone(holder.anchor))
    is_record = fields_of(builtins.type(holder)) and not isinstance(holder, Local)
    if not (is_record or isinstance(holder, ModuleType | builtins.type)):
        member = f"'{node.attr}' of {describe(owner.type)}"
        raise body.refusal(f"{member} is not translated; pass plain values")
    if not hasattr(holder, node.attr):
        raise body.refusal(f"{describe(owner.type)} has no '{node.attr}'")
    return steps.giving(constant(body, getattr(holder, node.attr), node.attr))


def _subscript(body: Body, node: ast.Subscript) -> Expr:
    if isinstance(node.value, ast.Attribute) and node.value.attr == "attributes":
        op = expect(body, body.expression(node.value.value), OP)
        found = members.attribute_named(body, op, body.expression(node.slice))
        is_optional = isinstance(found.type, Maybe)
        return body.operator(P.CONVERT, present(found.type), found) if is_optional else found
    whole = body.expression(node.value)
    if isinstance(node.slice, ast.Slice):
        ends = node.slice.lower, node.slice.upper, node.slice.step
        bounds = (body.expression(one) if one else literal(None) for one in ends)
        return sequences.sliced(body, whole, *bounds)
    index, table = body.expression(node.slice), static_in(whole.type)
    if isinstance(table, deferred.Choice) and (part := known(index.type)) is not None:
        return Steps(body).after(whole, deferred.part_of(body, table, part))
    if isinstance(table, tuple | list):
        at = known(index.type) or 0
        table = {at: table[at]} if -len(table) <= at < 0 else dict(enumerate(table))
    if isinstance(table, dict):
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
    if is_static(one) and is_static(other):
        options = [(True, python_value(one)), (False, python_value(other))]
        return deferred.choice(body, test.value, options)
    try:
        type = stored(join(stored(one.type), stored(other.type)))
        spell(type)
    except Incompatible:
        both = f"{describe(one.type)} or {describe(other.type)}"
        problem = f"this is {both}, which no one C++ type can be; write an `if` statement"
        raise body.refusal(problem) from None
    for side in sides:
        suggest(body, side, type)
    return Conditional(type, test.value, one, other, span=body.span)


def _first_that_decides(body: Body, node: ast.BoolOp) -> Expr:
    """`a or b` is one of the two, and so need not be a bool."""
    if _gives_bools(body, node):
        return conditions.as_value(body, body.condition(node))
    first, *rest = node.values
    more = rest[0] if len(rest) == 1 else ast.copy_location(ast.BoolOp(node.op, rest), rest[0])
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
            is_not = isinstance(operand, ast.UnaryOp) and isinstance(operand.op, ast.Not | ast.UAdd)
            is_test = is_not or isinstance(operand, ast.Compare)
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
