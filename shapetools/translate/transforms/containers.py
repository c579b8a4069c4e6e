"""Lowers what Python does with lists, tuples, dicts and sets."""

from dataclasses import replace
from typing import Any

from shapetools.translate.transforms.arithmetic import bounds_of, index, signed
from shapetools.translate.transforms.comparisons import test
from shapetools.translate.transforms.conversions import (
    as_known,
    convert,
    elements,
    exact,
    plain,
    pointer,
    referents,
    tuple_item,
)
from shapetools.translate.tree import (
    Aggregate,
    Constant,
    Expr,
    Intrinsic,
    Load,
    Operator,
    P,
    cpp,
    having,
    is_intrinsic,
)
from shapetools.translate.types import (
    BOOL,
    COUNT,
    INT64,
    NEVER,
    NONE,
    OP,
    Dict,
    Handle,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    Tuple,
    Type,
    is_a,
    is_nullable,
    known,
    owned,
    present,
    spell,
)

_SIZE = replace(COUNT, spelling="size_t")
_OF_THE_IR: dict[str, dict[P, str]] = {
    "OpView.operands": {
        P.LEN: "x->getNumOperands()",
        P.IS_EMPTY: "x->getNumOperands() == 0",
        P.INDEX: "x->getOperand(at)",
    },
    "OpView.results": {
        P.LEN: "x->getNumResults()",
        P.IS_EMPTY: "x->getNumResults() == 0",
        P.INDEX: "x->getResult(at)",
    },
    "OpView.regions": {P.LEN: "x->getNumRegions()", P.INDEX: "&x->getRegion(at)"},
    "OpView.successors": {P.LEN: "x->getNumSuccessors()", P.INDEX: "x->getSuccessor(at)"},
    "Block.arguments": {P.LEN: "x->getNumArguments()", P.INDEX: "x->getArgument(at)"},
    "Block.operations": {P.IS_EMPTY: "x->empty()"},
    "Region.blocks": {P.IS_EMPTY: "x->empty()", P.IS_SINGLE: "x->hasOneBlock()"},
    "Value.uses": {
        P.LEN: "x.getNumUses()",
        P.IS_EMPTY: "x.use_empty()",
        P.IS_SINGLE: "x.hasOneUse()",
    },
    "AffineMap.results": {P.LEN: "x.getNumResults()", P.INDEX: "x.getResult(at)"},
    "ShapedType.shape": {P.INDEX: "x.getDimSize(at)"},
    "elements": {P.LEN: "x.size()", P.IS_EMPTY: "x.empty()"},
}
"""What is asked of the owner of a list, and not of the list."""


def _list_type(value: Expr) -> List:
    assert isinstance(value.type, List)
    return value.type


def _of_owner(whole: Expr, primitive: P, result: Type, /, **more: Expr) -> Intrinsic | None:
    code = (
        _OF_THE_IR.get(whole.operation.name, {}).get(primitive)
        if isinstance(whole, Intrinsic)
        else None
    )
    return cpp(code, result, x=whole.operands[0], **more) if code else None  # type: ignore[attr-defined]


def _changing(code: str, result: Type = NONE, /, **operands: Expr) -> Intrinsic:
    return having(cpp(code, result, **operands), mutates="x")


def lower(node: Operator) -> Expr:
    primitive, (first, *rest) = node.primitive, node.operands
    match primitive:
        case P.REPEAT:
            type: Any = owned(node.type)
            count = having(cpp("n", INT64, n=index(rest[0])), checked="affordable(n)")
            return having(
                cpp(f"{spell(type)}(n, x)", type, n=count, x=exact(first, type.item)),
                name="constructor",
            )
        case P.RANGE:
            return _range(node)
        case P.ZIP | P.ZIP_EQUAL | P.ENUMERATE:
            return _zipped(primitive, [elements(one) for one in node.operands])
        case P.CONTAINS if isinstance(first, Aggregate) and isinstance(first.type, List):
            return _among(first, rest[0])
    whole = plain(first)
    if isinstance(whole.type, Dict):
        return _of_dict(primitive, whole, whole.type, rest)
    if isinstance(whole.type, Tuple):
        return tuple_item(whole, known(rest[0].type) or 0)
    return _query(node, whole, rest) or _change(primitive, whole, rest)


def _range(node: Operator) -> Expr:
    start, stop = (convert(signed(one), INT64) for one in node.operands[:2])
    result = replace(node.type, form="lazy")  # type: ignore[type-var,arg-type]
    if bounds_of(start).high <= bounds_of(stop).low:
        return cpp(
            "llvm::seq<int64_t>(x)" if known(start.type) == 0 else "llvm::seq<int64_t>(start, x)",
            result,
            start=start,
            x=stop,
        )
    return cpp(
        "llvm::seq<int64_t>(start, std::max<int64_t>(start, x))", result, start=start, x=stop
    )


