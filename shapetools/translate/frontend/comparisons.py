"""Translates a `Compare` node: chains, orderings, `is` and `in`."""

import ast

from shapetools.translate.frontend import bounds, dicts, list_methods, operators, sequences
from shapetools.translate.frontend.body import Body, Steps, Test
from shapetools.translate.frontend.conditions import (
    by_name,
    either_way,
    equality,
    narrowed,
    negated,
)
from shapetools.translate.frontend.constants import constant, list_of, python_value
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.frontend.kinds import decided
from shapetools.translate.frontend.names import static_value
from shapetools.translate.syntax import elements_in, find_all, has_star, name_in
from shapetools.translate.tree import (
    Aggregate,
    Constant,
    Expr,
    Operation,
    Operator,
    P,
    constant_in,
    numbered,
)
from shapetools.translate.types import (
    BOOL,
    MIXED,
    NEVER,
    NONE,
    STRING,
    Dict,
    Enum,
    Int,
    List,
    Static,
    Tuple,
    is_a,
    present,
)

_RELATIONS = {
    ast.Lt: (P.LT, "lt"),
    ast.LtE: (P.LE, "le"),
    ast.Gt: (P.GT, "gt"),
    ast.GtE: (P.GE, "ge"),
}


def comparison(body: Body, node: ast.Compare) -> Test:
    if len(node.ops) > 1:
        return body.condition(_unchained(body, node))
    (op,), (right_node,) = node.ops, node.comparators
    if isinstance(op, ast.In | ast.NotIn):
        test = _containment(body, node.left, right_node)
        return negated(test) if isinstance(op, ast.NotIn) else test
    if isinstance(op, ast.Eq | ast.NotEq) and (by_order := _is_sorted(body, node.left, right_node)):
        return negated(by_order) if isinstance(op, ast.NotEq) else by_order
    left, right = body.expression(node.left), body.expression(right_node)
    if type(op) in _RELATIONS:
        return _ordering(body, left, *_RELATIONS[type(op)], right)
    is_identity = isinstance(op, ast.Is | ast.IsNot)
    types = [present(one.type) for one in (left, right)]
    has_no_identity = not any(isinstance(one, Static | Enum) or one is NEVER for one in types)
    if is_identity and has_no_identity and types != [BOOL, BOOL]:
        raise body.refusal("`is` compares Python's objects, which C++ lacks; write `==`")
    test = equality(body, left, right)
    return negated(test) if isinstance(op, ast.IsNot | ast.NotEq) else test


def _is_sorted(body: Body, left: ast.expr, right: ast.expr) -> Test | None:
    """`items == sorted(items)`."""
    for items, call in ((left, right), (right, left)):
        match items, call:
            case ast.Name(name), ast.Call(callee, [ast.Name(same)], []) if name == same:
                if static_value(body, callee) is not sorted:
                    continue
                match value := body.expression(items):
                    case Expr(type=List(item=Int(), python="list")):
                        operation = Operation("llvm::is_sorted(x)", {"x": None}, BOOL)
                        return either_way(body, intrinsic(body, operation, value))
    return None


def _unchained(body: Body, node: ast.Compare) -> ast.expr:
    """`a < b < c` evaluates `b` once."""
    links, left = [], node.left
    for op, right in zip(node.ops, node.comparators, strict=True):
        again, calls = right, any(name_in(x.func) != "len" for x in find_all(ast.Call, right))
        if calls and right is not node.comparators[-1]:
            right, again = elements_in(body.quote_expression("(_middle := x), _middle", x=right))
        links.append(ast.copy_location(ast.Compare(left, [op], [right]), node))
        left = again
    return ast.copy_location(ast.BoolOp(ast.And(), list(links)), node)


def _ordering(body: Body, left: Expr, relation: P, name: str, right: Expr) -> Test:
    first, second = present(left.type), present(right.type)
    if is_a(first, "APFloat"):
        return either_way(body, operators.overloaded(body, name, left, right))
    if isinstance(first, Dict) and first.value is NONE and relation in (P.LE, P.GE):
        method = "issubset" if relation is P.LE else "issuperset"
        return either_way(body, body.quoted(f"x.{method}(y)", x=left, y=right))
    if is_a(first, "APInt"):
        raise body.refusal("an APInt has no sign; call `slt`, `ult` or their like")
    if not (
        isinstance(first, Tuple) and list_methods.is_ordered(first) and isinstance(second, Tuple)
    ):
        left, right = operators.number(body, left), operators.number(body, right)
    return narrowed(body, Operator(BOOL, relation, [left, right], span=body.span))


