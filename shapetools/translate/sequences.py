"""Lists and tuples: writing them out, their length, their items and their methods."""

import ast
import re

from shapetools.translate import integers
from shapetools.translate.arguments import bind_arguments
from shapetools.translate.body import ADAPTOR, CONSTANTS, Body, NotYetKnown
from shapetools.translate.code import ATOM, PREFIX, Expr
from shapetools.translate.coercion import (
    as_class,
    coerce,
    declaration,
    exact,
    parts_of,
    range_of,
    unwrap,
)
from shapetools.translate.comparisons import comparable
from shapetools.translate.types import (
    ATTRIBUTE,
    COUNT,
    INT64,
    NEVER,
    NONE,
    Handle,
    Incompatible,
    Int,
    List,
    Op,
    Static,
    Tuple,
    Type,
    describe,
    join,
    owned,
    spell,
)
from shapetools.translate.variables import mutable_list, share

_COUNTED = re.compile(r"(.*->get)(Operand|Result|Region|Successor)s\(\)$", re.DOTALL)
_ITEMS_OF_ATTRIBUTES = {
    "ArrayAttr": ("getValue()", List(ATTRIBUTE, "ArrayRef")),
    "DenseI64ArrayAttr": ("asArrayRef()", List(INT64, "ArrayRef")),
    "DenseI32ArrayAttr": ("asArrayRef()", List(INT64, "range")),
}


def common_type(body: Body, types: list[Type]) -> Type:
    common: Type = NEVER
    for type in types:
        try:
            spell(type)
            common = join(common, owned(type))
        except Incompatible:
            both = describe(type)
            if common is not NEVER:
                both = f"{describe(common)} and {both}"
            raise body.refusal(f"no one C++ type holds {both}; keep them apart") from None
    return common


def list_of(body: Body, parts: list[Expr]) -> Expr:
    type = List(common_type(body, [part.type for part in parts]))
    listed = coerce(body, Expr("", type, parts=tuple(parts)), type)
    return listed._replace(parts=tuple(parts))


def tuple_of(body: Body, parts: list[Expr]) -> Expr:
    if parts and all(isinstance(part.type, Static) for part in parts):
        return Expr("", Static(tuple(getattr(part.type, "value", None) for part in parts)))
    type = Tuple(tuple(common_type(body, [part.type]) for part in parts))
    return coerce(body, Expr("", type, parts=tuple(parts)), type)._replace(parts=tuple(parts))


def display(body: Body, node: ast.List | ast.Tuple) -> Expr:
    values = body.operands(
        [getattr(one, "value", one) if _is_starred(one) else one for one in node.elts]
    )
    for one, value in zip(node.elts, values, strict=True):
        share(body, one)
        if not _is_starred(one):
            body.keep(value)
    if not any(map(_is_starred, node.elts)):
        return (list_of if isinstance(node, ast.List) else tuple_of)(body, values)
    pairs = zip(node.elts, values, strict=True)
    lists = [as_list(body, one) if _is_starred(at) else list_of(body, [one]) for at, one in pairs]
    return joined(body, lists)._replace(origin="container" if isinstance(node, ast.Tuple) else "")


def _is_starred(node: ast.expr) -> bool:
    return isinstance(node, ast.Starred)


def joined(body: Body, lists: list[Expr]) -> Expr:
    type = List(common_type(body, [item_of(one) for one in lists]))
    name = body.new_name("all")
    body.lines.append(declaration(body, name, type, lists[0]))
    for one in lists[1:]:
        extend(body, Expr(name, type), one)
    return Expr(name, type, is_fresh=True)


def extend(body: Body, whole: Expr, more: Expr) -> None:
    item = item_of(whole)
    if more.parts is not None:
        pushed = (f"{whole.dot}push_back({coerce(body, one, item).code});" for one in more.parts)
        return body.lines.extend(pushed)
    if spell(item_of(more)) != spell(item):
        more = coerce(body, more, List(item))
    if item_of(more) is not NEVER and more.parts != ():
        code = f"llvm::to_vector({more.code})" if more.code == whole.code else range_of(more)
        body.lines.append(f"llvm::append_range({whole.code}, {code});")
    return None


def repeated(body: Body, items: Expr, times: Expr) -> Expr:
    if items.parts is None or len(items.parts) != 1 or isinstance(item_of(items), List):
        raise body.refusal("only one plain item can be repeated; write a comprehension")
    count = coerce(body, integers.number(body, times), INT64)
    if integers.bounds(count).low < 0:
        count = integers.extremum(body, "max", count, integers.literal(0))
    count = Expr(f"affordable({count.code})", INT64) if body.unit.for_jit else count
    item = exact(body, items.parts[0], item_of(items))
    return Expr(f"{spell(items.type)}({count.code}, {item.code})", items.type, is_fresh=True)


