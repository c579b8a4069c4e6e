"""Lowers operations on lists, tuples, dicts and sets to LLVM's containers and algorithms."""

from dataclasses import replace

from shapetools.translate.spelling import spell
from shapetools.translate.transforms.arithmetic import bounds_of, index, signed
from shapetools.translate.transforms.comparisons import test
from shapetools.translate.transforms.conversions import (
    LINKED_LISTS,
    as_known,
    convert,
    elements,
    exact,
    plain,
    pointer,
    referents,
    tuple_item,
)
from shapetools.translate.transforms.slices import lower_slice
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
    is_load_of,
    numbered,
    variable_of,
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
    content_of,
    is_a,
    is_nullable,
    known,
    list_type,
    owned,
    present,
    vector_of,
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


def _of_owner(whole: Expr, primitive: P, result: Type, /, **more: Expr) -> Intrinsic | None:
    if not isinstance(whole, Intrinsic):
        return None
    code = _OF_THE_IR.get(whole.operation.name, {}).get(primitive)
    return cpp(code, result, x=whole.operands[0], **more) if code else None


def _changing(code: str, result: Type = NONE, /, **operands: Expr) -> Intrinsic:
    return having(cpp(code, result, **operands), mutates="x")


def lower(node: Operator) -> Expr:
    primitive, (first, *rest) = node.primitive, node.operands
    match primitive:
        case P.REPEAT:
            type = vector_of(list_type(node.type))
            count = having(cpp("n", INT64, n=index(rest[0])), checked="affordable(n)")
            made = cpp(f"{spell(type)}(n, x)", type, n=count, x=exact(first, type.item))
            return having(made, name="constructor")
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
    ends = "start, std::max<int64_t>(start, x)"
    if bounds_of(start).high <= bounds_of(stop).low:
        ends = "x" if known(start.type) == 0 else "start, x"
    result = replace(list_type(node.type), form="lazy")
    return cpp(f"llvm::seq<int64_t>({ends})", result, start=start, x=stop)


def _item_in(type: List) -> Type:
    """The item of a range of the IR may be an `OpResult`, say."""
    if isinstance(type.item, Handle) and type.item.family == "Value" and type.form != "vector":
        return replace(type.item, spelling="auto")
    return type.item


def _zipped(primitive: P, lists: list[Expr]) -> Expr:
    items = [_item_in(list_type(one.type)) for one in lists]
    name = {P.ZIP: "zip", P.ZIP_EQUAL: "zip_equal", P.ENUMERATE: "enumerate"}[primitive]
    if primitive is P.ENUMERATE:
        items.insert(0, Int(0, COUNT.high - 1, "size_t"))
    named, result = numbered(lists), List(Tuple(tuple(items), spelling="auto"), "lazy")
    return cpp(f"llvm::{name}({', '.join(named)})", result, **named)


def _item_for(whole: Expr, item: Expr) -> Expr:
    """So that `==` holds between it and the items of the list as it does in Python."""
    wanted = list_type(whole.type).item
    if isinstance(item.known, Maybe) and isinstance(item.type, Maybe):
        needs_pointer = isinstance(item.type.inner, Op) and spell(wanted) == "Operation *"
        return pointer(item) if needs_pointer else item
    item = as_known(item)
    if isinstance(item.type, Int) and isinstance(present(wanted), Int):
        return signed(item)
    if isinstance(item.type, Op) and spell(item.type) != spell(wanted):
        return pointer(item)
    return item if isinstance(present(wanted), Handle) or wanted is NEVER else exact(item, wanted)


def _among(options: Aggregate, item: Expr) -> Expr:
    type = owned(list_type(options.type).item)
    named = numbered(convert(one, type) for one in options.items)
    explicit = "<int64_t>" if isinstance(type, Int) else ""
    item = signed(item) if isinstance(type, Int) else plain(item)
    return test(f"llvm::is_contained{explicit}({{{', '.join(named)}}}, item)", item=item, **named)


