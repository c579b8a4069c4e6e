"""Translates dicts and sets. A lookup in a global dict becomes a chain of tests."""

import ast
from collections import Counter
from typing import Any

from shapetools.translate.frontend import deferred
from shapetools.translate.frontend.arguments import arguments_of, bind_arguments
from shapetools.translate.frontend.body import Body, Local, NotYetKnown, Steps, static
from shapetools.translate.frontend.constants import constant, python_value
from shapetools.translate.frontend.expectations import expect, suggest
from shapetools.translate.frontend.sequences import of_dict
from shapetools.translate.frontend.variables import kept, mutated
from shapetools.translate.spelling import describe
from shapetools.translate.syntax import is_quoted
from shapetools.translate.tree import Aggregate, Constant, Expr, P, base_variable
from shapetools.translate.types import (
    BOOL,
    NEVER,
    NONE,
    STRING,
    Dict,
    Enum,
    Handle,
    Int,
    List,
    Op,
    Static,
    Tuple,
    Type,
    is_nullable,
    owned,
    present,
)


def empty(body: Body, is_set: bool, default: type | None = None) -> Expr:
    return Aggregate(Dict(NEVER, NONE if is_set else NEVER, body.unit.orders_dicts, default), [])


def display(body: Body, node: ast.Dict | ast.Set) -> Expr:
    if isinstance(node, ast.Set):
        listed = ast.copy_location(ast.List(node.elts, ast.Load()), node)
        return body.quoted("set(items)", items=listed)
    if not node.keys:
        return empty(body, is_set=False)
    lines, holes = ["_items = {}"], dict[str, Expr]()
    for at, (key, value) in enumerate(zip(node.keys, node.values, strict=True)):
        lines.append(f"_items[key{at}] = value{at}" if key else f"_items.update(value{at})")
        holes |= {f"key{at}": body.expression(key)} if key else {}
        if isinstance(value, ast.Lambda):
            holes[f"value{at}"] = static(deferred.Inline(value))
        else:
            holes[f"value{at}"] = body.expression(value)
    parts = list(holes.values())
    if all(node.keys) and all(isinstance(one, Constant) for one in parts):
        values = list(map(python_value, parts))
        if any(isinstance(one.type, Static) for one in parts):
            return static(dict(zip(values[::2], values[1::2], strict=True)))
    return body.quoted("\n".join([*lines, "_items"]), **holes)


def _is_hashable(type: Type, is_inside: bool = False) -> bool:
    if isinstance(type, Tuple):
        return all(_is_hashable(one, is_inside=True) for one in type.items)
    if isinstance(type, List):
        return not is_inside and (isinstance(type.item, Int) or type.item is NEVER)
    is_handle = isinstance(present(type), Handle | Op) and is_nullable(present(type))
    return is_handle or isinstance(type, Int | Enum) or type in (STRING, NONE)


def _dict_of(whole: Expr) -> Dict:
    type = present(whole.type)
    assert isinstance(type, Dict)
    return type


def _key_type(body: Body, key: Expr) -> Type:
    if not _is_hashable(key.type):
        raise body.refusal(f"{describe(key.type)} is no key in C++; use a list of pairs")
    return owned(key.type)


def _looked_up(body: Body, whole: Expr, key: Expr) -> Expr:
    """The dict's keys must be able to hold what is looked for."""
    type = _dict_of(whole)
    if base_variable(whole) and isinstance(present(key.type), Int | Handle | Op | Tuple | List):
        suggest(body, whole, Dict(_key_type(body, key), type.value, type.is_ordered))
    return key if type.key is NEVER else expect(body, key, type.key)


def lookup(body: Body, whole: Expr, key: Expr) -> Expr:
    default = _dict_of(whole).default
    if default is None:
        return _present(body, whole, key)
    if default is Counter:
        return body.quoted("whole.get(key, 0)", whole=whole, key=key)
    text = f"whole.setdefault(key, {'0' if default is int else 'default()'})"
    return body.quoted(text, whole=whole, key=key, default=default)


def _present(body: Body, whole: Expr, key: Expr) -> Expr:
    value = _dict_of(whole).value
    if value is NEVER:
        raise NotYetKnown
    if value is NONE:
        raise body.refusal("a set cannot be indexed")
    return body.operator(P.INDEX, value, whole, _looked_up(body, whole, key))


def contains(body: Body, whole: Expr, key: Expr) -> Expr:
    return body.operator(P.CONTAINS, BOOL, whole, _looked_up(body, whole, key))


def store(body: Body, whole: Expr, key: Expr, value: Expr) -> Expr:
    is_ordered = body.unit.orders_dicts
    if value.type is NONE and _dict_of(whole).value is NEVER:
        raise NotYetKnown
    held = owned(kept(body, value).type)
    whole = mutated(body, whole, Dict(_key_type(body, key), held, is_ordered))
    suggest(body, value, _dict_of(whole).value)
    return body.operator(P.STORE, NONE, whole, key, value)