def _loose(type: Type) -> Type:
    """The item of a range of the IR may be an `OpResult`, say."""
    return (
        replace(type, spelling="auto") if isinstance(type, Handle) and is_a(type, "Value") else type
    )


def _zipped(primitive: P, lists: list[Expr]) -> Expr:
    items = [_loose(one.type.item) if one.type.form != "vector" else one.type.item for one in lists]  # type: ignore[union-attr]
    name = {P.ZIP: "zip", P.ZIP_EQUAL: "zip_equal", P.ENUMERATE: "enumerate"}[primitive]
    if primitive is P.ENUMERATE:
        items.insert(0, Int(0, COUNT.high - 1, "size_t"))
    named = {f"x{at}": one for at, one in enumerate(lists)}
    return cpp(
        f"llvm::{name}({', '.join(named)})",
        List(Tuple(tuple(items), spelling="auto"), "lazy"),
        **named,
    )


def _item_for(whole: Expr, item: Expr) -> Expr:
    """So that `==` holds between it and the items of the list as it does in Python."""
    wanted = _list_type(whole).item
    if isinstance(item.known, Maybe) and isinstance(item.type, Maybe):
        return (
            pointer(item)
            if isinstance(item.type.inner, Op) and spell(wanted) == "Operation *"
            else item
        )
    item = as_known(item)
    if isinstance(item.type, Int) and isinstance(present(wanted), Int):
        return signed(item)
    if isinstance(item.type, Op) and spell(item.type) != spell(wanted):
        return pointer(item)
    return item if isinstance(present(wanted), Handle) or wanted is NEVER else exact(item, wanted)


def _among(options: Aggregate, item: Expr) -> Expr:
    type = owned(_list_type(options).item)
    named = {f"x{at}": convert(one, type) for at, one in enumerate(options.items)}
    explicit = "<int64_t>" if isinstance(type, Int) else ""
    item = signed(item) if isinstance(type, Int) else plain(item)
    return test(f"llvm::is_contained{explicit}({{{', '.join(named)}}}, item)", item=item, **named)


def _query(node: Operator, whole: Expr, rest: list[Expr]) -> Expr | None:
    type, primitive = _list_type(whole), node.primitive
    match primitive:
        case P.LEN:
            is_sized = type.form != "lazy" and (
                type.form != "references"
                or is_intrinsic(whole, "Block.operations", "Region.blocks")
            )
            return _of_owner(whole, primitive, _SIZE) or cpp(
                "x.size()" if is_sized else "llvm::range_size(x)", _SIZE, x=whole
            )
        case P.IS_EMPTY | P.IS_SINGLE:
            if found := _of_owner(whole, primitive, node.type):
                return found
            if primitive is P.IS_SINGLE:
                return test("llvm::hasSingleElement(x)", x=referents(whole))
            is_zipped = isinstance(type.item, Tuple) and type.item.spelling
            return test("llvm::range_size(x) == 0" if is_zipped else "x.empty()", x=whole)
        case P.INDEX:
            return item_at(whole, rest[0])
        case P.SLICE:
            return _slice(whole, rest[0], rest[1], rest[2].known)
        case P.COPY:
            copied: Any = owned(replace(type, form="vector", item=node.type.item))  # type: ignore[union-attr]
            copy = convert(whole, copied)
            return (
                having(cpp(f"{spell(copied)}(x)", copied, x=whole), name="constructor")
                if copy is whole and isinstance(whole, Load)
                else copy
            )
        case P.REVERSED:
            return cpp("llvm::reverse(x)", replace(type, form="lazy"), x=elements(whole))
        case P.CONTAINS:
            if type.item is NEVER:
                return Constant(node.type, False)
            return test(
                "llvm::is_contained(x, item)", x=elements(whole), item=_item_for(whole, rest[0])
            )
        case P.FIND if isinstance(whole, Load) and type.form in ("vector", "array"):
            found = cpp(
                "llvm::find(x, item) - x.begin()", COUNT, x=whole, item=_item_for(whole, rest[0])
            )
            return having(found, checked="int64_t(positionOf(x, item))")
        case P.COUNT | P.FIND:
            code = "llvm::count(x, item)" if primitive is P.COUNT else "positionOf(x, item)"
            return cpp(code, COUNT, x=elements(whole), item=_item_for(whole, rest[0]))
        case P.MIN_OF | P.MAX_OF:
            call = f"*llvm::{primitive.value[:3]}_element(x{', less' if rest else ''})"
            found = cpp(
                call, type.item, x=elements(whole), **dict(zip(["less"], rest, strict=False))
            )
            return having(found, check='need(!x.empty(), "")')
        case P.ALL | P.ANY:
            opposite = "llvm::none_of(x, holds)" if primitive is P.ANY else ""
            return test(
                f"llvm::{primitive.value}_of(x, holds)", opposite, x=elements(whole), holds=rest[0]
            )
    return None