def _query(node: Operator, whole: Expr, rest: list[Expr]) -> Expr | None:
    type, primitive = list_type(whole.type), node.primitive
    match primitive:
        case P.LEN:
            is_sized = type.form not in ("lazy", "references") or is_intrinsic(whole, *LINKED_LISTS)
            code = "x.size()" if is_sized else "llvm::range_size(x)"
            return _of_owner(whole, primitive, _SIZE) or cpp(code, _SIZE, x=whole)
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
            size = rest[2].known
            assert isinstance(size, Int)
            return lower_slice(whole, rest[0], rest[1], size)
        case P.COPY:
            copied = vector_of(replace(type, item=list_type(node.type).item))
            copy = convert(whole, copied)
            if copy is whole and isinstance(whole, Load):
                return having(cpp(f"{spell(copied)}(x)", copied, x=whole), name="constructor")
            return copy
        case P.REVERSED:
            return cpp("llvm::reverse(x)", replace(type, form="lazy"), x=elements(whole))
        case P.CONTAINS:
            if type.item is NEVER:
                return Constant(node.type, False)
            item = _item_for(whole, rest[0])
            return test("llvm::is_contained(x, item)", x=elements(whole), item=item)
        case P.FIND if isinstance(whole, Load) and type.form in ("vector", "array"):
            item = _item_for(whole, rest[0])
            found = cpp("llvm::find(x, item) - x.begin()", COUNT, x=whole, item=item)
            return having(found, checked="int64_t(positionOf(x, item))")
        case P.COUNT | P.FIND:
            code = "llvm::count(x, item)" if primitive is P.COUNT else "positionOf(x, item)"
            return cpp(code, COUNT, x=elements(whole), item=_item_for(whole, rest[0]))
        case P.MIN_OF | P.MAX_OF:
            call = f"*llvm::{primitive.value[:3]}_element(x{', less' if rest else ''})"
            less = {"less": rest[0]} if rest else {}
            found = cpp(call, type.item, x=elements(whole), **less)
            return having(found, check='need(!x.empty(), "")')
        case P.ALL | P.ANY:
            opposite = "llvm::none_of(x, holds)" if primitive is P.ANY else ""
            code = f"llvm::{primitive.value}_of(x, holds)"
            return test(code, opposite, x=elements(whole), holds=rest[0])
    return None


def item_at(whole: Expr, position: Expr) -> Expr:
    type, at = list_type(whole.type), index(position)
    number = known(at.type) if isinstance(at, Constant) else None
    is_forward, item = bounds_of(at).low >= 0, _item_in(type)
    if type.form == "lazy" and isinstance(item, Int):
        item = replace(item, spelling="auto")
    prefix = "&" if type.form == "references" else ""
    checked = f"{prefix}elementAt(whole, at)"
    found = _of_owner(whole, P.INDEX, item, at=at, whole=whole) if is_forward else None
    if found:
        return having(found, checked=checked)
    if is_intrinsic(whole, *LINKED_LISTS) and number in (0, -1):
        owner = whole.operands[0]
        block = present(owner.known)
        is_terminator = number == -1 and is_a(block, "Block *") and content_of(block) == OP
        code = "x->getTerminator()" if is_terminator else f"&x->{'back' if number else 'front'}()"
        return having(cpp(code, item, x=owner, whole=whole, at=at), checked=checked)
    if type.form in ("lazy", "references"):
        code = "*std::next(whole.begin(), at)" if is_forward else "elementAt(whole, at)"
        code = "*whole.begin()" if number == 0 else code
    elif number == -1:
        code = "whole.back()"
    elif number is not None and number < 0 and isinstance(whole, Load):
        code = f"whole[whole.size() - {-number}]"
    else:
        code = "whole[at]" if is_forward else "elementAt(whole, at)"
    is_checked = type.form == "vector" and code in ("whole[at]", "whole.back()")
    found = cpp(prefix + code, item, whole=whole, at=at)
    return found if is_checked else having(found, checked=checked)