def item_of(value: Expr) -> Type:
    assert isinstance(value.type, List)
    return value.type.item


def as_list(body: Body, value: Expr) -> Expr:
    """What Python can loop over."""
    value = unwrap(body, value)
    if value.type in (Static(ADAPTOR), Static(CONSTANTS)):
        value = body.unit.all_operands(body, value)
    if isinstance(value.type, List):
        return value
    if isinstance(value.type, Tuple):
        return list_of(body, parts_of(body, value))
    cls = value.type.cls if isinstance(value.type, Handle) else ""
    if cls in _ITEMS_OF_ATTRIBUTES:
        accessor, type = _ITEMS_OF_ATTRIBUTES[cls]
        return Expr(f"{as_class(value, cls).dot}{accessor}", type)
    if cls == "DenseIntElementsAttr":
        return Expr(f"getIntValues({as_class(value, cls).code})", List(INT64), is_fresh=True)
    if cls in ("Block *", "Region *"):
        name, item = ("Operations", Op()) if cls == "Block *" else ("Blocks", Handle("Block *"))
        return Expr(f"{value.dot}get{name}()", List(item, "references"))
    is_attribute = cls.endswith(("Attribute", "Attr"))
    hint = "; test its class with isinstance first" if is_attribute else ""
    raise body.refusal(f"{describe(value.type)} is no list{hint}")


def copy_of(body: Body, value: Expr) -> Expr:
    value = as_list(body, value)
    copy = coerce(body, value, owned(value.type))
    if copy.code == value.code and not value.is_fresh:
        copy = Expr(f"{spell(copy.type)}({value.code})", copy.type)
    return copy._replace(is_fresh=True, uncopied=value._replace(origin=""), origin="")


def length(body: Body, value: Expr) -> Expr:
    if isinstance(value.type, Tuple) or value.parts is not None:
        return integers.literal(len(parts_of(body, value)))
    value = as_list(body, value)
    if found := _COUNTED.match(value.code):
        return Expr(f"{found[1]}Num{found[2]}s()", COUNT, spelling="unsigned")
    if value.code.endswith("getUses()"):
        return Expr(value.code.removesuffix("Uses()") + "NumUses()", COUNT, spelling="unsigned")
    is_sized = getattr(value.type, "view", "") != "range"
    return Expr(
        f"{value.dot}size()" if is_sized else f"llvm::range_size({value.code})",
        COUNT,
        spelling="size_t",
    )


def subscript(body: Body, node: ast.Subscript) -> Expr:
    if isinstance(node.slice, ast.Slice):
        return _slice(body, node.value, node.slice)
    whole, index = body.operands([node.value, node.slice])
    whole, index = unwrap(body, body.keep(whole)), integers.number(body, index)
    at = integers.known(index)
    if isinstance(whole.type, Tuple) and at is not None:
        if not -len(whole.type.items) <= at < len(whole.type.items):
            raise body.refusal(f"a tuple of {len(whole.type.items)} has no item {at}")
        if whole.parts is not None:
            return whole.parts[at]
        return Expr(f"std::get<{at % len(whole.type.items)}>({whole.code})", whole.type.items[at])
    found = item_at(body, as_list(body, whole), coerce(body, index, INT64))
    is_last = at == -1 or ast.unparse(node.slice) == f"len({ast.unparse(node.value)}) - 1"
    if is_last and whole.code.endswith("getOperations()"):
        return found._replace(type=Op(is_last=True))
    return found


def item_at(body: Body, whole: Expr, index: Expr) -> Expr:
    assert isinstance(whole.type, List)
    item, view, at = whole.type.item, whole.type.view, integers.known(index)
    if item is NEVER:
        raise NotYetKnown
    if whole.parts is not None or (not view and not whole.is_name):
        whole = body.named(whole)  # An item refers into it.
    is_forward, counted = integers.bounds(index).low >= 0, _COUNTED.match(whole.code)
    is_deduced = spell(item) in ("Value", "int64_t") and view not in ("", "ArrayRef")
    spelling = "auto" if is_deduced else ""
    if body.unit.for_jit and view:
        code = f"elementAt({whole.code}, {index.code})"
    elif counted and is_forward:
        code = f"{counted[1]}{counted[2]}({index.code})"
    elif at in (0, -1) and (at or view == "references") and view != "range":
        code = f"{whole.dot}{'back' if at else 'front'}()"
    elif is_forward and view not in ("references", "range"):
        code = f"{whole.within(ATOM)}[{index.code}]"
    else:
        code = f"elementAt({whole.code}, {index.code})"
    return (
        Expr(f"&{code}", item, PREFIX) if view == "references" else Expr(code, item, ATOM, spelling)
    )


