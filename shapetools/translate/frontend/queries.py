"""Translates shapetools' own queries, where their C++ depends on the types of the arguments."""

import ast
import builtins
import enum
from dataclasses import replace
from typing import Any

from shapetools.rewrite import queries, shape_types
from shapetools.rewrite.roots import Interface, Trait
from shapetools.translate.frontend import kinds, members
from shapetools.translate.frontend.arguments import arguments_of, bind_arguments
from shapetools.translate.frontend.body import Body, Test, static
from shapetools.translate.frontend.constants import DYNAMIC, constant, enum_of
from shapetools.translate.frontend.fields import TOSA_SHAPE, constant_of
from shapetools.translate.frontend.intrinsics import as_op, binding_rows, call_row, intrinsic
from shapetools.translate.frontend.library import Translator, only_argument
from shapetools.translate.spelling import describe
from shapetools.translate.tree import Expr, Operation, P
from shapetools.translate.types import (
    BIG,
    INT64,
    NONE,
    VALUE,
    Handle,
    List,
    Maybe,
    Static,
    content_of,
    is_a,
    numbers_of,
    present,
)


def producer(body: Body, call: ast.Call) -> Expr:
    bound = bind_arguments(body, call, ["value", "kind"], required=1)
    return kinds.producer(body, body.expression(bound["value"]), bound.get("kind"))


def _constant_int(body: Body, call: ast.Call, is_list: bool = False) -> Expr:
    """Only where ODS does not bound the width does it take a `DynamicAPInt`."""
    (value,) = arguments_of(body, call, "value")
    type = content_of(present(value.type))
    if is_list and type == TOSA_SHAPE:
        return call_row(body, binding_rows()["tosa.shape_values"], None, value)
    numbers = numbers_of(value.type)
    bounds = numbers.bounds if numbers else BIG
    name = "getConstantInts" if is_list else "getConstantInt"
    code = f"{name}{'' if bounds.is_big else '<int64_t>'}(value)"
    if not is_list and is_a(type, "IndexType"):
        code = "getConstantIntValue(value)"
    result = Maybe(List(bounds) if is_list else bounds)
    return intrinsic(body, Operation(code, {"value": VALUE}, result, name), value)


def _constant_attribute(body: Body, call: ast.Call) -> Expr:
    (value,) = arguments_of(body, call, "value")
    result = Maybe(constant_of(value.type))
    operation = Operation("getConstantAttr(value)", {"value": VALUE}, result, "getConstantAttr")
    return intrinsic(body, operation, value)


def _enum_value(body: Body, call: ast.Call) -> Expr:
    bound = bind_arguments(body, call, ["attribute", "kind"])
    attribute, kind = body.expression(bound["attribute"]), body.static(bound["kind"], "the enum")
    if not (isinstance(kind, builtins.type) and issubclass(kind, enum.Enum)):
        raise body.refusal(f"{describe(Static(kind))} is no enum")
    type, _ = enum_of(body, kind)
    held = Handle(f"{type.spelled}Attr", type)
    if content_of(present(attribute.type)) != type:
        attribute = body.operator(P.CONVERT, replace(held, content=None), attribute)
    found = members.value_of(body, attribute, held)
    assert found
    return found


def _extent_tensor_type(body: Body, call: ast.Call) -> Expr:
    given = arguments_of(body, call, "length context", required=0)[:1]
    result = Handle("RankedTensorType")
    has_only_context = not call.args and any(one.arg == "context" for one in call.keywords[:1])
    if not given or given[0].type is NONE or has_only_context:
        return intrinsic(body, Operation("shape::getExtentTensorType(context)", {}, result))
    (size,) = given
    if isinstance(size.type, Maybe):
        text = "_length = x\ndynamic if _length is None else _length"
        size = body.quoted(text, x=size, dynamic=constant(body, INT64.low, DYNAMIC))
    operation = Operation("shape::getExtentTensorType(context, size)", {"size": INT64}, result)
    return intrinsic(body, operation, size)


def _named_kind(kind: type[Trait | Interface]) -> Translator:
    return lambda body, call: static(kind(*kinds.kinds_in(body, only_argument(body, call))))


def test_of(body: Body, callee: object, call: ast.Call) -> Test | None:
    """If the call is one that narrows the type of its argument."""
    if callee is isinstance:
        bound = bind_arguments(body, call, ["object", "kind"])
        subject = body.expression(bound["object"])
        return kinds.instance_test(body, subject, kinds.kinds_in(body, bound["kind"]))
    if callee is queries.has_trait or callee is queries.implements:
        bound = bind_arguments(body, call, ["op", "name"])
        op, name = as_op(body, body.expression(bound["op"])), body.static(bound["name"], "the name")
        kind = Trait(name) if callee is queries.has_trait else Interface(name)
        return kinds.has_kind(body, op, kind)
    return None


FUNCTIONS: dict[Any, Translator] = {
    queries.producer: producer,
    queries.constant_int: _constant_int,
    queries.constant_ints: lambda body, call: _constant_int(body, call, is_list=True),
    queries.constant_attribute: _constant_attribute,
    queries.enum_value: _enum_value,
    shape_types.extent_tensor_type: _extent_tensor_type,
    Trait: _named_kind(Trait),
    Interface: _named_kind(Interface),
}
