"""Tests, and what each outcome says of the values that are tested."""

import ast
from dataclasses import replace
from typing import Any

from shapetools.translate.frontend import bounds, dicts, kinds, operators, sequences
from shapetools.translate.frontend.body import Body, Steps, Test
from shapetools.translate.frontend.constants import constant, list_of, python_value
from shapetools.translate.frontend.flow import merge, path_of
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.frontend.kinds import ClassOf, decided, presence_test
from shapetools.translate.frontend.names import static_value
from shapetools.translate.frontend.variables import kept
from shapetools.translate.ods import NotInOds
from shapetools.translate.tree import (
    Aggregate,
    Constant,
    Expr,
    Intrinsic,
    Operation,
    Operator,
    P,
    clone,
    is_intrinsic,
    literal,
)
from shapetools.translate.types import (
    BOOL,
    EXPR_OR_INT,
    FLOAT,
    INT64,
    MIXED,
    NEVER,
    NONE,
    NUMBER,
    OP,
    STRING,
    Dict,
    Enum,
    Handle,
    Incompatible,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    Static,
    Tuple,
    Type,
    describe,
    is_a,
    join,
    owned,
    present,
)

_RELATIONS = {
    ast.Lt: (P.LT, "lt"),
    ast.LtE: (P.LE, "le"),
    ast.Gt: (P.GT, "gt"),
    ast.GtE: (P.GE, "ge"),
}
_SIZES = {
    **dict.fromkeys(["is_dynamic_dim", "is_static_dim"], ("x.shape[y]", "x.get_dim_size(y)")),
    **dict.fromkeys(["is_dynamic_size", "is_static_size"], ("x",)),
    "has_static_shape": ("x.shape",),
}
_ALWAYS_TRUE = ("IntegerAttr", "FloatAttr", "StringAttr", "TypeAttr", "AffineMapAttr", "UnitAttr")


def either_way(body: Body, value: Expr) -> Test:
    return Test(value, body.flow.copy(), body.flow.copy())


def negated(test: Test) -> Test:
    value = test.value
    if isinstance(value, Constant):
        value = literal(not value.value)
    elif isinstance(value, Operator) and value.primitive is P.NOT:
        value = value.operands[0]
    else:
        value = Operator(BOOL, P.NOT, [value], span=value.span)
    return Test(value, test.if_false, test.if_true)


def as_value(body: Body, test: Test) -> Expr:
    body.flow = merge(test.if_true, test.if_false) or body.flow
    return test.value


def connected(body: Body, first: Test, node: ast.expr, is_or: bool) -> Test:
    """`first and node`, or `first or node`."""
    goes_on, stops = (first.if_false, first.if_true) if is_or else (first.if_true, first.if_false)
    if goes_on is None:
        return first
    body.flow = goes_on
    second = body.condition(node)
    value: Expr = Operator(
        BOOL, P.OR if is_or else P.AND, [first.value, second.value], span=body.span
    )
    if isinstance(first.value, Constant):
        value = second.value
    elif isinstance(second.value, Constant) and second.value.value != is_or:
        value = first.value
    if is_or:
        return Test(value, merge(stops, second.if_true), second.if_false)
    return Test(value, second.if_true, merge(stops, second.if_false))


