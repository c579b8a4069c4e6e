"""Translates the methods of a list, and assignment to an item."""

import ast

from shapetools.translate.frontend.arguments import bind_arguments
from shapetools.translate.frontend.body import Body, NotYetKnown
from shapetools.translate.frontend.expectations import suggest
from shapetools.translate.frontend.sequences import as_list, copy_of, integer, item_of, length
from shapetools.translate.frontend.variables import kept, mutated
from shapetools.translate.spelling import describe
from shapetools.translate.traversal import clone
from shapetools.translate.tree import Expr, P
from shapetools.translate.types import (
    BOOL,
    COUNT,
    FLOAT,
    NEVER,
    NONE,
    NUMBER,
    Handle,
    Int,
    List,
    Mixed,
    Tuple,
    Type,
    form_of,
    owned,
    present,
)

_PARAMETERS: dict[str, tuple[str, ...]] = {
    "insert": ("index", "item"),
    **dict.fromkeys(["clear", "reverse", "copy"], ()),
    **dict.fromkeys(["append", "extend", "pop", "remove", "index", "count"], ("item",)),
}


def method(body: Body, call: ast.Call, whole: Expr, name: str) -> Expr:
    if name == "sort":
        return _sort(body, call, whole)
    if name not in _PARAMETERS:
        raise body.refusal(f"a list has no method '{name}'")
    bound = bind_arguments(body, call, _PARAMETERS[name], 0 if name == "pop" else None)
    given = [body.expression(one) for one in bound.values()]
    match name:
        case "copy":
            return copy_of(body, whole)
        case "index" | "count":
            whole = as_list(body, whole)
            return body.operator(P(name), COUNT, whole, comparable(body, given[0], whole))
        case "extend":
            return extend(body, whole, given[0])
        case "append" | "insert":
            positions = [integer(body, one) for one in given[:-1]]
            whole = _about_to_hold(body, whole, given[-1])
            body.narrow(length(body, clone(whole)), Int(1, COUNT.high))
            return body.operator(P(name), NONE, whole, *positions, given[-1])
        case "pop":
            if item_of(whole) is NEVER:
                raise NotYetKnown
            whole = mutated(body, whole)
            return body.operator(P.POP, item_of(whole), whole, *(integer(body, x) for x in given))
    given = [comparable(body, one, whole) for one in given]
    return body.operator(P(name), NONE, mutated(body, whole), *given)


def store_item(body: Body, whole: Expr, index: Expr, value: Expr) -> Expr:
    if not isinstance(present(whole.type), List):
        raise body.refusal(f"{describe(whole.type)} cannot be changed; copy it with list(...)")
    index, size = integer(body, index), length(body, clone(whole))
    whole = _about_to_hold(body, whole, value)
    body.narrow(size, size.type)
    return body.operator(P.STORE, NONE, whole, index, value)


def _about_to_hold(body: Body, whole: Expr, item: Expr) -> Expr:
    whole = mutated(body, whole, List(owned(kept(body, item).type)))
    suggest(body, item, item_of(whole))
    return whole


def extend(body: Body, whole: Expr, more: Expr) -> Expr:
    more = as_list(body, more)
    if isinstance(item_of(more), Tuple) and form_of(more.type) == "lazy":
        more = copy_of(body, more)
    whole = mutated(body, whole, List(owned(item_of(more))))
    suggest(body, more, present(whole.type))
    return body.operator(P.EXTEND, NONE, whole, more)


def comparable(body: Body, item: Expr, whole: Expr) -> Expr:
    """For looking `item` up in a list."""
    from_list, type = item_of(whole), item.type
    if isinstance(from_list, Mixed) or from_list is NEVER:
        return item
    if isinstance(present(type), Mixed) or not _may_equal(present(type), present(from_list)):
        raise body.refusal(f"{describe(type)} is never in {describe(whole.type)}")
    return item


def _may_equal(first: Type, second: Type) -> bool:
    if isinstance(first, Handle) and isinstance(second, Handle):
        return first.family == second.family
    numbers = [one for one in (first, second) if isinstance(one, Int) or one is BOOL]
    return len(numbers) == 2 or NEVER in (first, second) or type(first) is type(second)


def _sort(body: Body, call: ast.Call, whole: Expr) -> Expr:
    bound = bind_arguments(body, call, ["key", "reverse"], required=0)
    key, reverse = bound.get("key"), bound.get("reverse")
    if reverse and not isinstance(reverse, ast.Constant):
        sort = f"items.sort({'key=key, ' if key else ''}reverse="
        text = f"if reverse:\n  {sort}True)\nelse:\n  {sort}False)\nNone"
        return body.quoted(text, items=whole, key=key, reverse=reverse)
    whole = mutated(body, whole)
    less = ordering(body, whole, key, isinstance(reverse, ast.Constant) and bool(reverse.value))
    return body.operator(P.SORT, NONE, whole, *less)


def is_ordered(type: Type) -> bool:
    """Whether `<` is the same in both languages."""
    if isinstance(type, Tuple):
        return all(map(is_ordered, type.items))
    return isinstance(type, Int) or type in (BOOL, FLOAT, NUMBER, NEVER)


def ordering(
    body: Body, items: Expr, key: ast.expr | None, is_reversed: bool = False
) -> list[Expr]:
    """The `<` for an algorithm, unless that of the items will do."""
    item = item_of(items)
    if item is NEVER or (key is None and not is_reversed):
        if not is_ordered(item):
            raise body.refusal(f"{describe(item)} has no order; give a `key=`")
        return []
    sides = ["key(_lhs)", "key(_rhs)"] if key else ["_lhs", "_rhs"]
    text = f"lambda _lhs, _rhs: {sides[0]} {'>' if is_reversed else '<'} {sides[1]}"
    less = body.quote_expression(text, key=key)
    assert isinstance(less, ast.Lambda)
    return [body.closure(less, [owned(item)] * 2, BOOL)]
