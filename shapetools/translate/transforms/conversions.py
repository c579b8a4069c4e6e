"""Converts a lowered expression from the C++ type that it has to the one that its user needs."""

from collections.abc import Callable
from dataclasses import replace

from shapetools.translate.spelling import is_pointer, spell, spelling_of
from shapetools.translate.tree import (
    Aggregate,
    Conditional,
    Constant,
    Expr,
    Intrinsic,
    Load,
    cpp,
    having,
    is_intrinsic,
    numbered,
)
from shapetools.translate.types import (
    AFFINE_EXPR,
    BOOL,
    FLOAT,
    GROUP,
    INT64,
    NEVER,
    NONE,
    NUMBER,
    OP,
    POINTER,
    STRING,
    VALUE,
    VALUES,
    Dict,
    Enum,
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
    known_op,
    owned,
    present,
    stored,
    vector_of,
)

TRUTHY = Handle("bool", spelling="auto")
"""What `if` takes, and is no bool anywhere else."""
LINKED_LISTS = ("Block.operations", "Region.blocks")
_IMPLICIT = "implicit"
"""The spelling of an op that stands for its result."""


def convert(value: Expr, wanted: Type, is_direct: bool = False) -> Expr:
    """The result converts to `wanted` implicitly. If it `is_direct`, it initializes one."""
    have = value.type
    if isinstance(value, Conditional) and value.known is not NEVER:
        return _choice(value, wanted)
    if isinstance(value, Aggregate):
        return _aggregate(value, wanted, is_direct)
    if have is NONE:
        return null_of(wanted, is_direct)
    if isinstance(wanted, Maybe):
        return _to_maybe(value, wanted, is_direct)
    if isinstance(have, Maybe):
        return convert(unwrap(value), wanted, is_direct)
    if have == TRUTHY:
        return convert(_as_bool(value), wanted)
    found = _number(value, have, wanted) or _handle(value, have, wanted, is_direct)
    if not found and isinstance(wanted, List):
        found = _list(value, wanted)
    are_tuples = isinstance(have, Tuple) and isinstance(wanted, Tuple)
    if not found and are_tuples and spell(have) != spell(wanted):
        found = once(value, lambda whole: _aggregate(_taken_apart(whole), wanted, False), wanted)
    found = found or value
    found.known = value.known if found.known is NEVER else found.known
    return found


def plain(value: Expr) -> Expr:
    """As it is, but not None, and with nothing left to decide."""
    is_undecided = isinstance(value, Conditional) and value.known is not NEVER
    if is_undecided or isinstance(value, Aggregate):
        return convert(value, stored(present(value.known)))
    if isinstance(value.type, Maybe):
        return unwrap(value)
    return _as_bool(value) if value.type == TRUTHY else value


def settled(value: Expr) -> Expr:
    """A display or a `?:` has no C++ type until it is converted to one."""
    if isinstance(value, Conditional | Aggregate):
        return convert(value, stored(value.known))
    return value


def as_known(value: Expr) -> Expr:
    """An `OpFoldResult` as the integer or the value that it is known to be."""
    value = plain(value)
    is_narrowed = isinstance(value.type, Mixed) and not isinstance(present(value.known), Mixed)
    if is_narrowed and value.known is not NEVER:
        known = present(value.known)
        family = known.family if isinstance(known, Handle) else "Value"
        return convert(value, INT64 if isinstance(known, Int) else Handle(family))
    return value


def exact(value: Expr, wanted: Type) -> Expr:
    """The result has that very type, as a template or a `?:` needs."""
    value, name = convert(value, wanted), spell(wanted)
    if is_exact(value, wanted):
        return value
    if name == "Operation *":
        is_op = isinstance(present(value.type), Op)
        return pointer(value) if is_op else cpp("static_cast<Operation *>(x)", wanted, x=value)
    is_cast = name.endswith("*") or " " in name.partition("<")[0]
    is_cast |= spelling_of(value.type) in ("size_t", "unsigned")
    return cpp(f"static_cast<{name}>(x)" if is_cast else f"{name}(x)", stored(wanted), x=value)


def is_exact(value: Expr, wanted: Type) -> bool:
    is_literal = isinstance(value, Constant) and value.type is STRING
    return spell(value.type) == spell(wanted) and not spelling_of(value.type) and not is_literal


def condition(value: Expr) -> Expr:
    return value if value.type == TRUTHY else convert(value, BOOL)