def truth(body: Body, value: Expr) -> Test:
    """As `if` sees it."""
    steps = Steps(body)
    type = kept(body, value).type
    if isinstance(value, Constant) and not isinstance(type, Enum):
        return decided(body, bool(python_value(value)))
    if type is BOOL:
        return _of_sizes(body, value) or either_way(body, value)
    if isinstance(type, Maybe) and getattr(type.inner, "python", "") == "owner":
        return decided(body, True)
    if isinstance(type, Maybe) and isinstance(type.inner, Int):
        if_true = body.narrow(value, bounds.related(type.inner, None, Int(0, 0)), body.flow.copy())
        return Test(body.operator(P.NONZERO, BOOL, value), if_true, body.flow.copy())
    if isinstance(type, Maybe) and not _is_always_true(type.inner):
        value = steps.repeatable(value)
        test = body.condition(body.quote_expression("x is not None and x", x=value))
        return test._replace(value=steps.giving(test.value))
    if type is NONE or _is_always_true(present(type)):
        return presence_test(body, value)
    if type is STRING or (isinstance(type, Int | Enum | Mixed) or type in (FLOAT, NUMBER)):
        return negated(equality(body, value, literal("" if type is STRING else 0)))
    if is_a(type, "BoolAttr"):
        return either_way(body, body.quoted("x.value", x=value))
    has_length = isinstance(type, Handle) and type.cls.endswith(("ArrayAttr", "ElementsAttr"))
    if not (has_length or isinstance(type, List | Dict | Tuple)):
        raise body.refusal("whether this is true depends on its class; test it with isinstance")
    return negated(equality(body, sequences.length(body, value), literal(0)))


def _of_sizes(body: Body, test: Expr) -> Test | None:
    """A size that is not dynamic is not negative."""
    name = test.operation.name.removeprefix("ShapedType.") if isinstance(test, Intrinsic) else ""
    if (
        not isinstance(test, Intrinsic)
        or not all(map(path_of, test.operands))
        or not (texts := _SIZES.get(name))
    ):
        return None
    static = body.flow.copy()
    for text in texts:
        size = body.quoted(text, **dict(zip("xy", test.operands, strict=False)))
        while isinstance(size, Operator) and size.primitive is P.COPY:
            size = size.operands[0]
        number = size.type.item if isinstance(size.type, List) else size.type
        if (
            isinstance(number, Int)
            and (left := bounds.related(number, None, Int(INT64.low, INT64.low))) is not NEVER
        ):
            body.narrow(
                size, replace(size.type, item=left) if isinstance(size.type, List) else left, static
            )
    flows = static, body.flow.copy()
    return Test(test, *(flows[::-1] if "dynamic" in name else flows))


def _is_always_true(type: Type) -> bool:
    if isinstance(type, Handle):
        is_plain = type.family != "Attribute" or type.cls in _ALWAYS_TRUE
        return (is_plain or isinstance(type.content, Enum)) and type != EXPR_OR_INT
    return isinstance(type, Op) or (
        isinstance(type, Tuple) and type.python is not range and bool(type.items)
    )


def comparison(body: Body, node: ast.Compare) -> Test:
    if len(node.ops) > 1:
        return body.condition(_unchained(body, node))
    (op,), (right_node,) = node.ops, node.comparators
    if isinstance(op, ast.In | ast.NotIn):
        test = _containment(body, node.left, right_node)
        return negated(test) if isinstance(op, ast.NotIn) else test
    if isinstance(op, ast.Eq | ast.NotEq) and (test_ := _is_sorted(body, node.left, right_node)):
        return negated(test_) if isinstance(op, ast.NotEq) else test_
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
            case ast.Name(id=name), ast.Call(args=[ast.Name(id=same)], keywords=[]) if (
                name == same and static_value(body, call.func) is sorted
            ):
                value = body.expression(items)
                if (
                    isinstance(value.type, List)
                    and value.type.python == "list"
                    and isinstance(value.type.item, Int)
                ):
                    return either_way(
                        body,
                        intrinsic(body, Operation("llvm::is_sorted(x)", {"x": None}, BOOL), value),
                    )
    return None


def _unchained(body: Body, node: ast.Compare) -> ast.expr:
    """`a < b < c` evaluates `b` once."""
    links, left = [], node.left
    for op, right in zip(node.ops, node.comparators, strict=True):
        calls = (one for one in ast.walk(right) if isinstance(one, ast.Call))
        again = right
        if right is not node.comparators[-1] and any(
            getattr(x.func, "id", "") != "len" for x in calls
        ):
            pair: Any = body.quote_expression("(_middle := x), _middle", x=right)
            right, again = pair.elts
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
    if not (isinstance(first, Tuple) and sequences.is_ordered(first) and isinstance(second, Tuple)):
        left, right = operators.number(body, left), operators.number(body, right)
    return _narrowed(body, Operator(BOOL, relation, [left, right], span=body.span))