def item_at(whole: Expr, position: Expr) -> Expr:
    type, at = _list_type(whole), index(position)
    number, is_forward = (
        known(at.type) if isinstance(at, Constant) else None,
        bounds_of(at).low >= 0,
    )
    item = _loose(type.item) if type.form != "vector" else type.item
    if type.form == "lazy" and isinstance(item, Int):
        item = replace(item, spelling="auto")
    is_linked = type.form == "references"
    prefix, checked = "&" if is_linked else "", f"{'&' if is_linked else ''}elementAt(whole, at)"
    found = _of_owner(whole, P.INDEX, item, at=at, whole=whole) if is_forward else None
    if found:
        return having(found, checked=checked)
    if is_intrinsic(whole, "Block.operations", "Region.blocks") and number in (0, -1):
        owner = whole.operands[0]  # type: ignore[attr-defined]
        is_terminator = (
            number == -1
            and is_a(present(owner.known), "Block *")
            and present(owner.known).content == OP
        )  # type: ignore[union-attr]
        code = "x->getTerminator()" if is_terminator else f"&x->{'back' if number else 'front'}()"
        return having(cpp(code, item, x=owner, whole=whole, at=at), checked=checked)
    if type.form in ("lazy", "references"):
        code = (
            "*whole.begin()"
            if number == 0
            else "*std::next(whole.begin(), at)"
            if is_forward
            else "elementAt(whole, at)"
        )
    elif number == -1:
        code = "whole.back()"
    elif number is not None and number < 0 and isinstance(whole, Load):
        code = f"whole[whole.size() - {-number}]"
    else:
        code = "whole[at]" if is_forward else "elementAt(whole, at)"
    is_checked = type.form == "vector" and code in ("whole[at]", "whole.back()")
    return having(
        cpp(prefix + code, item, whole=whole, at=at), checked="" if is_checked else checked
    )


def _slice(whole: Expr, start: Expr, stop: Expr, size: Any) -> Expr:
    """A view, where the bounds need no clamping or upstream's function clamps them."""
    type = _list_type(whole)
    ends = [None if one.type is NONE else index(one) for one in (start, stop)]
    first, last = (
        None if known(getattr(one, "type", NONE)) == 0 and at == 0 else one
        for at, one in enumerate(ends)
    )
    if (
        type.form == "references"
        and is_intrinsic(whole, "Block.operations")
        and not first
        and last
        and known(last.type) == -1
        and size.low
    ):
        return cpp("x->without_terminator()", type, x=whole.operands[0])  # type: ignore[attr-defined]
    if type.form == "vector":
        view = cpp("ArrayRef(x)", replace(type, form="array", spelling=""), x=whole)
    else:
        view = whole
    is_cheap = isinstance(whole, Load) or (
        isinstance(whole, Intrinsic) and all(isinstance(x, Load) for x in whole.operands)
    )
    if type.form not in ("lazy", "references") and (
        found := _view(view, whole if is_cheap else None, first, last, size)
    ):
        return found
    result: Any = owned(replace(type, form="vector", spelling=""))
    bounds = {"start": first or Constant(Int(0, 0, "int"), 0), **({"stop": last} if last else {})}
    return cpp(
        f"sliceOf<{spell(result.item)}>(x, {', '.join(bounds)})",
        result,
        x=elements(whole),
        **bounds,
    )


def _view(
    view: Expr, whole: Expr | None, first: Expr | None, last: Expr | None, size: Int
) -> Expr | None:
    def call(method: str, count: Expr, is_clamped: bool) -> Expr | None:
        if is_clamped or bounds_of(count).high <= size.low:
            is_one = known(count.type) == 1 and isinstance(count, Constant)
            return cpp(f"x.{method}({'' if is_one else 'n'})", view.type, x=view, n=count)
        code = f"x.{method}(std::min<size_t>(n, whole.size()))"
        return cpp(code, view.type, x=view, n=count, whole=whole) if whole else None

    def from_the_end(bound: Expr) -> Expr | None:
        number = known(bound.type)
        return (
            Constant(Int(-number, -number, "int"), -number)
            if isinstance(bound, Constant) and number and number < 0
            else None
        )

    if first and last:
        dropped = from_the_end(last)
        if (
            dropped
            and bounds_of(first).low >= 0
            and bounds_of(first).high + bounds_of(dropped).high <= size.low
        ):
            view = call("drop_front", first, True) or view
            return call("drop_back", dropped, True)
        return None
    if first:
        count = from_the_end(first)
        return (
            call("take_back", count, True)
            if count
            else call("drop_front", first, False)
            if bounds_of(first).low >= 0
            else None
        )
    if last:
        count = from_the_end(last)
        return (
            call("drop_back", count, False)
            if count
            else call("take_front", last, True)
            if bounds_of(last).low >= 0
            else None
        )
    return view