def _as_bool(value: Expr) -> Expr:
    assert isinstance(value, Intrinsic)
    (tested,) = value.operands
    if is_nullable(present(tested.type)):
        code = "x != nullptr" if is_pointer(tested.type) else "static_cast<bool>(x)"
        return cpp(code, BOOL, x=tested)
    return cpp("x.has_value()", BOOL, x=tested)


def presence(value: Expr) -> Expr:
    value = settled(value)
    if not isinstance(value.type, Maybe):
        return Constant(BOOL, value.type is not NONE)
    return having(cpp("x", TRUTHY, x=value), opposite="!x")


def null_of(type: Type, is_direct: bool = False) -> Expr:
    inner = present(type)
    if not is_nullable(inner):
        return having(cpp("std::nullopt", Handle("std::nullopt_t")), name="null")
    if is_pointer(inner):
        return having(cpp("nullptr", Handle("std::nullptr_t")), name="null")
    implicit = "{}" if isinstance(inner, Mixed) else "nullptr"
    code = implicit if is_direct else f"{spell(inner)}()"
    return having(cpp(code, Maybe(owned(inner))), name="null")


def unwrap(value: Expr) -> Expr:
    """What it is if it is not None. Where that is not known, Python would raise."""
    inner = present(value.type)
    code = "x" if is_nullable(inner) else "*x"
    is_sure = value.known is not NEVER and not isinstance(value.known, Maybe)
    if code == "x" and is_sure:
        return replace(value, type=inner, known=present(value.known))
    checked = "" if is_sure else code.replace("x", "present(x)")
    return replace(having(cpp(code, inner, x=value), checked=checked), known=present(value.known))


def pointer(op: Expr) -> Expr:
    op = plain(op) if not isinstance(op.type, Maybe) else op
    if spell(op.type) == "Operation *":
        return op
    kinds = known_op(op.type).kinds
    several = Op(kinds) if kinds and len(kinds) > 1 else OP
    result = Maybe(OP) if isinstance(op.type, Maybe) else several
    return cpp("op.getOperation()", result, op=op)


def once(value: Expr, build: Callable[[Expr], Expr], result: Type) -> Expr:
    """`build` may use its argument twice."""
    if isinstance(value, Load | Constant):
        return build(value)
    named = replace(cpp("given", value.type), known=value.known)
    code = f"[&]({spell(stored(value.type))} given) -> {spell(result)} {{ return built; }}(value)"
    return cpp(code, result, built=convert(build(named), result), value=value)


def _choice(node: Conditional, wanted: Type) -> Expr:
    """Both sides of a `?:` must have one type, which must not be a view of a temporary."""
    is_own = isinstance(wanted, List) or isinstance(wanted, Maybe) != isinstance(node.known, Maybe)
    is_own |= isinstance(wanted, Op) and bool(wanted.interface)
    type = stored(node.known if is_own else wanted)
    sides = [convert(one, type) for one in (node.then, node.otherwise)]
    is_root_class = isinstance(inner := present(type), Handle) and inner.cls == inner.family

    def is_enough(side: Expr) -> bool:
        is_null = is_intrinsic(side, "null")
        is_literal = spelling_of(side.type) == "int" and spell(type) == "int64_t"
        return is_null or is_literal or (is_root_class and isinstance(present(side.type), Handle))

    sides = [side if is_enough(side) else exact(side, type) for side in sides]
    if not any(is_exact(side, type) for side in sides) and spell(type) != "int64_t":
        at = int(is_intrinsic(sides[0], "null"))
        sides[at] = exact(sides[at], type)
    is_int = all(spelling_of(side.type) == "int" for side in sides)
    type = replace(type, spelling="int") if is_int and isinstance(type, Int) else type
    found = Conditional(type, condition(node.test), *sides)
    if not is_own:
        return found
    return convert(replace(cpp("x", type, x=found), known=node.known), wanted)


def _aggregate(node: Aggregate, wanted: Type, is_direct: bool) -> Expr:
    type = present(wanted)
    is_direct &= type == wanted
    if isinstance(type, Dict) or not node.items:
        return having(cpp("{}" if is_direct else f"{spell(type)}()", stored(type)), name="empty")
    if isinstance(type, Tuple):
        pairs = list(zip(node.items, type.items, strict=True))
        items = [_braced(*pair) if is_direct else exact(*pair) for pair in pairs]
        maker = "std::make_pair(" if len(items) == 2 else "std::make_tuple("
        opening = "{" if is_direct else maker
    else:
        assert isinstance(type, List)
        type = type if type.form in ("array", "range") else vector_of(type)
        items = [_braced(one, type.item) for one in node.items]
        opening = "{" if is_direct and type.form == "vector" else f"{spell(type)}{{"
    named = numbered(items)
    code = opening + ", ".join(named) + (")" if opening.endswith("(") else "}")
    return having(cpp(code, stored(type), **named), name="braces")


