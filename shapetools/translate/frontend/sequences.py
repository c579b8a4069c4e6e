"""Lists and tuples: their items, their length, their slices and their methods."""

import ast
from dataclasses import dataclass, replace
from typing import Any

from shapetools.translate.frontend import fields
from shapetools.translate.frontend.arguments import bind_arguments, may_have_effect
from shapetools.translate.frontend.body import ADAPTOR, CONSTANTS, Body, Local, NotYetKnown, Steps
from shapetools.translate.frontend.constants import constant, list_of, tuple_of
from shapetools.translate.frontend.expectations import expect, suggest
from shapetools.translate.frontend.flow import path_of
from shapetools.translate.frontend.hints import TERMINATED_BLOCK
from shapetools.translate.frontend.intrinsics import binding_rows, call_row, intrinsic
from shapetools.translate.frontend.variables import kept, mutated
from shapetools.translate.tree import (
    Aggregate,
    Constant,
    Expr,
    Intrinsic,
    Operation,
    Operator,
    P,
    Variable,
    clone,
    is_intrinsic,
    is_operator,
    literal,
)
from shapetools.translate.types import (
    ATTRIBUTE,
    BIG,
    BOOL,
    COUNT,
    FLOAT,
    INT64,
    NEVER,
    NONE,
    NUMBER,
    Dict,
    Handle,
    Int,
    List,
    Mixed,
    Op,
    Static,
    Tuple,
    Type,
    describe,
    is_a,
    known,
    owned,
    present,
)


@dataclass(frozen=True)
class Cursor(Local):
    """What `iter` gives: a list, and how much of it has been used."""

    items: Variable
    position: Variable
    __name__ = "iter(...)"


def member(body: Body, owner: Expr, name: str) -> Expr:
    return call_row(body, binding_rows()[f"{name}."], None, owner)


def item_of(value: Expr) -> Type:
    type = present(value.type)
    assert isinstance(type, List)
    return type.item


def integer(body: Body, value: Expr) -> Expr:
    """What Python can index with."""
    type = present(value.type)
    if isinstance(type, Int):
        return value
    return body.operator(
        P.CONVERT, Int(0, 1) if type is BOOL else INT64, expect(body, value, INT64)
    )


def bounds_of(value: Expr) -> Int:
    type = present(value.type)
    assert isinstance(type, Int)
    return type


def parts_of(body: Body, steps: Steps, value: Expr) -> list[Expr]:
    """Of a tuple. Each is to be used once, and in order."""
    value = steps.flattened(value)
    if isinstance(value, Aggregate):
        return value.items
    type, whole = present(value.type), steps.named(value)
    assert isinstance(type, Tuple)
    return [
        body.operator(P.INDEX, one, clone(whole), literal(at)) for at, one in enumerate(type.items)
    ]


def as_list(body: Body, value: Expr) -> Expr:
    """What Python can loop over."""
    type, steps = present(value.type), Steps(body)
    match type:
        case List():
            return value
        case Tuple() if type.python is range:
            return _range_as_list(body, value)
        case Tuple() if type.python is not slice:
            found = list_of(body, parts_of(body, steps, value))
            found.type = List(item_of(found), python="tuple")
            return steps.giving(found)
        case Dict():
            return of_dict(body, value, P.KEYS)
        case Static():
            return _static_as_list(body, type.value)
        case Op(python="results"):
            return member(body, value, "OpView.results")
        case Handle(cls="Block *"):
            return member(body, value, "Block.operations")
        case Handle(cls="Region *"):
            return member(body, value, "Region.blocks")
        case Handle(family="Attribute"):
            return _elements(body, value, type)
    raise body.refusal(f"{describe(value.type)} is no list")


def _static_as_list(body: Body, value: Any) -> Expr:
    if value in (ADAPTOR, CONSTANTS):
        return fields.of_adaptor(body, value, None)
    if isinstance(value, Cursor):
        raise body.refusal(
            "what `iter` gives is translated for `next`, `list` and a `for` statement"
        )
    is_set = isinstance(value, set | frozenset)
    if is_set and not body.order_is_free:
        raise body.refusal("a set has no order that C++ could follow; write sorted(...)")
    if not (is_set or isinstance(value, dict | tuple | list)):
        raise body.refusal(f"{describe(Static(value))} is no list")
    return list_of(body, [constant(body, one) for one in value])