def _change(primitive: P, whole: Expr, rest: list[Expr]) -> Expr:
    item = list_type(whole.type).item
    match primitive:
        case P.STORE:
            value = convert(rest[1], item, is_direct=not isinstance(item, List))
            store = _changing("x = value", x=item_at(whole, rest[0]), value=value)
            return having(store, name="store")
        case P.APPEND:
            is_direct = not isinstance(item, List | Maybe) and rest[0].type is not NONE
            return _changing("x.push_back(value)", x=whole, value=convert(rest[0], item, is_direct))
        case P.EXTEND:
            return _extend(whole, rest[0])
        case P.INSERT:
            at = signed(index(rest[0]))
            place = "x.begin() + std::min<size_t>(at, x.size())"
            if known(at.type) == 0:
                place = "x.begin()"
            elif bounds_of(at).low < 0:
                place = f"x.begin() + sliceOf<{spell(item)}>(x, 0, at).size()"
            value = convert(rest[1], item)
            return _changing(f"x.insert({place}, value)", x=whole, at=at, value=value)
        case P.POP:
            if not rest or known(rest[0].type) == -1:
                return _changing("x.pop_back_val()", item, x=whole)
            return _changing("popAt(x, at)", item, x=whole, at=index(rest[0]))
        case P.REMOVE:
            value = _item_for(whole, rest[0])
            found = _changing("x.erase(llvm::find(x, item))", x=whole, item=value)
            return having(found, checked="x.erase(x.begin() + positionOf(x, item))")
        case P.SORT:
            if rest:
                return _changing("llvm::stable_sort(x, less)", x=whole, less=rest[0])
            code = "llvm::sort(x)" if isinstance(item, Int) else "llvm::stable_sort(x)"
            return _changing(code, x=whole)
        case P.CLEAR:
            return _changing("x.clear()", x=whole)
    return _changing("std::reverse(x.begin(), x.end())", x=whole)


def _extend(whole: Expr, more: Expr) -> Expr:
    item = list_type(whole.type).item
    if isinstance(more, Aggregate):
        if len(more.items) == 1:
            return _change(P.APPEND, whole, more.items)
        more = convert(more, List(item), is_direct=bool(more.items))
        return _changing("x.append(more)", x=whole, more=more)
    more = elements(more)
    have = list_type(more.type).item
    takes_values = isinstance(item, Mixed) or (isinstance(item, Handle) and item.cls == "Value")
    is_implicit = takes_values and is_a(have, "Value")
    if spell(have) != spell(item) and not is_implicit:
        more = convert(more, List(item))
    source = "llvm::to_vector(more)" if is_load_of(more, variable_of(whole)) else "more"
    return _changing(f"llvm::append_range(x, {source})", x=whole, more=more)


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
        case P.CONTAINS if is_std:
            return test("x.count(key) != 0", "x.count(key) == 0", x=whole, **key)
        case P.CONTAINS:
            return test("x.contains(key)", x=whole, **key)
        case P.INDEX:
            is_cheap = is_nullable(present(type.value)) or spell(type.value) in ("int64_t", "bool")
            code = "x.lookup(key)" if is_cheap else "x.find(key)->second"
            found = cpp(code, type.value, x=whole, **key)
            return having(found, check='need(x.contains(key), "")')
        case P.STORE:
            return _changing("x[key] = value", x=whole, value=convert(rest[1], type.value), **key)
        case P.APPEND:
            return _changing("x.insert(key)", x=whole, **key)
        case P.REMOVE:
            return _changing("x.erase(key)", x=whole, **key)
        case P.KEYS if type.value is not NONE:
            return cpp("llvm::make_first_range(x)", List(type.key, "lazy"), x=whole)
        case P.VALUES:
            return cpp("llvm::make_second_range(x)", List(type.value, "lazy"), x=whole)
        case P.KEYS | P.ITEMS:
            item = type.key if primitive is P.KEYS else Tuple((type.key, type.value))
            return cpp("x", List(item, "lazy"), x=whole)
    return _changing("x.clear()", x=whole)
