"""Tests, and what each outcome says of the values that are tested."""

import ast
from typing import NamedTuple

from shapetools.translate import comparisons, kinds
from shapetools.translate.body import Body, NotYetKnown
from shapetools.translate.code import AND, OR, Expr, binary, compound, negation
from shapetools.translate.coercion import exact, is_present, truth_of
from shapetools.translate.flow import Flow, merge
from shapetools.translate.types import BOOL, NEVER, NONE, Enum, Int, List, Static, Type, present


class Test(NamedTuple):
    value: Expr
    if_true: Flow | None
    if_false: Flow | None

    @property
    def negated(self) -> "Test":
        return Test(negation(self.value), self.if_false, self.if_true)


def condition(body: Body, node: ast.expr) -> Test:
    """The caller goes on from one of the flows, or from both merged."""
    outer, body.node = body.node, node
    try:
        test = _condition(body, node)
    except NotYetKnown:
        body.unknown = body.unknown or node
        test = _either_way(body, Expr("{}", BOOL))
    finally:
        body.node = outer
    if test.value.code in ("true", "false"):
        return (
            test._replace(if_false=None)
            if test.value.code == "true"
            else test._replace(if_true=None)
        )
    return test


def as_value(body: Body, node: ast.expr) -> Expr:
    test = condition(body, node)
    body.flow = merge(test.if_true, test.if_false) or body.flow
    return exact(body, test.value)


def is_test(node: ast.expr, body: Body) -> bool:
    is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return is_negation or isinstance(node, ast.Compare) or _is_isinstance(body, node)


def narrow(flow: Flow, node: ast.expr, type: Type) -> Flow | None:
    if type is NEVER:
        return None
    node = node.target if isinstance(node, ast.NamedExpr) else node
    if isinstance(node, ast.Name):
        if node.id in flow.names and not isinstance(flow.names[node.id].type, Static):
            flow.names[node.id] = flow.names[node.id]._replace(type=type)
    elif _is_path(node):
        flow.facts[ast.unparse(node)] = type
    return flow


def _is_path(node: ast.expr) -> bool:
    """It gives the same each time, unless a name in it is assigned or the IR changes."""
    if isinstance(node, ast.Subscript):
        return _is_path(node.value) and isinstance(node.slice, ast.Constant | ast.Name)
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_path(node.value))


def _either_way(body: Body, value: Expr) -> Test:
    return Test(value, body.flow.copy(), body.flow.copy())


def _is_isinstance(body: Body, node: ast.expr) -> bool:
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return False
    return node.func.id == "isinstance" and "isinstance" not in body.flow.names


def _condition(body: Body, node: ast.expr) -> Test:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return condition(body, node.operand).negated
    if isinstance(node, ast.BoolOp):
        is_or, first = isinstance(node.op, ast.Or), condition(body, node.values[0])
        for operand in node.values[1:]:
            first = _connect(body, first, operand, is_or)
        return first
    if isinstance(node, ast.Compare):
        return _comparison(body, node)
    if isinstance(node, ast.Call) and _is_isinstance(body, node) and len(node.args) == 2:
        subject = body.operand(node.args[0])
        value, if_so, if_not = kinds.instance_test(body, subject, node.args[1])
        flows = (narrow(body.flow.copy(), node.args[0], type) for type in (if_so, if_not))
        return Test(value, *flows)

    value = body.expression(node)
    if value.type is NEVER:
        raise NotYetKnown
    if value.has_effect and value.type is not BOOL:
        value = body.spill(value)
    test = _either_way(body, truth_of(body, value))
    assert test.if_true and test.if_false
    if value.type is BOOL or test.value == is_present(value):
        _found_nothing(test.if_false, node)
    if_true = narrow(test.if_true, node, present(value.type))
    name = node.id if isinstance(node, ast.Name) else ""
    if if_true and name in if_true.names and isinstance(present(value.type), List):
        if_true.names[name] = if_true.names[name]._replace(is_nonempty=True)
    return test._replace(if_true=if_true)