def of_dict(body: Body, value: Expr, view: P) -> Expr:
    type = present(value.type)
    assert isinstance(type, Dict)
    if type.value is NONE and not body.order_is_free:
        raise body.refusal("a set has no order that C++ could follow; write sorted(...)")
    if not body.order_is_free and not body.unit.orders_dicts:
        body.unit.orders_dicts, body.unit.has_converged = True, False
    item = {P.KEYS: type.key, P.VALUES: type.value}.get(view) or Tuple((type.key, type.value))
    return body.operator(
        view, List(NEVER if type.key is NEVER else item, "lazy", "container"), value
    )


def counted(body: Body, start: Expr, stop: Expr, step: Expr) -> Expr:
    """A range as a list. Unless its step is 1, only a `for` statement can take it."""
    first, last, stride = map(bounds_of, (start, stop, step))
    low = first.low if stride.low > 0 else min(first.low, last.low + 1)
    high = first.high if stride.high < 0 else max(last.high - 1, first.low)
    high = max(high, first.high) if stride.low < 0 else high
    return body.operator(P.RANGE, List(Int(low, high), "lazy", "container"), start, stop, step)


def _range_as_list(body: Body, value: Expr) -> Expr:
    steps = Steps(body)
    start, stop, step = parts_of(body, steps, value)
    if known(step.type) == 1 and not (bounds_of(start).is_big or bounds_of(stop).is_big):
        return steps.giving(counted(body, start, stop, step))
    whole = tuple_of(body, [start, stop, step], range)
    return steps.giving(body.quoted("[_number for _number in whole]", whole=whole))


def _elements(body: Body, value: Expr, type: Handle) -> Expr:
    content = type.content if isinstance(type.content, List) else None
    items = {"DenseBoolArrayAttr": BOOL, "DenseFPElementsAttr": FLOAT, "ArrayAttr": ATTRIBUTE}
    item = content.item if content else items.get(type.cls, INT64)
    if type.cls in ("DenseI64ArrayAttr", "DenseBoolArrayAttr", "DenseI32ArrayAttr"):
        result = List(item, "lazy" if "32" in type.cls else "array", "container")
        code = "attr.asArrayRef()"
        if found := fields.plain_value(body, value, result):
            return found
    elif type.cls == "ArrayAttr":
        result, code = List(ATTRIBUTE, "array", "container"), "attr.getValue()"
    elif type.cls == "DenseIntElementsAttr":
        item = item if content else BIG
        result = List(item, python="container")
        code = f"getIntValues{'<int64_t>' if content else ''}(attr)"
    elif type.cls == "DenseFPElementsAttr":
        result, code = List(FLOAT, python="container"), "getFloatValues(attr)"
    else:
        hint = "; test its class with isinstance first"
        if type.cls == "DenseElementsAttr":
            hint += ", or write helpers.get_values(ir.Attribute, attribute)"
        raise body.refusal(f"{describe(type)} is no list{hint}")
    operation = Operation(code, {"attr": Handle(type.cls)}, result, "elements")
    return intrinsic(body, operation, value, type=replace(result, item=item))


def copy_of(body: Body, value: Expr, python: Any = "list") -> Expr:
    listed = as_list(body, value)
    item, type = item_of(listed), present(listed.type)
    if isinstance(item, Tuple) and getattr(type, "form", "") == "lazy":
        listed = body.quoted("[_pair for _pair in items]", items=listed)
    result = List(owned(item_of(listed)), python=python)
    if isinstance(listed, Aggregate):
        return replace(listed, type=result)
    return body.operator(P.COPY, result, listed)


