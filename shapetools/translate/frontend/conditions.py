"""Translates truth tests, `and`, `or` and `==`, and narrows the types of what they test."""

import ast
from dataclasses import replace
from typing import Any

from shapetools.translate.frontend import bounds, kinds, operators, sequences
from shapetools.translate.frontend.body import Body, Steps, Test
from shapetools.translate.frontend.constants import python_value
from shapetools.translate.frontend.flow import merge, path_of
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.frontend.kinds import ClassOf, decided, presence_test
from shapetools.translate.frontend.variables import kept
from shapetools.translate.lattice import join
from shapetools.translate.ods import NotInOds
from shapetools.translate.spelling import describe
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Aggregate,
    Constant,
    Expr,
    Intrinsic,
    Operation,
    Operator,
    P,
    is_intrinsic,
    is_operator,
    literal,
    without_copies,
)
from shapetools.translate.types import (
    BOOL,
    EXPR_OR_INT,
    INT64,
    NEVER,
    NONE,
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
    is_a,
    is_number,
    owned,
    present,
    python_of,
    static_in,
)

_SIZES = {
    **dict.fromkeys(["is_dynamic_dim", "is_static_dim"], ("x.shape[y]", "x.get_dim_size(y)")),
    **dict.fromkeys(["is_dynamic_size", "is_static_size"], ("x",)),
    "has_static_shape": ("x.shape",),
}
_DYNAMIC = Int(INT64.low, INT64.low)
_ALWAYS_TRUE = ("IntegerAttr", "FloatAttr", "StringAttr", "TypeAttr", "AffineMapAttr", "UnitAttr")


def either_way(body: Body, value: Expr) -> Test:
    return Test(value, body.flow.copy(), body.flow.copy())


def negated(test: Test) -> Test:
    value = test.value
    if isinstance(value, Constant):
        value = literal(not value.value)
    elif is_operator(value, P.NOT):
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
    primitive = P.OR if is_or else P.AND
    value: Expr = Operator(BOOL, primitive, [first.value, second.value], span=body.span)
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
    if isinstance(type, Maybe) and python_of(type.inner) == "owner":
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
    if type is STRING or is_number(type) or isinstance(type, Mixed):
        return negated(equality(body, value, literal("" if type is STRING else 0)))
    if is_a(type, "BoolAttr"):
        return either_way(body, body.quoted("x.value", x=value))
    has_length = isinstance(type, Handle) and type.cls.endswith(("ArrayAttr", "ElementsAttr"))
    if not (has_length or isinstance(type, List | Dict | Tuple)):
        raise body.refusal("whether this is true depends on its class; test it with isinstance")
    return negated(equality(body, sequences.length(body, value), literal(0)))


def _of_sizes(body: Body, test: Expr) -> Test | None:
    """A size that is not dynamic is not negative."""
    if not isinstance(test, Intrinsic) or not all(map(path_of, test.operands)):
        return None
    name = test.operation.name.removeprefix("ShapedType.")
    if name not in _SIZES:
        return None
    static = body.flow.copy()
    for text in _SIZES[name]:
        size = without_copies(body.quoted(text, **dict(zip("xy", test.operands, strict=False))))
        type = size.type
        number = type.item if isinstance(type, List) else type
        left = bounds.related(number, None, _DYNAMIC) if isinstance(number, Int) else NEVER
        if left is not NEVER:
            body.narrow(size, replace(type, item=left) if isinstance(type, List) else left, static)
    flows = static, body.flow.copy()
    return Test(test, *(flows[::-1] if "dynamic" in name else flows))


def _is_always_true(type: Type) -> bool:
    if isinstance(type, Handle):
        is_plain = type.family != "Attribute" or type.cls in _ALWAYS_TRUE
        return (is_plain or isinstance(type.content, Enum)) and type != EXPR_OR_INT
    is_filled = isinstance(type, Tuple) and type.python is not range and bool(type.items)
    return is_filled or isinstance(type, Op)


def narrowed(body: Body, test: Operator) -> Test:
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
        if python_of(present(subject.type)) == "owner":
            raise body.refusal("an owner is never None; write rewriter.producer(value)")
        return negated(presence_test(body, subject))
    if isinstance(first, Static) or isinstance(second, Static):
        return _of_statics(body, left, right)
    if isinstance(left, Constant) and isinstance(right, Constant):
        return decided(body, bool(left.value == right.value))
    for name, other in ((left, right), (right, left)):
        if isinstance(other, Constant) and (test := by_name(body, name, [other.value])):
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
        is_empty = isinstance(one, Aggregate) and not one.items
        is_empty = is_empty and _python_of(one) == _python_of(other)
        if is_empty and not isinstance(other.type, Maybe):
            return negated(truth(body, other))
    if {type(first), type(second)} == {Int, Handle} and "Value" in map(_family_of, (first, second)):
        return decided(body, False, left, right)
    _require_comparable(body, left, right)
    return narrowed(body, Operator(BOOL, P.EQ, [left, right], span=body.span))


def _family_of(type: Type) -> str:
    return type.family if isinstance(type, Handle) else ""


def _python_of(value: Expr) -> object:
    python = python_of(present(value.type))
    return "tuple" if isinstance(python, type) and issubclass(python, tuple) else python


def _require_comparable(body: Body, left: Expr, right: Expr) -> None:
    types = first, second = present(left.type), present(right.type)
    if all(isinstance(one, List | Tuple) for one in types):
        if not {_python_of(left), _python_of(right)} <= {"list", "tuple"}:
            problem = "this is no list in Python, and never equals one"
            raise body.refusal(f"{problem}; write list(...) around it")
        if _python_of(left) != _python_of(right):
            raise body.refusal("a list never equals a tuple; make both lists")
        if type(first) is not type(second):
            return
    if all(map(is_number, types)):
        return
    try:
        common = join(owned(first), owned(second))
    except Incompatible:
        has_enum = Enum in map(type, types)
        hint = "; write enum_value(attribute, Enum)" if has_enum else ""
        raise body.refusal(f"{describe(first)} never equals {describe(second)}{hint}") from None
    is_op_and_value = {type(first), type(second)} == {Op, Handle}
    if common == EXPR_OR_INT or isinstance(common, Dict) or is_op_and_value:
        raise body.refusal(f"`==` of {describe(first)} and {describe(second)} is not translated")


def _of_statics(body: Body, left: Expr, right: Expr) -> Test:
    values = [static_in(one.type) for one in (left, right)]
    if not all(isinstance(one.type, Static) for one in (left, right)):
        return decided(body, False, left, right)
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
            method = "getTypeID" if type.family == "Type" else "getKind"
            handles = dict.fromkeys(["lhs", "rhs"], Handle(type.family))
            operation = Operation(f"lhs.{method}() == rhs.{method}()", handles, BOOL)
        return either_way(body, intrinsic(body, operation, *sides))
    if classes:
        other = values[values[0] is classes[0]]
        if other in kinds.CLASSES and any(cls in kinds.CLASSES for cls in other.__subclasses__()):
            raise body.refusal(f"ir.{other.__name__} has subclasses; write isinstance")
        return kinds.instance_test(body, sides[0], [other])
    return decided(body, bool(values[0] == values[1]))


def by_name(body: Body, name: Expr, names: list[Any]) -> Test | None:
    """`op.name == "arith.addi"` tells the class of the op, if it has one."""
    if not is_intrinsic(name, "OpView.name"):
        return None
    (op,) = name.operands
    while is_operator(op, P.CONVERT):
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
