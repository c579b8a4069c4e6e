"""From the C++ type that a lowered expression has to the one that is wanted of it."""

from collections.abc import Callable
from dataclasses import replace

from shapetools.translate.tree import (
    Aggregate,
    Conditional,
    Constant,
    Expr,
    Intrinsic,
    Load,
    cpp,
    having,
)
from shapetools.translate.types import (
    BOOL,
    FLOAT,
    GROUP,
    INT64,
    NEVER,
    NONE,
    NUMBER,
    STRING,
    VALUE,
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
    is_a,
    is_nullable,
    lineage,
    owned,
    present,
    spell,
    spelling_of,
    stored,
)

TRUTHY = Handle("bool", spelling="auto")
"""What `if` takes, and is no bool anywhere else."""
POINTER = Op(interface="Operation *")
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
    if (
        not found
        and isinstance(have, Tuple)
        and isinstance(wanted, Tuple)
        and spell(have) != spell(wanted)
    ):
        found = once(value, lambda whole: _aggregate(_taken_apart(whole), wanted, False), wanted)
    found = found or value
    found.known = value.known if found.known is NEVER else found.known
    return found


def plain(value: Expr) -> Expr:
    """As it is, but not None, and with nothing left to decide."""
    if isinstance(value, Aggregate) or (
        isinstance(value, Conditional) and value.known is not NEVER
    ):
        return convert(value, stored(present(value.known)))
    if isinstance(value.type, Maybe):
        return unwrap(value)
    return _as_bool(value) if value.type == TRUTHY else value


def as_known(value: Expr) -> Expr:
    """An `OpFoldResult` as the integer or the value that it is known to be."""
    value = plain(value)
    is_narrowed = isinstance(value.type, Mixed) and not isinstance(present(value.known), Mixed)
    if is_narrowed and value.known is not NEVER:
        known = present(value.known)
        return convert(
            value, INT64 if isinstance(known, Int) else Handle(getattr(known, "family", "Value"))
        )
    return value


def exact(value: Expr, wanted: Type) -> Expr:
    """The result has that very type, as a template or a `?:` needs."""
    value, name = convert(value, wanted), spell(wanted)
    if is_exact(value, wanted):
        return value
    if name == "Operation *":
        return (
            pointer(value)
            if isinstance(present(value.type), Op)
            else cpp("static_cast<Operation *>(x)", wanted, x=value)
        )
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
        is_pointer = spell(tested.type).endswith("*")
        return cpp("x != nullptr" if is_pointer else "static_cast<bool>(x)", BOOL, x=tested)
    return cpp("x.has_value()", BOOL, x=tested)


def presence(value: Expr) -> Expr:
    value = (
        convert(value, stored(value.known)) if isinstance(value, Conditional | Aggregate) else value
    )
    if not isinstance(value.type, Maybe):
        return Constant(BOOL, value.type is not NONE)
    return having(cpp("x", TRUTHY, x=value), opposite="!x")


def null_of(type: Type, is_direct: bool = False) -> Expr:
    inner = present(type)
    if not is_nullable(inner):
        return having(cpp("std::nullopt", Handle("std::nullopt_t")), name="null")
    if spell(inner).endswith("*"):
        return having(cpp("nullptr", Handle("std::nullptr_t")), name="null")
    code = f"{spell(inner)}()" if not is_direct else "{}" if isinstance(inner, Mixed) else "nullptr"
    return having(cpp(code, Maybe(owned(inner))), name="null")


def unwrap(value: Expr) -> Expr:
    """What it is if it is not None. Where that is not known, Python would raise."""
    inner = present(value.type)
    code = "x" if is_nullable(inner) else "*x"
    is_sure = value.known is not NEVER and not isinstance(value.known, Maybe)
    found = having(
        cpp(code, inner, x=value), checked="" if is_sure else code.replace("x", "present(x)")
    )
    if code == "x" and is_sure:
        found = replace(value, type=inner)  # type: ignore[assignment]
    found.known = present(value.known)
    return found


def pointer(op: Expr) -> Expr:
    op = plain(op) if not isinstance(op.type, Maybe) else op
    if spell(op.type) == "Operation *":
        return op
    kinds = getattr(present(op.type), "kinds", None)
    return cpp(
        "op.getOperation()",
        Maybe(Op(kinds=None))
        if isinstance(op.type, Maybe)
        else Op(kinds if kinds and len(kinds) > 1 else None),
        op=op,
    )