def _containment(body: Body, item_node: ast.expr, whole_node: ast.expr) -> Test:
    if isinstance(whole_node, ast.Attribute) and whole_node.attr == "attributes":
        text = "op.attributes.get(name) is not None"
        return body.condition(body.quote_expression(text, op=whole_node.value, name=item_node))
    if isinstance(whole_node, ast.Set):
        whole_node = ast.copy_location(ast.Tuple(whole_node.elts, ast.Load()), whole_node)
    item, steps = body.expression(item_node), Steps(body)
    if isinstance(whole_node, ast.Tuple | ast.List) and not has_star(whole_node.elts):
        return _among(body, item, [body.expression(one) for one in whole_node.elts])
    whole = body.expression(whole_node)
    type = present(whole.type)
    if isinstance(type, Static) and isinstance(type.value, dict | tuple | list | set | frozenset):
        is_set = isinstance(type.value, set | frozenset)
        listed = sorted(type.value, key=repr) if is_set else type.value
        return _among(body, item, [constant(body, one) for one in listed])
    is_listed = isinstance(type, List | Tuple) and not sequences.is_range(whole)
    if is_listed and isinstance(whole, Aggregate):
        return _among(body, item, whole.items)
    if isinstance(type, Dict):
        return either_way(body, dicts.contains(body, whole, item))
    if isinstance(type, Enum):
        code = "bitEnumContainsAll(flags, part)"
        operation = Operation(code, {"part": type, "flags": type}, BOOL)
        return either_way(body, intrinsic(body, operation, item, whole))
    if type is STRING:
        operation = Operation("text.contains(part)", {"part": STRING, "text": STRING}, BOOL)
        return either_way(body, intrinsic(body, operation, item, whole))
    if sequences.is_range(whole) and isinstance(type, Tuple):
        x = steps.repeatable(item)
        start, stop, step = map(steps.repeatable, sequences.parts_of(body, steps, whole))
        text = "start <= x < stop"
        if constant_in(step) != 1:
            text = f"({text} if step > 0 else stop < x <= start) and (x - start) % step == 0"
        test = body.condition(body.quote_expression(text, x=x, start=start, stop=stop, step=step))
        return test._replace(value=steps.giving(test.value))
    whole = sequences.as_list(body, whole)
    if sequences.item_of(whole) == MIXED or isinstance(sequences.item_of(whole), Tuple | List):
        x = steps.named(item)
        found = body.quoted("any(_other == x for _other in items)", x=x, items=whole)
        return either_way(body, steps.giving(found))
    item = list_methods.comparable(body, item, whole)
    return either_way(body, body.operator(P.CONTAINS, BOOL, whole, item))


def _among(body: Body, item: Expr, options: list[Expr]) -> Test:
    """`item in (a, b)`."""
    steps, are_constants = Steps(body), all(isinstance(one, Constant) for one in options)
    if not options:
        return decided(body, False, item)
    if are_constants and (test := by_name(body, item, list(map(python_value, options)))):
        return test
    is_plain = isinstance(item.type, Enum) or (isinstance(item.type, Int) and not item.type.is_big)
    are_alike = all(type(one.type) is type(item.type) for one in options)
    if are_constants and are_alike and is_plain and len(options) > 2:
        whole = list_of(body, options)
        test = either_way(body, body.operator(P.CONTAINS, BOOL, whole, item))
        if isinstance(item.type, Int) and isinstance(listed := sequences.item_of(whole), Int):
            left = bounds.related(item.type, P.EQ, listed)
            body.narrow(item, item.type if left is NEVER else left, test.if_true)
        return test
    holes = numbered(map(steps.repeatable, [item, *options]))
    form = "{} == x0" if isinstance(item, Constant) else "x0 == {}"
    sides = map(form.format, list(holes)[1:])
    test = body.condition(body.quote_expression(" or ".join(sides), **holes))
    return test._replace(value=steps.giving(test.value))