def remove(body: Body, whole: Expr, key: Expr) -> Expr:
    return body.operator(P.REMOVE, NONE, mutated(body, whole), _looked_up(body, whole, key))


_OF_SETS = {
    "remove": "assert x in whole\nwhole.discard(x)",
    "update": "for _added in x:\n  whole.add(_added)\nNone",
    "copy": "set(whole)",
    "union": "_items = set(whole)\n_items.update(x)\n_items",
    "intersection": "{_kept for _kept in x if _kept in whole}",
    "difference": "{_kept for _kept in whole if _kept not in x}",
    "issubset": "all(_member in x for _member in whole)",
    "issuperset": "all(_member in whole for _member in x)",
    "isdisjoint": "not any(_member in whole for _member in x)",
}
_OF_DICTS = {
    "get 1": "whole.at(x) if x in whole else None",
    "get 2": "whole.at(x) if x in whole else y",
    "pop 1": "_value = whole[x]\ndel whole[x]\n_value",
    "pop 2": "whole.pop(x) if x in whole else y",
    "setdefault 2": "if x not in whole:\n  whole[x] = y\nwhole.at(x)",
    "copy 0": "dict(whole)",
}


def method(body: Body, call: ast.Call, whole: Expr, name: str) -> Expr:
    is_set, steps = _dict_of(whole).value is NONE, Steps(body)
    if name in ("keys", "values", "items") and not is_set:
        arguments_of(body, call, "")
        return of_dict(body, whole, P(name))
    if name == "clear":
        return body.operator(P.CLEAR, NONE, mutated(body, whole))
    if name == "update" and not is_set:
        other = body.expression(bind_arguments(body, call, ["other"])["other"])
        pairs = "other.items()" if isinstance(present(other.type), Dict) else "other"
        loop = f"for _key, _value in {pairs}:\n  whole[_key] = _value\nNone"
        return body.quoted(loop, whole=whole, other=other)
    given = arguments_of(body, call, "x y", required=0)
    if name == "at" and is_quoted(call):  # The item, whatever the dict's default.
        return _present(body, whole, *given)
    if is_set and name in ("add", "discard") and len(given) == 1:
        if name == "discard":
            return remove(body, whole, given[0])
        whole = mutated(body, whole, Dict(_key_type(body, given[0]), NONE))
        return body.operator(P.APPEND, NONE, whole, given[0])
    text = _OF_SETS.get(name) if is_set else _OF_DICTS.get(f"{name} {len(given)}")
    if text is None:
        raise body.refusal(f"`{name}` of {describe(whole.type)} is not translated; write a loop")
    whole = whole if base_variable(whole) else steps.named(whole)
    given = [x if isinstance(x, Aggregate) and not x.items else steps.repeatable(x) for x in given]
    holes = dict(zip("xy", given, strict=False))
    with body.in_any_order(is_set):
        return steps.giving(body.quoted(text, whole=whole, **holes))


def static_lookup(body: Body, table: dict[Any, Any], key: Expr, default: Expr | None) -> Expr:
    """Without a default, the key must be there."""
    steps = Steps(body)
    if isinstance(key, Constant) and not isinstance(key.value, Local):
        if python_value(key) in table:
            return constant(body, table[python_value(key)])
        if default is None:
            raise body.refusal(f"the dict has no key {describe(Static(python_value(key)))}")
        return default
    key = steps.repeatable(key)
    if any(isinstance(constant(body, one).type, Static) for one in table.values()):
        if default is not None:
            raise body.refusal("test for the key with `in`, and then index the dict")
        body.block(body.quote("assert key in keys", key=key, keys=tuple(table)), steps.statements)
        return steps.giving(deferred.choice(body, key, list(table.items())))
    holes: dict[str, Expr | None] = {"key": key, "default": default}
    for at, pair in enumerate(table.items()):
        holes[f"k{at}"], holes[f"v{at}"] = (constant(body, one) for one in pair)
    choices = [f"v{at} if key == k{at} else " for at in range(len(table) - (default is None))]
    last = "default" if default else f"v{len(table) - 1}"
    if default is None:
        holes["keys"] = static(tuple(table))
    check = "" if default else "assert key in keys\n"
    return steps.giving(body.quoted(f"{check}{''.join(choices)}{last}", **holes))


def static_method(body: Body, call: ast.Call, table: dict[Any, Any], name: str) -> Expr:
    if name == "get":
        key, *default = arguments_of(body, call, "key default", required=1)
        return static_lookup(body, table, key, default[0] if default else constant(body, None))
    if name not in ("keys", "values", "items"):
        raise body.refusal("a dict of the module, or one of classes, can only be read")
    return constant(body, list(getattr(table, name)()))