def once(value: Expr, build: Callable[[Expr], Expr], result: Type) -> Expr:
    """`build` may use its argument twice."""
    if isinstance(value, Load | Constant):
        return build(value)
    named = replace(cpp("given", value.type), known=value.known)
    code = f"[&]({spell(stored(value.type))} given) -> {spell(result)} {{ return built; }}(value)"
    return cpp(code, result, built=convert(build(named), result), value=value)


def _choice(node: Conditional, wanted: Type) -> Expr:
    """Both sides of a `?:` must have one type, which must not be a view of a temporary."""
    is_own = isinstance(wanted, List) or (
        isinstance(wanted, Maybe) and not isinstance(node.known, Maybe)
    )
    is_own |= isinstance(node.known, Maybe) and not isinstance(wanted, Maybe)
    is_own |= isinstance(wanted, Op) and bool(wanted.interface)
    type = stored(node.known if is_own else wanted)
    sides = [convert(one, type) for one in (node.then, node.otherwise)]
    is_root_class = isinstance(present(type), Handle) and len(lineage(present(type).cls)) == 1  # type: ignore[union-attr]

    def is_enough(side: Expr) -> bool:
        is_null = isinstance(side, Intrinsic) and side.operation.name == "null"
        is_literal = spelling_of(side.type) == "int" and spell(type) == "int64_t"
        return is_null or is_literal or (is_root_class and isinstance(present(side.type), Handle))

    sides = [side if is_enough(side) else exact(side, type) for side in sides]
    if not any(is_exact(side, type) for side in sides) and spell(type) != "int64_t":
        at = int(isinstance(sides[0], Intrinsic) and sides[0].operation.name == "null")
        sides[at] = exact(sides[at], type)
    is_int = all(spelling_of(side.type) == "int" for side in sides)
    found = Conditional(
        replace(type, spelling="int") if is_int and isinstance(type, Int) else type,
        condition(node.test),
        *sides,
    )
    if not is_own:
        return found
    held = cpp("x", found.type, x=found)
    held.known = node.known
    return convert(held, wanted)


def _aggregate(node: Aggregate, wanted: Type, is_direct: bool) -> Expr:
    type = present(wanted)
    is_direct &= type == wanted
    if isinstance(type, Dict) or not node.items:
        return having(cpp("{}" if is_direct else f"{spell(type)}()", stored(type)), name="empty")
    if isinstance(type, Tuple):
        pairs = list(zip(node.items, type.items, strict=True))
        items = [_braced(*pair) if is_direct else exact(*pair) for pair in pairs]
        opening = "{" if is_direct else "std::make_pair(" if len(items) == 2 else "std::make_tuple("
    else:
        assert isinstance(type, List)
        type = type if type.form in ("array", "range") else owned(type)
        items = [_braced(one, type.item) for one in node.items]  # type: ignore[union-attr]
        opening = "{" if is_direct and type.form == "vector" else f"{spell(type)}{{"  # type: ignore[union-attr]
    named = {f"x{at}": one for at, one in enumerate(items)}
    closing = ")" if opening.endswith("(") else "}"
    return having(
        cpp(f"{opening}{', '.join(named)}{closing}", stored(type), **named), name="braces"
    )


def _braced(value: Expr, type: Type) -> Expr:
    """Braces allow no narrowing, and a lone list in them would be taken for the whole."""
    value = convert(value, type)
    is_risky = spelling_of(value.type) in ("size_t", "unsigned") or isinstance(present(type), List)
    return (
        exact(value, type)
        if is_risky or (type in (FLOAT, NUMBER) and value.type is not type)
        else value
    )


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
    if (
        is_nullable(have.inner)
        and is_nullable(inner)
        and isinstance(have.inner, Op) == isinstance(inner, Op)
    ):
        sure = replace(value, type=have.inner)
        if convert(sure, inner) is sure:
            return value
        source = pointer(value) if isinstance(inner, Op) else value
        return (
            source
            if spell(inner) == "Operation *"
            else cpp(f"cast_if_present<{spell(inner)}>(x)", wanted, x=source)
        )
    if value.known is not NEVER and not isinstance(value.known, Maybe):
        return convert(unwrap(value), wanted)

    def each_way(given: Expr) -> Expr:
        sure = replace(given, known=have.inner)
        return _choice(
            Conditional(wanted, presence(given), unwrap(sure), Constant(NONE), known=wanted), wanted
        )

    return once(value, each_way, wanted)


