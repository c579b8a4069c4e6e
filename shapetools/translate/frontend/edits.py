"""Translates edits in place: assignments to the operands, attributes and types of an op."""

import ast

from shapetools.translate.frontend import attributes, fields, members, sequences
from shapetools.translate.frontend.arguments import arguments_of
from shapetools.translate.frontend.body import Body, Steps
from shapetools.translate.frontend.expectations import fits
from shapetools.translate.frontend.intrinsics import intrinsic, require_editable
from shapetools.translate.tree import Effect, Expr, Operation, Typed, constant_in
from shapetools.translate.types import (
    ATTRIBUTE,
    INT64,
    NONE,
    OP,
    STRING,
    TYPE,
    VALUE,
    Handle,
    Maybe,
    Op,
    known,
    known_op,
    present,
)


def _in_place(body: Body, op: Expr, code: str, /, **given: Typed) -> Expr:
    require_editable(body, op)
    is_new = known_op(present(op.type)).is_new
    parameters = {name: type for name, (_, type) in given.items()}
    operation = Operation(code, parameters, NONE, "", Effect.BUILDS if is_new else Effect.EDITS)
    if is_new:
        body.note(Effect.EDITS)
    return intrinsic(body, operation, *(value for value, _ in given.values()))


def set_type(body: Body, value: Expr, call: ast.Call) -> Expr:
    (type,) = arguments_of(body, call, "type")
    return _in_place(body, value, "value.setType(type)", value=(value, VALUE), type=(type, TYPE))


def edit(body: Body, op: Expr, name: str, key: Expr | None, value: Expr | None) -> Expr:
    """`op.name = value` or `op.name[key] = value`. Without a value, it is a `del`."""
    type = present(op.type)
    assert isinstance(type, Op)
    only, text = type.only, constant_in(key)
    field = only.field(name) if only and key is None else None
    if only and name == "attributes" and key:
        field = next((one for one in only.of_kind("attribute") if one.name == text), None)
    if field and field.kind == "attribute" and field.cpp_type:
        owner = {"op": (op, Op(type.kinds))}
        if value is None or value.type is NONE:
            return _in_place(body, op, f"op.remove{field.accessor}Attr()", **owner)
        plain = attributes.plain_type(field)
        if plain and not attributes.is_attribute(value) and fits(value.type, plain, is_sure=True):
            code = f"op.set{field.accessor}(value)"
            return _in_place(body, op, code, **owner, value=(value, plain))
        made = attributes.attribute_for(body, field, value), Maybe(Handle(field.cpp_type))
        return _in_place(body, op, f"op.set{field.accessor}Attr(value)", **owner, value=made)
    if name == "attributes" and key:
        verb = members.attribute_method(type, key, "set" if value else "remove")
        more = {"value": (value, ATTRIBUTE)} if value else {}
        code = f"op->{verb}(name{', value' if value else ''})"
        return _in_place(body, op, code, op=(op, OP), name=(key, STRING), **more)
    if name != "operands" or not key or not value:
        raise body.refusal(
            "assign to `op.operands[i]`, `op.attributes[name]` or an attribute of a known op"
        )
    key, steps = sequences.integer(body, key), Steps(body)
    if field := fields.field_at(type, "operand", known(key.type)):
        code = f"op.get{field.accessor}Mutable().assign(value)"
        return _in_place(body, op, code, op=(op, Op(type.kinds)), value=(value, VALUE))
    if sequences.bounds_of(key).low < 0:
        op = steps.repeatable(op)
        key = body.quoted("_at = key\n_at + len(op.operands) if _at < 0 else _at", key=key, op=op)
    given: dict[str, Typed] = {"op": (op, OP), "position": (key, INT64), "value": (value, VALUE)}
    return steps.giving(_in_place(body, op, "op->setOperand(position, value)", **given))