def _braced(value: Expr, type: Type) -> Expr:
    """Braces allow no narrowing, and a lone list in them would be taken for the whole."""
    value = convert(value, type)
    is_risky = spelling_of(value.type) in ("size_t", "unsigned") or isinstance(present(type), List)
    is_risky |= type in (FLOAT, NUMBER) and value.type is not type
    return exact(value, type) if is_risky else value


def _taken_apart(whole: Expr) -> Aggregate:
    type = whole.type
    assert isinstance(type, Tuple)
    return Aggregate(type, [tuple_item(whole, at) for at in range(len(type.items))], known=type)


def tuple_item(whole: Expr, at: int) -> Expr:
    type = whole.type
    assert isinstance(type, Tuple)
    code = f"x.{('first', 'second')[at]}" if len(type.items) == 2 else f"std::get<{at}>(x)"
    return cpp(code, type.items[at], x=whole)


def _to_maybe(value: Expr, wanted: Maybe, is_direct: bool) -> Expr:
    have, inner = value.type, wanted.inner
    if not isinstance(have, Maybe):
        found = convert(value, inner, is_direct and is_nullable(inner))
        return exact(found, inner) if isinstance(inner, List) and spelling_of(found.type) else found
    if spell(have) == spell(wanted):
        return value
    is_same_family = isinstance(have.inner, Op) == isinstance(inner, Op)
    if is_same_family and is_nullable(have.inner) and is_nullable(inner):
        sure = replace(value, type=have.inner)
        if convert(sure, inner) is sure:
            return value
        source = pointer(value) if isinstance(inner, Op) else value
        if spell(inner) == "Operation *":
            return source
        return cpp(f"cast_if_present<{spell(inner)}>(x)", wanted, x=source)
    if value.known is not NEVER and not isinstance(value.known, Maybe):
        return convert(unwrap(value), wanted)

    def each_way(given: Expr) -> Expr:
        sure = replace(given, known=have.inner)
        choice = Conditional(wanted, presence(given), unwrap(sure), Constant(NONE), known=wanted)
        return _choice(choice, wanted)

    return once(value, each_way, wanted)


def _number(value: Expr, have: Type, wanted: Type) -> Expr | None:
    match have, wanted:
        case Int(spelling="uint64_t"), Int() if wanted.spelling != "uint64_t":
            result = replace(wanted, spelling="")
            if wanted.is_big:
                return cpp("DynamicAPInt(APInt(/*numBits=*/65, x))", result, x=value)
            return having(cpp("static_cast<int64_t>(x)", result, x=value), checked="narrowed(x)")
        case Int(), Int() if have.is_big and spell(wanted) != "DynamicAPInt" and not have.spelling:
            return having(cpp("static_cast<int64_t>(x)", INT64, x=value), checked="narrowed(x)")
        case Int(), Int() if not have.is_big and spell(wanted) == "DynamicAPInt":
            return cpp("DynamicAPInt(x)", wanted, x=value)
        case _, Int() if have in (BOOL, NUMBER) or isinstance(have, Enum):
            found = cpp("static_cast<int64_t>(x)", Int(0, 1) if have is BOOL else INT64, x=value)
            return convert(having(found, checked="narrowed(x)" if have is NUMBER else ""), wanted)
        case Mixed(), Int():
            checked = "cast<IntegerAttr>(cast<Attribute>(x)).getInt()"
            found = cpp("*getConstantIntValue(x)", INT64, x=value)
            return convert(having(found, checked=checked), wanted)
        case Int(), Enum():
            return cpp(f"static_cast<{wanted.spelled}>(x)", wanted, x=convert(value, INT64))
        case Int(), _ if wanted in (FLOAT, NUMBER):
            if spell(have) == "DynamicAPInt":
                return convert(cpp("toLongDouble(x)", NUMBER, x=value), wanted)
            if isinstance(value, Constant) and not value.name and abs(value.value) < 2**53:
                return Constant(FLOAT, float(value.value))
            return cpp(f"static_cast<{spell(wanted)}>(x)", wanted, x=value)
        case _ if wanted is FLOAT and have in (NUMBER, BOOL):
            return cpp("static_cast<double>(x)", FLOAT, x=value)
        case Int(), Mixed():
            return cpp("builder.getIndexAttr(x)", Handle("IntegerAttr"), x=convert(value, INT64))
        case Int(), Handle(family="AffineExpr"):
            return cpp("builder.getAffineConstantExpr(x)", AFFINE_EXPR, x=convert(value, INT64))
    return None