def _number(value: Expr, have: Type, wanted: Type) -> Expr | None:
    match have, wanted:
        case Int(spelling="uint64_t"), Int() if wanted.spelling != "uint64_t":
            code = (
                "DynamicAPInt(APInt(/*numBits=*/65, x))"
                if wanted.is_big
                else "static_cast<int64_t>(x)"
            )
            return having(
                cpp(code, replace(wanted, spelling=""), x=value),
                checked="" if wanted.is_big else "narrowed(x)",
            )
        case Int(), Int() if have.is_big and spell(wanted) != "DynamicAPInt" and not have.spelling:
            return having(cpp("static_cast<int64_t>(x)", INT64, x=value), checked="narrowed(x)")
        case Int(), Int() if not have.is_big and spell(wanted) == "DynamicAPInt":
            return cpp("DynamicAPInt(x)", wanted, x=value)
        case _, Int() if have in (BOOL, NUMBER) or isinstance(have, Enum):
            type = Int(0, 1) if have is BOOL else INT64
            found = having(
                cpp("static_cast<int64_t>(x)", type, x=value),
                checked="narrowed(x)" if have is NUMBER else "",
            )
            return convert(found, wanted)
        case Mixed(), Int():
            checked = "cast<IntegerAttr>(cast<Attribute>(x)).getInt()"
            return convert(
                having(cpp("*getConstantIntValue(x)", INT64, x=value), checked=checked), wanted
            )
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
            return cpp(
                "builder.getAffineConstantExpr(x)", Handle("AffineExpr"), x=convert(value, INT64)
            )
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
            if have.has_one_result and spell(have) != "Operation *":
                if is_direct and wanted == replace(VALUE, content=getattr(wanted, "content", None)):
                    return cpp("x", replace(VALUE, spelling=_IMPLICIT), x=value)
                return convert(
                    cpp("op.getResult()", replace(VALUE, spelling="auto"), op=value), wanted
                )
            result = having(
                cpp("op->getResult(0)", replace(VALUE, spelling="auto"), op=value),
                checked="onlyResult(op)",
            )
            return convert(result, wanted)
        case Op(), List():
            return convert(
                cpp("op->getResults()", List(VALUE, "range", spelling="auto"), op=value), wanted
            )
    return None


def _op(value: Expr, have: Op, wanted: Op) -> Expr | None:
    name = spell(wanted)
    if wanted == POINTER:
        return pointer(value)
    if name in (spell(have), "Operation *"):
        return None
    has_class = spell(have) not in ("Operation *", have.interface)
    if (
        name == wanted.interface
        and has_class
        and all(name in kind.interfaces for kind in have.kinds or ())
    ):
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
    if isinstance(value, Intrinsic) and value.operation.name in (
        "Block.operations",
        "Region.blocks",
    ):
        return cpp("*x", value.type, x=value.operands[0])
    return value


def _list(value: Expr, wanted: List) -> Expr | None:
    have, vector = value.type, owned(replace(wanted, form="vector"))
    if isinstance(have, Tuple):
        return once(value, lambda whole: _aggregate(_taken_apart(whole), vector, False), vector)
    assert isinstance(have, List) and isinstance(vector, List)
    if have.item is NEVER and wanted.item is not NEVER:
        return cpp(f"{spell(vector)}()", vector)
    item_type, name = have.item, spell(wanted.item)
    if wanted.form == "range" and have.form == "range":
        return None
    if spell(item_type) != name:
        item = replace(
            cpp("item", stored(item_type)), known=getattr(present(value.known), "item", item_type)
        )
        converted = convert(item, wanted.item)
        if converted is item and not isinstance(item_type, List):
            return cpp(
                f"llvm::to_vector_of<{name}>(x)", replace(vector, spelling=""), x=elements(value)
            )
        head = (
            f"[&]({spell(item.type)}{'' if spell(item.type).endswith('*') else ' '}item) -> {name}"
        )
        code = f"llvm::map_to_vector(x, {head} {{ return converted; }})"
        mapped = cpp(code, replace(vector, spelling=""), x=elements(value), converted=converted)
        return convert(mapped, wanted)
    if wanted.form != "vector" and (have.form in ("vector", "array") or have.form == wanted.form):
        return None
    if have.form == "vector" and spell(have) == spell(vector):
        return None
    if spell(vector) == GROUP:
        return cpp("llvm::to_vector_of<int64_t, 2>(x)", vector, x=elements(value))
    if have.form in ("array", "range"):
        return having(cpp(f"{spell(vector)}(x)", vector, x=value), name="constructor")
    is_plain = not is_a(have.item, "Value") and not isinstance(have.item, Int)
    return cpp(
        "llvm::to_vector(x)" if is_plain else f"llvm::to_vector_of<{name}>(x)",
        vector,
        x=elements(value),
    )