def _narrowed(body: Body, test: Operator) -> Test:
    """Where no number is left, the code is dead, and any bounds will do."""
    if_true, if_false = body.flow.copy(), body.flow.copy()
    relation = test.primitive
    for subject, other in (test.operands, test.operands[::-1]):
        mine, theirs = present(subject.type), present(other.type)
        is_sure = relation is not P.EQ or not isinstance(other.type, Maybe)
        if isinstance(mine, Int) and isinstance(theirs, Int) and is_sure:
            if (type := bounds.related(mine, relation, theirs)) is not NEVER:
                body.narrow(subject, type, if_true)
            type = bounds.related(mine, bounds.OPPOSITE.get(relation), theirs)
            if type is not NEVER and (relation is not P.EQ or subject.type == mine):
                body.narrow(subject, type, if_false)
        elif is_sure and isinstance(subject.type, Maybe):
            body.narrow(subject, mine, if_true)
        relation = bounds.MIRRORED.get(relation, relation)
    return Test(test, if_true, if_false)


def equality(body: Body, left: Expr, right: Expr) -> Test:
    first, second = present(left.type), present(right.type)
    if NONE in (left.type, right.type):
        subject = right if left.type is NONE else left
        if getattr(present(subject.type), "python", "") == "owner":
            raise body.refusal("an owner is never None; write rewriter.producer(value)")
        return negated(presence_test(body, subject))
    if isinstance(first, Static) or isinstance(second, Static):
        return _of_statics(body, left, right)
    if isinstance(left, Constant) and isinstance(right, Constant):
        return decided(body, bool(left.value == right.value))
    for name, text in ((left, right), (right, left)):
        if is_intrinsic(name, "OpView.name") and isinstance(text, Constant):
            if test := _by_name(body, name, [text.value]):
                return test
    if _family_of(first) in ("APInt", "APFloat", "llvm::fltSemantics") and left.type == first:
        return either_way(body, operators.overloaded(body, "eq", left, right))
    for number, other in ((left, right), (right, left)):
        if is_a(present(number.type), "APInt") and isinstance(other, Constant):
            is_sure = not isinstance(number.type, Maybe)
            text = "x == y" if is_sure else "_x = x\n_x is not None and _x == y"
            return either_way(body, body.quoted(text, x=number, y=other))
    if isinstance(first, Dict) and isinstance(second, Dict) and first.value is NONE:
        steps = Steps(body)
        x, y = steps.named(left), steps.named(right)
        return either_way(body, steps.giving(body.quoted("len(x) == len(y) and x <= y", x=x, y=y)))
    for one, other in ((left, right), (right, left)):
        is_empty = (
            isinstance(one, Aggregate) and not one.items and _python_of(one) == _python_of(other)
        )
        if is_empty and not isinstance(other.type, Maybe):
            return negated(truth(body, other))
    if {type(first), type(second)} == {Int, Handle} and "Value" in map(_family_of, (first, second)):
        return decided(body, False)
    _require_comparable(body, left, right)
    return _narrowed(body, Operator(BOOL, P.EQ, [left, right], span=body.span))


def _family_of(type: Type) -> str:
    return type.family if isinstance(type, Handle) else ""


def _python_of(value: Expr) -> Any:
    python = getattr(present(value.type), "python", None)
    return "tuple" if isinstance(python, type) and issubclass(python, tuple) else python