def _handle(value: Expr, have: Type, wanted: Type, is_direct: bool) -> Expr | None:
    match have, wanted:
        case Handle(), Handle() if wanted.cls not in have.lineage and have.family == wanted.family:
            return cpp(f"cast<{wanted.cls}>(x)", Handle(wanted.cls), x=value)
        case Mixed(), Handle():
            return convert(cpp(f"cast<{wanted.family}>(x)", Handle(wanted.family), x=value), wanted)
        case Op(), Op():
            return _op(value, have, wanted)
        case Op(), (Handle() | Mixed()):
            loose = replace(VALUE, spelling="auto")
            if not have.has_one_result or spell(have) == "Operation *":
                result = having(cpp("op->getResult(0)", loose, op=value), checked="onlyResult(op)")
                return convert(result, wanted)
            if is_direct and wanted == replace(VALUE, content=content_of(wanted)):
                return cpp("x", replace(VALUE, spelling=_IMPLICIT), x=value)
            return convert(cpp("op.getResult()", loose, op=value), wanted)
        case Op(), List():
            results = cpp("op->getResults()", replace(VALUES, spelling="auto"), op=value)
            return convert(results, wanted)
    return None


def _op(value: Expr, have: Op, wanted: Op) -> Expr | None:
    name = spell(wanted)
    if wanted == POINTER:
        return pointer(value)
    if name in (spell(have), "Operation *"):
        return None
    has_class = spell(have) not in ("Operation *", have.interface)
    implements = all(name in kind.interfaces for kind in have.kinds or ())
    if name == wanted.interface and has_class and implements:
        return None
    return cpp(f"cast<{name}>(op)", wanted, op=pointer(value))


def elements(value: Expr) -> Expr:
    """A list as a range whose items are what its type says."""
    value = plain(value)
    if isinstance(value.type, Tuple):
        return convert(value, owned(present(value.known)))
    if not isinstance(value.type, List) or value.type.form != "references":
        return value
    return cpp("llvm::make_pointer_range(x)", replace(value.type, form="lazy"), x=referents(value))


def referents(value: Expr) -> Expr:
    """A block is a range of its ops, and a region one of its blocks."""
    if is_intrinsic(value, *LINKED_LISTS):
        return cpp("*x", value.type, x=value.operands[0])
    return value


def _list(value: Expr, wanted: List) -> Expr | None:
    have, vector = value.type, vector_of(wanted)
    if isinstance(have, Tuple):
        return once(value, lambda whole: _aggregate(_taken_apart(whole), vector, False), vector)
    assert isinstance(have, List)
    if have.item is NEVER and wanted.item is not NEVER:
        return cpp(f"{spell(vector)}()", vector)
    name = spell(wanted.item)
    if wanted.form == "range" and have.form == "range":
        return None
    if spell(have.item) != name:
        return _with_converted_items(value, have.item, wanted)
    if wanted.form != "vector" and (have.form in ("vector", "array") or have.form == wanted.form):
        return None
    if have.form == "vector" and spell(have) == spell(vector):
        return None
    if spell(vector) == GROUP:
        return cpp("llvm::to_vector_of<int64_t, 2>(x)", vector, x=elements(value))
    if have.form in ("array", "range"):
        return having(cpp(f"{spell(vector)}(x)", vector, x=value), name="constructor")
    is_plain = not is_a(have.item, "Value") and not isinstance(have.item, Int)
    code = "llvm::to_vector(x)" if is_plain else f"llvm::to_vector_of<{name}>(x)"
    return cpp(code, vector, x=elements(value))


def _with_converted_items(value: Expr, have: Type, wanted: List) -> Expr:
    name, result = spell(wanted.item), replace(vector_of(wanted), spelling="")
    known = present(value.known)
    item = replace(cpp("item", stored(have)), known=known.item if isinstance(known, List) else have)
    converted = convert(item, wanted.item)
    if converted is item and not isinstance(have, List):
        return cpp(f"llvm::to_vector_of<{name}>(x)", result, x=elements(value))
    parameter = f"{spell(item.type)}{'' if is_pointer(item.type) else ' '}item"
    code = f"llvm::map_to_vector(x, [&]({parameter}) -> {name} {{ return converted; }})"
    return convert(cpp(code, result, x=elements(value), converted=converted), wanted)
