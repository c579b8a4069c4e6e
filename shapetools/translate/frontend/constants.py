"""Translates constants, and the globals that a rule names, to literals or static values."""

import dataclasses
import enum
from typing import Any

from shapetools.translate.frontend.body import Body, Local, static
from shapetools.translate.lattice import join
from shapetools.translate.ods import NotInOds
from shapetools.translate.spelling import describe, spell
from shapetools.translate.tree import Aggregate, Constant, Expr, is_static, literal
from shapetools.translate.types import (
    INT64,
    NEVER,
    Enum,
    Incompatible,
    Int,
    List,
    Static,
    Tuple,
    Type,
    owned,
)

DYNAMIC = "ShapedType::kDynamic"


def constant(body: Body, value: Any, name: str = "") -> Expr:
    """With a name, a number keeps it."""
    if isinstance(value, enum.Enum):
        return _member(body, value)
    if type(value) is int and name and not Int(value, value).is_big:
        is_dynamic = value == INT64.low and "min" not in name.lower()
        return Constant(Int(value, value), value, DYNAMIC if is_dynamic else name)
    if value is None or type(value) in (bool, int, float, str):
        return literal(value)
    if isinstance(value, set | frozenset) or type(value) in (tuple, list):
        is_set = isinstance(value, set | frozenset)
        items = [constant(body, one) for one in (sorted(value, key=repr) if is_set else value)]
        if is_set or any(isinstance(one.type, Static) for one in items):
            return static(value)
        return list_of(body, items) if type(value) is list else tuple_of(body, items)
    if (fields := fields_of(type(value))) and not isinstance(value, Local):
        items = [constant(body, getattr(value, name)) for name in fields]
        has_static = any(isinstance(one.type, Static) for one in items)
        return static(value) if has_static else tuple_of(body, items, type(value))
    if isinstance(value, bytes | complex):
        raise body.refusal(f"a {type(value).__name__} is not translated; use a list of numbers")
    return static(value)


def common_type(body: Body, types: list[Type]) -> Type:
    common: Type = NEVER
    for type in types:
        try:
            spell(type)
            common = join(common, owned(type))
        except Incompatible:
            both = describe(type) if common is NEVER else f"{describe(common)} and {describe(type)}"
            raise body.refusal(f"no one C++ type holds {both}; keep them apart") from None
    return common


def list_of(body: Body, items: list[Expr]) -> Expr:
    return Aggregate(List(common_type(body, [one.type for one in items])), items, span=body.span)


def tuple_of(body: Body, items: list[Expr], python: type = tuple) -> Expr:
    if any(map(is_static, items)) and all(isinstance(one, Constant) for one in items):
        return static(tuple(python_value(one) for one in items))
    types = tuple(common_type(body, [one.type]) for one in items)
    return Aggregate(Tuple(types, python), items, span=body.span)


def python_value(node: Expr) -> Any:
    assert isinstance(node, Constant)
    return node.type.value if isinstance(node.type, Static) else node.value


def enum_of(body: Body, kind: type[enum.Enum]) -> tuple[Enum, dict[int, str]]:
    """With the name of each member in C++."""
    if kind.__module__.startswith("shapetools.helpers"):
        return Enum(f"llvm::{kind.__name__}"), {one.value: one.name for one in kind}
    dialect = kind.__module__.rpartition(".")[2].strip("_").removesuffix("_enum_gen")
    try:
        found = body.unit.catalog.enum(dialect, kind.__name__)
    except NotInOds as error:
        raise body.refusal(f"{error}; use plain integers for an enum of your own") from None
    return Enum(found.spelled, found.header), found.symbols


def _member(body: Body, member: Any) -> Expr:
    type, symbols = enum_of(body, member.__class__)
    bits = [member.value] if member.value in symbols else [one.value for one in member]
    return Constant(type, member, " | ".join(f"{type.spelled}::{symbols[bit]}" for bit in bits))


def fields_of(cls: Any) -> dict[str, Any] | None:
    """Of a NamedTuple or a plain dataclass, each with its default."""
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        defaults = getattr(cls, "_field_defaults", {})
        return {name: defaults.get(name, dataclasses.MISSING) for name in cls._fields}
    if dataclasses.is_dataclass(cls) and not hasattr(cls, "__post_init__"):
        return {one.name: one.default for one in dataclasses.fields(cls)}
    return None