def length(body: Body, value: Expr) -> Expr:
    type, steps = present(value.type), Steps(body)
    if isinstance(type, Tuple) and type.python is range:
        start, stop, step = (steps.repeatable(one) for one in parts_of(body, steps, value))
        text = (
            "max(0, stop - start)" if known(step.type) == 1 else "max(0, -((start - stop) // step))"
        )
        return steps.giving(body.quoted(text, start=start, stop=stop, step=step))
    if isinstance(type, Tuple):
        return steps.after(value, literal(len(type.items)))
    if isinstance(type, Static) and isinstance(type.value, dict | tuple | list | set | frozenset):
        return literal(len(type.value))
    if is_a(type, "DenseElementsAttr"):
        wanted = {"attr": Handle("DenseElementsAttr")}
        return intrinsic(
            body, Operation("attr.getNumElements()", wanted, Int(0, INT64.high)), value
        )
    value = value if isinstance(type, Dict) else as_list(body, value)
    while isinstance(value, Operator) and value.primitive is P.COPY:
        value = value.operands[0]
    if isinstance(value, Intrinsic) and value.operation.name == "ShapedType.shape":
        return member(body, value.operands[0], "ShapedType.rank")
    count = (
        len(value.items) if isinstance(value, Aggregate) and not isinstance(type, Dict) else None
    )
    bounds = Int(int(_has_terminator(value)), COUNT.high) if count is None else Int(count, count)
    return body.operator(P.LEN, bounds, value)


def _has_terminator(operations: Expr) -> bool:
    is_of_block = (
        isinstance(operations, Intrinsic) and operations.operation.name == "Block.operations"
    )
    return is_of_block and present(operations.operands[0].type) == TERMINATED_BLOCK  # type: ignore[attr-defined]


def item_at(body: Body, whole: Expr, index: Expr) -> Expr:
    type, steps = present(kept(body, whole).type), Steps(body)
    if isinstance(present(index.type), Tuple) and present(index.type).python is slice:  # type: ignore[union-attr]
        return steps.giving(sliced(body, whole, *parts_of(body, steps, index)))
    index = integer(body, index)
    at = known(index.type)
    is_written_out = isinstance(whole, Aggregate) and not any(map(may_have_effect, whole.items))
    if isinstance(type, Tuple) and type.python is not range and at is not None:
        if not -len(type.items) <= at < len(type.items):
            raise body.refusal(f"a tuple of {len(type.items)} has no item {at}")
        at %= len(type.items)
        if isinstance(whole, Aggregate) and is_written_out:
            return whole.items[at]
        return body.operator(P.INDEX, type.items[at], whole, literal(at))
    if (
        isinstance(whole, Aggregate)
        and len(whole.items) == 1
        and at == 0
        and isinstance(type, List)
    ):
        return whole.items[0]
    whole = as_list(body, whole)
    while isinstance(whole, Operator) and whole.primitive is P.COPY:
        whole = whole.operands[0]
    if _is_last(body, whole, index):
        index, at = literal(-1), -1
    if found := _by_position(body, whole, at):
        return found
    item = item_of(whole)
    if item is NEVER:
        raise NotYetKnown
    if at == -1 and is_intrinsic(whole, "Block.operations"):
        item = Op(is_last=True)
    elif isinstance(whole, Intrinsic) and whole.operation.name == "Region.blocks":
        item = replace(TERMINATED_BLOCK, content=getattr(whole.operands[0].type, "content", None))
    return body.operator(P.INDEX, item, whole, index)


def _is_last(body: Body, whole: Expr, index: Expr) -> bool:
    """Whether the index is `len(whole) - 1`."""
    if not isinstance(index, Operator) or index.primitive is not P.SUB or not path_of(whole):
        return False
    size, one = index.operands
    return known(one.type) == 1 and path_of(size) == path_of(length(body, clone(whole)))


def _by_position(body: Body, whole: Expr, at: int | None) -> Expr | None:
    """An operand, a result or a region of a known op has an accessor."""
    kinds = {"OpView.operands": "operand", "OpView.results": "result", "OpView.regions": "region"}
    if not isinstance(whole, Intrinsic) or whole.operation.name not in kinds:
        return None
    (op,), kind = whole.operands, kinds[whole.operation.name]
    if kind == "result" and at == 0 and getattr(op.type, "has_one_result", False):
        return fields.result_of(body, op)
    field = fields.field_at(op.type, kind, at)
    only: Any = getattr(present(op.type), "only", None)
    return fields.read_field(body, op, only, field, Op(frozenset([only]))) if field else None