def _change(primitive: P, whole: Expr, rest: list[Expr]) -> Expr:
    item = _list_type(whole).item
    match primitive:
        case P.STORE:
            value = convert(rest[1], item, is_direct=not isinstance(item, List))
            return having(
                _changing("x = value", x=item_at(whole, rest[0]), value=value), name="store"
            )
        case P.APPEND:
            is_direct = not isinstance(item, List | Maybe) and rest[0].type is not NONE
            return _changing("x.push_back(value)", x=whole, value=convert(rest[0], item, is_direct))
        case P.EXTEND:
            return _extend(whole, rest[0])
        case P.INSERT:
            at = signed(index(rest[0]))
            place = (
                "x.begin()" if known(at.type) == 0 else "x.begin() + std::min<size_t>(at, x.size())"
            )
            if bounds_of(at).low < 0:
                place = f"x.begin() + sliceOf<{spell(item)}>(x, 0, at).size()"
            return _changing(
                f"x.insert({place}, value)", x=whole, at=at, value=convert(rest[1], item)
            )
        case P.POP:
            if not rest or known(rest[0].type) == -1:
                return _changing("x.pop_back_val()", item, x=whole)
            return _changing("popAt(x, at)", item, x=whole, at=index(rest[0]))
        case P.REMOVE:
            found = _changing(
                "x.erase(llvm::find(x, item))", x=whole, item=_item_for(whole, rest[0])
            )
            return having(found, checked="x.erase(x.begin() + positionOf(x, item))")
        case P.SORT:
            if rest:
                return _changing("llvm::stable_sort(x, less)", x=whole, less=rest[0])
            return _changing(
                "llvm::sort(x)" if isinstance(item, Int) else "llvm::stable_sort(x)", x=whole
            )
    return _changing(
        "x.clear()" if primitive is P.CLEAR else "std::reverse(x.begin(), x.end())", x=whole
    )


def _extend(whole: Expr, more: Expr) -> Expr:
    item = _list_type(whole).item
    if isinstance(more, Aggregate):
        if len(more.items) == 1:
            return _change(P.APPEND, whole, more.items)
        return _changing(
            "x.append(more)", x=whole, more=convert(more, List(item), is_direct=bool(more.items))
        )
    more = elements(more)
    have = _list_type(more).item
    is_implicit = is_a(have, "Value") and (
        (is_a(item, "Value") and item.cls == "Value") or isinstance(item, Mixed)
    )  # type: ignore[union-attr]
    if spell(have) != spell(item) and not is_implicit:
        more = convert(more, List(item))
    is_itself = (
        isinstance(more, Load) and isinstance(whole, Load) and more.variable is whole.variable
    )
    return _changing(
        f"llvm::append_range(x, {'llvm::to_vector(more)' if is_itself else 'more'})",
        x=whole,
        more=more,
    )


def _of_dict(primitive: P, whole: Expr, type: Dict, rest: list[Expr]) -> Expr:
    is_std = spell(type).startswith("std::")
    if type.key is NEVER and primitive is P.CONTAINS:
        return Constant(BOOL, False)
    key = {"key": convert(rest[0], type.key)} if rest else {}
    match primitive:
        case P.LEN:
            return cpp("x.size()", _SIZE, x=whole)
        case P.IS_EMPTY:
            return test("x.empty()", x=whole)
        case P.CONTAINS:
            return (
                test("x.count(key) != 0", "x.count(key) == 0", x=whole, **key)
                if is_std
                else test("x.contains(key)", x=whole, **key)
            )
        case P.INDEX:
            is_cheap = is_nullable(present(type.value)) or spell(type.value) in ("int64_t", "bool")
            found = cpp(
                "x.lookup(key)" if is_cheap else "x.find(key)->second", type.value, x=whole, **key
            )
            return having(found, check='need(x.contains(key), "")')
        case P.STORE:
            return _changing("x[key] = value", x=whole, value=convert(rest[1], type.value), **key)
        case P.APPEND | P.REMOVE:
            return _changing(
                f"x.{'insert' if primitive is P.APPEND else 'erase'}(key)", x=whole, **key
            )
        case P.KEYS if type.value is not NONE:
            return cpp("llvm::make_first_range(x)", List(type.key, "lazy"), x=whole)
        case P.VALUES:
            return cpp("llvm::make_second_range(x)", List(type.value, "lazy"), x=whole)
        case P.KEYS | P.ITEMS:
            item = type.key if primitive is P.KEYS else Tuple((type.key, type.value))
            return cpp("x", List(item, "lazy"), x=whole)
    return _changing("x.clear()", x=whole)