def _found_nothing(flow: Flow | None, node: ast.expr) -> None:
    """A helper that gives None or False may be known to have done nothing."""
    text = ast.unparse(node.target if isinstance(node, ast.NamedExpr) else node)
    if flow and flow.if_nothing and flow.if_nothing[0] == text:
        flow.progress = flow.if_nothing[1]


def _connect(body: Body, first: Test, node: ast.expr, is_or: bool) -> Test:
    first = first.negated if is_or else first
    if first.if_true is None:
        return first.negated if is_or else first
    body.flow = first.if_true
    with body.nested() as lines:
        second = condition(body, node)
    second = second.negated if is_or else second
    if first.value.code == "true" and not lines:
        value = second.value
    elif lines:
        name = body.new_name("holds")
        lines.append(f"{name} = {exact(body, second.value).code};")
        body.lines += [f"bool {name} = false;", compound(f"if ({first.value.code})", lines)]
        value = Expr(name, BOOL)
    elif second.value.code == "true":
        value = first.value
    else:
        has_effect = first.value.has_effect or second.value.has_effect
        either = binary(negation(first.value), "||", negation(second.value), BOOL, OR)
        value = binary(first.value, "&&", second.value, BOOL, AND)._replace(
            opposite=either._replace(has_effect=has_effect), has_effect=has_effect
        )
    both = Test(value, second.if_true, merge(first.if_false, second.if_false))
    return both.negated if is_or else both


def _comparison(body: Body, node: ast.Compare) -> Test:
    if len(node.ops) > 1:
        return _condition(body, _unchained(body, node))
    (op,), (right_node,) = node.ops, node.comparators
    if isinstance(op, ast.In | ast.NotIn):
        test = _either_way(body, comparisons.containment(body, node.left, right_node))
        return test.negated if isinstance(op, ast.NotIn) else test
    left, right = body.operands([node.left, right_node])
    is_denied = isinstance(op, ast.IsNot | ast.NotEq)
    if NONE in (left.type, right.type) and isinstance(op, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
        at, subject = (node.left, left) if right.type is NONE else (right_node, right)
        if_none = narrow(body.flow.copy(), at, NONE)
        _found_nothing(if_none, at)
        test = Test(
            is_present(subject), narrow(body.flow.copy(), at, present(subject.type)), if_none
        )
        return test if is_denied else test.negated
    if isinstance(op, ast.Is | ast.IsNot):
        if not isinstance(left.type, Static | Enum) and not left.type is right.type is BOOL:
            raise body.refusal("`is` compares Python's objects, which C++ lacks; write `==`")
        op = ast.NotEq() if is_denied else ast.Eq()
    test = _either_way(body, comparisons.compare(body, left, op, right))
    flows = list(test[1:])
    for at, subject, other, seen in ((node.left, left, right, op), (right_node, right, left, None)):
        if isinstance(present(subject.type), Int) and isinstance(other.type, Int):
            for which, flow in enumerate(flows):
                relation = comparisons.relation(op, is_mirrored=not seen, holds=not which)
                type = comparisons.bounded(subject.type, relation, other.type)
                # Where no number is left, the code is dead, and any bounds will do.
                flows[which] = flow and narrow(flow, at, type) if type is not NEVER else flow
    return Test(test.value, *flows)


def _unchained(body: Body, node: ast.Compare) -> ast.expr:
    """`a < b < c` evaluates `b` once."""
    for middle in node.comparators[:-1]:
        before = body.effects
        with body.nested():
            body.expression(middle)
        if body.effects != before:
            raise body.refusal("this has an effect inside a chain of comparisons; name it first")
    sides = [node.left, *node.comparators]
    links = [
        ast.copy_location(ast.Compare(left, [op], [right]), node)
        for left, op, right in zip(sides, node.ops, node.comparators, strict=False)
    ]
    return ast.copy_location(ast.BoolOp(ast.And(), list(links)), node)