def sliced(body: Body, whole: Expr, start: Expr, stop: Expr, step: Expr) -> Expr:
    """A bound that is left out is None."""
    type, steps = present(kept(body, whole).type), Steps(body)
    ends = [start, stop, step]
    is_fixed = all(one.type is NONE or known(one.type) is not None for one in ends)
    if isinstance(type, Tuple) and type.python is tuple and is_fixed:
        parts = [steps.named(one) for one in parts_of(body, steps, whole)]
        return steps.giving(tuple_of(body, parts[slice(*(known(one.type) for one in ends))]))
    whole = as_list(body, whole)
    result = List(owned(item_of(whole)), python=present(whole.type).python)  # type: ignore[union-attr]
    stride = 1 if step.type is NONE else known(step.type)
    if stride == -1 and start.type is stop.type is NONE:
        backwards = body.operator(P.REVERSED, List(item_of(whole), "lazy"), whole)
        return body.operator(P.COPY, result, backwards)
    if stride is None or stride < 1:
        raise body.refusal("the step of a slice is a positive constant, or that of [::-1]")
    while isinstance(whole, Operator) and whole.primitive is P.COPY:
        whole = whole.operands[0]
    start, stop = (one if one.type is NONE else _bound(body, one) for one in (start, stop))
    size = Constant(length(body, clone(whole)).type if path_of(whole) else COUNT)
    found = body.operator(P.SLICE, result, whole, start, stop, size)
    found = body.operator(P.COPY, result, found)
    if stride == 1:
        return found
    text = "[_each for _at, _each in enumerate(items) if _at % step == 0]"
    return body.quoted(text, items=found, step=step)


def _bound(body: Body, value: Expr) -> Expr:
    if present(value.type) != value.type:
        raise body.refusal("this bound of a slice may be None; test for that first")
    return integer(body, value)


def display(body: Body, node: ast.List | ast.Tuple) -> Expr:
    if not any(isinstance(one, ast.Starred) for one in node.elts):
        items = [kept(body, body.expression(one)) for one in node.elts]
        if items and all(
            isinstance(one, Constant) and isinstance(one.type, Static) for one in items
        ):
            return tuple_of(body, items)
        return (list_of if isinstance(node, ast.List) else tuple_of)(body, items)
    holes = {
        f"x{at}": getattr(one, "value", one) if isinstance(one, ast.Starred) else one
        for at, one in enumerate(node.elts)
    }
    count = next(at for at, one in enumerate(node.elts) if isinstance(one, ast.Starred))
    lines = [f"_items = [{', '.join(list(holes)[:count])}]" if count else "_items = list(x0)"]
    for name, one in list(zip(holes, node.elts, strict=True))[max(count, 1) :]:
        lines.append(f"_items.{'extend' if isinstance(one, ast.Starred) else 'append'}({name})")
    last = "_items" if isinstance(node, ast.List) else "tuple(_items)"
    return body.quoted("\n".join([*lines, last]), **holes)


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
    less: Any = body.quote_expression(text, key=key)
    return [body.closure(less, [owned(item)] * 2, BOOL)]


def method(body: Body, call: ast.Call, whole: Expr, name: str) -> Expr:
    if name == "sort":
        return _sort(body, call, whole)
    parameters = {"insert": "index item", "clear": "", "reverse": "", "copy": ""}.get(name, "item")
    if name not in "insert clear reverse copy append extend pop remove index count".split():  # noqa: SIM905
        raise body.refusal(f"a list has no method '{name}'")
    bound = bind_arguments(body, call, parameters.split(), 0 if name == "pop" else None)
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


def extend(body: Body, whole: Expr, more: Expr) -> Expr:
    more = as_list(body, more)
    if isinstance(item_of(more), Tuple) and getattr(more.type, "form", "") == "lazy":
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
    less = ordering(body, whole, key, bool(getattr(reverse, "value", False)))
    return body.operator(P.SORT, NONE, whole, *less)


def is_range(value: Expr) -> bool:
    return getattr(present(value.type), "python", None) is range or is_operator(value, P.RANGE)