def _slice(body: Body, whole_node: ast.expr, node: ast.Slice) -> Expr:
    ends = [node.lower or ast.Constant(0), *filter(None, [node.upper])]
    whole, *bounds = body.operands([whole_node, *ends])
    if isinstance(unwrap(body, whole).type, Tuple):
        raise body.refusal("a tuple cannot be sliced; index it, or use a list")
    whole = as_list(body, whole)
    type = owned(whole.type)
    if spell(item_of(whole)) != spell(owned(item_of(whole))):
        whole = coerce(body, whole, type)
    if node.step and (node.lower or node.upper or ast.unparse(node.step) != "-1"):
        raise body.refusal("of slices with a step, only [::-1] is translated; loop over a range")
    name = spell(owned(item_of(whole)))
    if node.step:
        code = f"llvm::to_vector_of<{name}>(llvm::reverse({range_of(whole)}))"
    else:
        listed = ", ".join(coerce(body, integers.number(body, one), INT64).code for one in bounds)
        code = f"sliceOf<{name}>({range_of(whole)}, {listed})"
    return Expr(code, type, is_fresh=True, origin=body.keep(whole).origin)


def store_item(body: Body, target: ast.Subscript, value: Expr) -> None:
    if isinstance(target.slice, ast.Slice):
        raise body.refusal("a slice cannot be assigned to; build a new list", target)
    index = coerce(body, integers.number(body, body.operand(target.slice)), INT64)
    whole = mutable_list(body, target.value, value.type)
    stored = coerce(body, value, item_of(whole))
    body.lines.append(f"{item_at(body, whole, index).code} = {stored.code};")


def method(body: Body, call: ast.Call, owner: ast.expr, name: str) -> Expr:
    parameters = {"insert": ["index", "item"], "clear": [], "reverse": [], "copy": [], "sort": []}
    if name not in (*parameters, "append", "extend", "pop", "remove", "index", "count"):
        raise body.refusal(f"a list has no method '{name}'")
    bound = bind_arguments(body, call, parameters.get(name, ["item"]), 0 if name == "pop" else None)
    given = body.operands(list(bound.values()))
    if name in ("copy", "index", "count"):
        whole = as_list(body, body.operand(owner))
        if name == "copy":
            return copy_of(body, whole)
        item, whole = comparable(body, given[0], whole)
        code = (
            f"{'positionOf' if name == 'index' else 'llvm::count'}({range_of(whole)}, {item.code})"
        )
        return Expr(code, COUNT)
    if name in ("append", "insert"):
        share(body, bound["item"])
    added = {"append": given[-1:], "insert": given[-1:]}.get(name, [])
    more = as_list(body, given[0]) if name == "extend" else None
    whole = mutable_list(body, owner, item_of(more) if more else added[0].type if added else NEVER)
    if name == "pop":
        return _pop(body, whole, given)
    if more:
        extend(body, whole, more)
    else:
        body.lines.append(f"{_change(body, whole, name, given)};")
    return Expr("", NONE)


def _pop(body: Body, whole: Expr, given: list[Expr]) -> Expr:
    if item_of(whole) is NEVER:
        raise NotYetKnown
    index = given and coerce(body, integers.number(body, given[0]), INT64)
    code = f"popAt({whole.code}, {index.code})" if index else f"{whole.dot}pop_back_val()"
    return Expr(code, item_of(whole), has_effect=True)


def _change(body: Body, whole: Expr, name: str, given: list[Expr]) -> str:
    item, dot = item_of(whole), whole.dot
    if name == "append":
        return f"{dot}push_back({coerce(body, given[0], item).code})"
    if name == "insert":
        index = coerce(body, integers.number(body, given[0]), INT64)
        skipped = f" + sliceOf<{spell(item)}>({whole.code}, 0, {index.code}).size()"
        place = f"{dot}begin()" if integers.known(index) == 0 else f"{dot}begin(){skipped}"
        return f"{dot}insert({place}, {coerce(body, given[1], item).code})"
    if name == "remove":
        position = f"positionOf({whole.code}, {exact(body, given[0], item).code})"
        return f"{dot}erase({dot}begin() + {position})"
    if name == "sort" and not isinstance(item, Int) and item is not NEVER:
        raise body.refusal("only a list of integers can be sorted")
    reverse = f"std::reverse({dot}begin(), {dot}end())"
    return {"clear": f"{dot}clear()", "reverse": reverse, "sort": f"llvm::sort({whole.code})"}[name]