def _require_comparable(body: Body, left: Expr, right: Expr) -> None:
    types = first, second = present(left.type), present(right.type)
    if all(isinstance(one, List | Tuple) for one in types):
        if not {_python_of(left), _python_of(right)} <= {"list", "tuple"}:
            raise body.refusal(
                "this is no list in Python, and never equals one; write list(...) around it"
            )
        if _python_of(left) != _python_of(right):
            raise body.refusal("a list never equals a tuple; make both lists")
        if type(first) is not type(second):
            return
    if all(isinstance(one, Int | Enum) or one in (BOOL, FLOAT, NUMBER) for one in types):
        return
    try:
        common = join(owned(first), owned(second))
    except Incompatible:
        has_enum = Enum in map(type, types)
        hint = "; write enum_value(attribute, Enum)" if has_enum else ""
        raise body.refusal(f"{describe(first)} never equals {describe(second)}{hint}") from None
    if (
        common == EXPR_OR_INT
        or isinstance(common, Dict)
        or {type(first), type(second)} == {Op, Handle}
    ):
        raise body.refusal(f"`==` of {describe(first)} and {describe(second)} is not translated")


def _of_statics(body: Body, left: Expr, right: Expr) -> Test:
    values = [getattr(one.type, "value", None) for one in (left, right)]
    if not all(isinstance(one.type, Static) for one in (left, right)):
        return decided(body, False)
    classes = [one for one in values if isinstance(one, ClassOf)]
    sides = [body.refined(clone(one.value)) for one in classes]
    if len(sides) == 2 and any(isinstance(one.type, Maybe) for one in sides):
        text = "y is None if x is None else y is not None and type(x) == type(y)"
        if not all(isinstance(one.type, Maybe) for one in sides):
            text = "x is not None and y is not None and type(x) == type(y)"
        return body.condition(body.quote_expression(text, x=sides[0], y=sides[1]))
    if len(classes) == 2:
        operation = Operation("lhs->getName() == rhs->getName()", {"lhs": OP, "rhs": OP}, BOOL)
        if isinstance(type := classes[0].of, Handle):
            if type.family not in ("Type", "AffineExpr"):
                raise body.refusal("test each for its class with isinstance")
            method, handle = (
                "getTypeID" if type.family == "Type" else "getKind",
                Handle(type.family),
            )
            operation = Operation(
                f"lhs.{method}() == rhs.{method}()", {"lhs": handle, "rhs": handle}, BOOL
            )
        return either_way(body, intrinsic(body, operation, *sides))
    if classes:
        other: Any = values[values[0] is classes[0]]
        if other in kinds.CLASSES and any(cls in kinds.CLASSES for cls in other.__subclasses__()):
            raise body.refusal(f"ir.{other.__name__} has subclasses; write isinstance")
        return kinds.instance_test(body, sides[0], [other])
    return decided(body, bool(values[0] == values[1]))


def _by_name(body: Body, name: Expr, names: list[Any]) -> Test | None:
    """`op.name == "arith.addi"` tells the class of the op, if it has one."""
    assert isinstance(name, Intrinsic)
    (op,) = name.operands
    while isinstance(op, Operator) and op.primitive is P.CONVERT:
        op = op.operands[0]
    try:
        ops = [Op(frozenset([body.unit.catalog.op(one)])) for one in names]
    except (NotInOds, AttributeError):
        return None
    type = present(op.type)
    if not isinstance(type, Op) or (not type.kinds and type.python == "Operation"):
        return None  # The test would tie the C++ to a dialect, and tell nothing of use.
    tested, passed, failed = kinds.among_kinds(type, ops)
    if NEVER in (passed, failed):
        return decided(body, failed is NEVER)
    value = Operator(BOOL, P.IS_INSTANCE, [replace(op)], tuple(tested), span=body.span)
    return Test(value, *(body.narrow(op, one, body.flow.copy()) for one in (passed, failed)))


