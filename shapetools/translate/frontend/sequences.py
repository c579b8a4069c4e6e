"""Translates reads of lists and tuples: their items, their length and their slices."""

import ast
from dataclasses import dataclass, replace
from typing import Any

from shapetools.translate.frontend import fields
from shapetools.translate.frontend.arguments import may_have_effect
from shapetools.translate.frontend.body import ADAPTOR, CONSTANTS, Body, Local, NotYetKnown, Steps
from shapetools.translate.frontend.constants import constant, list_of, tuple_of
from shapetools.translate.frontend.expectations import expect
from shapetools.translate.frontend.flow import path_of
from shapetools.translate.frontend.hints import TERMINATED_BLOCK
from shapetools.translate.frontend.intrinsics import binding_rows, call_row, intrinsic
from shapetools.translate.frontend.variables import kept
from shapetools.translate.ods import Kind
from shapetools.translate.spelling import describe
from shapetools.translate.syntax import has_star
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Aggregate,
    Constant,
    Expr,
    Intrinsic,
    Operation,
    P,
    Variable,
    is_intrinsic,
    is_operator,
    is_static,
    literal,
    without_copies,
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
    Dict,
    Handle,
    Int,
    List,
    ListClass,
    Op,
    Static,
    Tuple,
    Type,
    content_of,
    form_of,
    is_a,
    known,
    known_op,
    list_type,
    owned,
    present,
    python_of,
)

_FIELD_KINDS: dict[str, Kind] = {
    "OpView.operands": "operand",
    "OpView.results": "result",
    "OpView.regions": "region",
}
_ITEMS: dict[str, Type] = {
    "DenseBoolArrayAttr": BOOL,
    "DenseFPElementsAttr": FLOAT,
    "ArrayAttr": ATTRIBUTE,
}


@dataclass(frozen=True)
class Cursor(Local):
    """What `iter` gives: a list, and how much of it has been used."""

    items: Variable
    position: Variable
    __name__ = "iter(...)"


def member(body: Body, owner: Expr, name: str) -> Expr:
    return call_row(body, binding_rows()[f"{name}."], None, owner)


def item_of(value: Expr) -> Type:
    return list_type(value.type).item


def is_measurable(value: Expr) -> bool:
    """Whether something may be known of its length."""
    return isinstance(value, Aggregate) or path_of(value) is not None


def integer(body: Body, value: Expr) -> Expr:
    """What Python can index with."""
    type = present(value.type)
    if isinstance(type, Int):
        return value
    bounds = Int(0, 1) if type is BOOL else INT64
    return body.operator(P.CONVERT, bounds, expect(body, value, INT64))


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
    return [body.operator(P.INDEX, x, clone(whole), literal(at)) for at, x in enumerate(type.items)]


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
        problem = "what `iter` gives is translated for `next`, `list` and a `for` statement"
        raise body.refusal(problem)
    is_set = isinstance(value, set | frozenset)
    if is_set and not body.order_is_free:
        raise body.refusal("a set has no order that C++ could follow; write sorted(...)")
    if not (is_set or isinstance(value, dict | tuple | list)):
        raise body.refusal(f"{describe(Static(value))} is no list")
    listed = sorted(value, key=repr) if is_set else value
    return list_of(body, [constant(body, one) for one in listed])


def of_dict(body: Body, value: Expr, view: P) -> Expr:
    type = present(value.type)
    assert isinstance(type, Dict)
    if type.value is NONE and not body.order_is_free:
        raise body.refusal("a set has no order that C++ could follow; write sorted(...)")
    if not body.order_is_free and not body.unit.orders_dicts:
        body.unit.orders_dicts, body.unit.has_converged = True, False
    item = {P.KEYS: type.key, P.VALUES: type.value}.get(view) or Tuple((type.key, type.value))
    item = NEVER if type.key is NEVER else item
    return body.operator(view, List(item, "lazy", "container"), value)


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
    item = content.item if content else _ITEMS.get(type.cls, INT64)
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


def copy_of(body: Body, value: Expr, python: ListClass = "list") -> Expr:
    listed = as_list(body, value)
    item, type = item_of(listed), present(listed.type)
    if isinstance(item, Tuple) and form_of(type) == "lazy":
        listed = body.quoted("[_pair for _pair in items]", items=listed)
    result = List(owned(item_of(listed)), python=python)
    if isinstance(listed, Aggregate):
        return replace(listed, type=result)
    return body.operator(P.COPY, result, listed)


def length(body: Body, value: Expr) -> Expr:
    type, steps = present(value.type), Steps(body)
    if isinstance(type, Tuple) and type.python is range:
        start, stop, step = (steps.repeatable(one) for one in parts_of(body, steps, value))
        count = "stop - start" if known(step.type) == 1 else "-((start - stop) // step)"
        text = f"max(0, {count})"
        return steps.giving(body.quoted(text, start=start, stop=stop, step=step))
    if isinstance(type, Tuple):
        return steps.after(value, literal(len(type.items)))
    if isinstance(type, Static) and isinstance(type.value, dict | tuple | list | set | frozenset):
        return literal(len(type.value))
    if is_a(type, "DenseElementsAttr"):
        wanted = {"attr": Handle("DenseElementsAttr")}
        operation = Operation("attr.getNumElements()", wanted, Int(0, INT64.high))
        return intrinsic(body, operation, value)
    value = value if isinstance(type, Dict) else as_list(body, value)
    value = without_copies(value)
    if is_intrinsic(value, "ShapedType.shape"):
        return member(body, value.operands[0], "ShapedType.rank")
    bounds = Int(int(_has_terminator(value)), COUNT.high)
    if isinstance(value, Aggregate) and not isinstance(type, Dict):
        bounds = Int(len(value.items), len(value.items))
    return body.operator(P.LEN, bounds, value)


