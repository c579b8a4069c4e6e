"""Python's constants, and the values of a module that a rule names."""

import enum
from typing import Any

from shapetools.translate.body import Body
from shapetools.translate.code import ATOM, BITWISE, Expr, string_literal
from shapetools.translate.integers import literal
from shapetools.translate.ods import NotInOds, OdsEnum
from shapetools.translate.sequences import list_of, tuple_of
from shapetools.translate.types import NONE, STRING, Enum, Static


def constant(body: Body, value: Any, name: str = "") -> Expr:
    """With a name, a number keeps it."""
    if value is None:
        return Expr("", NONE)
    if isinstance(value, enum.Enum):
        return _member(body, value)
    if type(value) in (bool, int, float):
        found = literal(value)
        is_named = name and type(value) is int and not getattr(found.type, "is_big", False)
        return (
            Expr(body.unit.constant(body.function, name, found.code), found.type)
            if is_named
            else found
        )
    if type(value) is str:
        return Expr(string_literal(value), STRING, spelling="const char[]")
    if type(value) in (tuple, list):
        parts = [constant(body, one) for one in value]
        is_list = type(value) is list and not any(isinstance(one.type, Static) for one in parts)
        return (list_of if is_list else tuple_of)(body, parts)._replace(is_fresh=False)
    if isinstance(value, dict | set | frozenset | bytes | complex):
        raise body.refusal(
            f"a {type(value).__name__} is not translated; use a tuple, or `if` statements"
        )
    return Expr("", Static(value))


def enum_of(body: Body, kind: type[enum.Enum]) -> OdsEnum:
    dialect = kind.__module__.rpartition(".")[2].strip("_").removesuffix("_enum_gen")
    try:
        return body.unit.catalog.enum(dialect, kind.__name__)
    except NotInOds as error:
        raise body.refusal(f"{error}; use plain integers for an enum of your own") from None


def _member(body: Body, value: enum.Enum) -> Expr:
    spelled, symbols = enum_of(body, type(value))
    bits = [value.value] if value.value in symbols else [one.value for one in value]  # type: ignore[attr-defined]
    names = [f"{spelled}::{symbols[bit]}" for bit in bits]
    return Expr(" | ".join(names), Enum(spelled), ATOM if len(names) == 1 else BITWISE)