def _containment(body: Body, item_node: ast.expr, whole_node: ast.expr) -> Test:
    if isinstance(whole_node, ast.Attribute) and whole_node.attr == "attributes":
        text = "op.attributes.get(name) is not None"
        return body.condition(body.quote_expression(text, op=whole_node.value, name=item_node))
    if isinstance(whole_node, ast.Set):
        whole_node = ast.copy_location(ast.Tuple(whole_node.elts, ast.Load()), whole_node)
    item, steps = body.expression(item_node), Steps(body)
    if isinstance(whole_node, ast.Tuple | ast.List) and not any(
        isinstance(one, ast.Starred) for one in whole_node.elts
    ):
        return _among(body, item, [body.expression(one) for one in whole_node.elts])
    whole = body.expression(whole_node)
    type = present(whole.type)
    if isinstance(type, Static) and isinstance(type.value, dict | tuple | list | set | frozenset):
        listed = (
            sorted(type.value, key=repr) if isinstance(type.value, set | frozenset) else type.value
        )
        return _among(body, item, [constant(body, one) for one in listed])
    if (
        isinstance(whole, Aggregate)
        and isinstance(type, List | Tuple)
        and not sequences.is_range(whole)
    ):
        return _among(body, item, whole.items)
    if isinstance(type, Dict):
        return either_way(body, dicts.contains(body, whole, item))
    if isinstance(type, Enum):
        operation = Operation(
            "bitEnumContainsAll(flags, part)", {"part": type, "flags": type}, BOOL
        )
        return either_way(body, intrinsic(body, operation, item, whole))
    if type is STRING:
        operation = Operation("text.contains(part)", {"part": STRING, "text": STRING}, BOOL)
        return either_way(body, intrinsic(body, operation, item, whole))
    if sequences.is_range(whole) and isinstance(type, Tuple):
        x = steps.repeatable(item)
        start, stop, step = (
            steps.repeatable(one) for one in sequences.parts_of(body, steps, whole)
        )
        text = "start <= x < stop"
        if getattr(step, "value", None) != 1:
            text = f"({text} if step > 0 else stop < x <= start) and (x - start) % step == 0"
        test = body.condition(body.quote_expression(text, x=x, start=start, stop=stop, step=step))
        return test._replace(value=steps.giving(test.value))
    whole = sequences.as_list(body, whole)
    if sequences.item_of(whole) == MIXED or isinstance(sequences.item_of(whole), Tuple | List):
        x = steps.named(item)
        found = body.quoted("any(_other == x for _other in items)", x=x, items=whole)
        return either_way(body, steps.giving(found))
    return either_way(
        body, body.operator(P.CONTAINS, BOOL, whole, sequences.comparable(body, item, whole))
    )


def _among(body: Body, item: Expr, options: list[Expr]) -> Test:
    """`item in (a, b)`."""
    steps, are_constants = Steps(body), all(isinstance(one, Constant) for one in options)
    if not options:
        return decided(body, False)
    if are_constants and is_intrinsic(item, "OpView.name"):
        if test := _by_name(body, item, [python_value(one) for one in options]):
            return test
    is_plain = isinstance(item.type, Enum) or (isinstance(item.type, Int) and not item.type.is_big)
    if (
        are_constants
        and len(options) > 2
        and is_plain
        and all(type(x.type) is type(item.type) for x in options)
    ):
        whole = list_of(body, options)
        test = either_way(body, body.operator(P.CONTAINS, BOOL, whole, item))
        if isinstance(item.type, Int):
            type_ = bounds.related(item.type, P.EQ, sequences.item_of(whole))  # type: ignore[arg-type]
            body.narrow(item, item.type if type_ is NEVER else type_, test.if_true)
        return test
    holes = {f"x{at}": steps.repeatable(one) for at, one in enumerate([item, *options])}
    sides = (
        f"{name} == x0" if isinstance(item, Constant) else f"x0 == {name}"
        for name in list(holes)[1:]
    )
    test = body.condition(body.quote_expression(" or ".join(sides), **holes))
    return test._replace(value=steps.giving(test.value))