def _has_terminator(operations: Expr) -> bool:
    if not is_intrinsic(operations, "Block.operations"):
        return False
    return present(operations.operands[0].type) == TERMINATED_BLOCK


def item_at(body: Body, whole: Expr, index: Expr) -> Expr:
    type, steps = present(kept(body, whole).type), Steps(body)
    if python_of(present(index.type)) is slice:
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
    is_first = at == 0 and isinstance(type, List)
    if is_first and isinstance(whole, Aggregate) and len(whole.items) == 1:
        return whole.items[0]
    if isinstance(type, Handle) and type.cls == "Attribute":
        operation = Operation("getIntElement(attr, at)", {"attr": ATTRIBUTE, "at": INT64}, INT64)
        return intrinsic(body, operation, whole, index)
    whole = without_copies(as_list(body, whole))
    if _is_last(body, whole, index):
        index, at = literal(-1), -1
    if found := _by_position(body, whole, at):
        return found
    item = item_of(whole)
    if item is NEVER:
        raise NotYetKnown
    if at == -1 and is_intrinsic(whole, "Block.operations"):
        item = Op(is_last=True)
    elif is_intrinsic(whole, "Region.blocks"):
        item = replace(TERMINATED_BLOCK, content=content_of(whole.operands[0].type))
    return body.operator(P.INDEX, item, whole, index)


def _is_last(body: Body, whole: Expr, index: Expr) -> bool:
    """Whether the index is `len(whole) - 1`."""
    if not is_operator(index, P.SUB) or not path_of(whole):
        return False
    size, one = index.operands
    return known(one.type) == 1 and path_of(size) == path_of(length(body, clone(whole)))


def _by_position(body: Body, whole: Expr, at: int | None) -> Expr | None:
    """An operand, a result or a region of a known op has an accessor."""
    if not isinstance(whole, Intrinsic) or whole.operation.name not in _FIELD_KINDS:
        return None
    (op,), kind = whole.operands, _FIELD_KINDS[whole.operation.name]
    if kind == "result" and at == 0 and known_op(op.type).has_one_result:
        return fields.result_of(body, op)
    only, field = known_op(present(op.type)).only, fields.field_at(op.type, kind, at)
    if not (only and field):
        return None
    return fields.read_field(body, op, only, field, Op(frozenset([only])))


def sliced(body: Body, whole: Expr, start: Expr, stop: Expr, step: Expr) -> Expr:
    """A bound that is left out is None."""
    type, steps = present(kept(body, whole).type), Steps(body)
    ends = [start, stop, step]
    is_fixed = all(one.type is NONE or known(one.type) is not None for one in ends)
    if isinstance(type, Tuple) and type.python is tuple and is_fixed:
        parts = [steps.named(one) for one in parts_of(body, steps, whole)]
        return steps.giving(tuple_of(body, parts[slice(*(known(one.type) for one in ends))]))
    whole = as_list(body, whole)
    result = List(owned(item_of(whole)), python=list_type(whole.type).python)
    stride = 1 if step.type is NONE else known(step.type)
    if stride == -1 and start.type is stop.type is NONE:
        backwards = body.operator(P.REVERSED, List(item_of(whole), "lazy"), whole)
        return body.operator(P.COPY, result, backwards)
    if stride is None or stride < 1:
        raise body.refusal("the step of a slice is a positive constant, or that of [::-1]")
    whole = without_copies(whole)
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
    if not has_star(node.elts):
        items = [kept(body, body.expression(one)) for one in node.elts]
        if items and all(map(is_static, items)):
            return tuple_of(body, items)
        return (list_of if isinstance(node, ast.List) else tuple_of)(body, items)
    parts = (one.value if isinstance(one, ast.Starred) else one for one in node.elts)
    holes = {f"x{at}": one for at, one in enumerate(parts)}
    count = next(at for at, one in enumerate(node.elts) if isinstance(one, ast.Starred))
    lines = [f"_items = [{', '.join(list(holes)[:count])}]" if count else "_items = list(x0)"]
    for name, one in list(zip(holes, node.elts, strict=True))[max(count, 1) :]:
        lines.append(f"_items.{'extend' if isinstance(one, ast.Starred) else 'append'}({name})")
    last = "_items" if isinstance(node, ast.List) else "tuple(_items)"
    return body.quoted("\n".join([*lines, last]), **holes)


def is_range(value: Expr) -> bool:
    return python_of(present(value.type)) is range or is_operator(value, P.RANGE)
