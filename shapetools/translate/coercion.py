"""From the C++ type that an expression has to the one that is wanted of it."""

import re

from shapetools.translate.body import Body
from shapetools.translate.code import (
    AND,
    ATOM,
    CHOICE,
    COMPARISON,
    PREFIX,
    Expr,
    binary,
    compound,
    null_of,
    truth,
)
from shapetools.translate.types import (
    BOOL,
    FLOAT,
    INT64,
    NEVER,
    NONE,
    STRING,
    VALUE,
    Enum,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Static,
    Tuple,
    Type,
    describe,
    is_nullable,
    lineage,
    may_be_none,
    present,
    spell,
)

_WITHOUT_TRUTH = ("IntegerAttr", "FloatAttr", "StringAttr", "TypeAttr")
"""Attributes that are true whatever they hold."""


def coerce(body: Body, value: Expr, wanted: Type) -> Expr:
    """The result converts to `wanted` implicitly, as in an assignment or a call."""
    have = value.type
    if have is NEVER or wanted is NEVER:
        return value
    if may_be_none(wanted):
        return _to_maybe(body, value, wanted)
    if isinstance(have, Maybe):
        return coerce(body, unwrap(body, value), wanted)
    match have, wanted:
        case Int(), Int() if have.is_big != wanted.is_big:
            if wanted.is_big:
                return Expr(f"DynamicAPInt({value.code})", wanted)
            checked = "narrowed" if body.unit.for_jit else "int64_t"
            return Expr(f"{checked}({value.code})", INT64)
        case Int(), Int():
            return value
        case _, Int() if have is BOOL or isinstance(have, Enum):
            number = Expr(
                f"static_cast<int64_t>({value.code})", Int(0, 1) if have is BOOL else INT64
            )
            return coerce(body, number, wanted)
        case Int(), _ if wanted is FLOAT:
            return Expr(f"double({coerce(body, value, INT64).code})", FLOAT)
        case Handle(), Handle() if have.lineage[-1] == wanted.lineage[-1]:
            return as_class(value, wanted.cls)
        case Op(), Op():
            if wanted.only and value.cpp_type != spell(wanted):
                return Expr(f"cast<{spell(wanted)}>({operation(value).code})", wanted)
            return value
        case Op(), Handle() if wanted == VALUE:
            return only_result(body, value)
        case Op(), List() if wanted.item == VALUE:
            return coerce(
                body, Expr(f"{value.arrow}getResults()", List(VALUE, "ValueRange")), wanted
            )
        case List() | Tuple(), List():
            return _to_list(body, value, wanted)
        case Tuple(), Tuple() if len(have.items) == len(wanted.items):
            if value.parts is None and spell(have) == spell(wanted):
                return value
            pairs = zip(parts_of(body, value), wanted.items, strict=True)
            listed = ", ".join(exact(body, *pair).code for pair in pairs)
            return Expr(f"std::make_tuple({listed})", wanted, is_fresh=True)
    if have != wanted:
        raise body.refusal(f"this is {describe(have)}, where {describe(wanted)} is needed")
    return value


def exact(body: Body, value: Expr, wanted: Type | None = None) -> Expr:
    """The result has that very type, as a template or a `?:` needs."""
    wanted = value.type if wanted is None else wanted
    value, name = coerce(body, value, wanted), spell(wanted)
    if value.cpp_type == name and value.code not in ("nullptr", "std::nullopt"):
        return value
    if isinstance(present(wanted), Op) and name.endswith("*") and value.code != "nullptr":
        return operation(value)
    if name.endswith("*"):
        return Expr(f"static_cast<{name}>({value.code})", wanted)
    if value.parts is not None and isinstance(wanted, List):
        return Expr(name + value.code[value.code.index("{") :], wanted)
    is_null = value.code in ("nullptr", "std::nullopt")
    return Expr(f"{name}({'' if is_null else value.code})", wanted, has_effect=value.has_effect)


def declaration(body: Body, name: str, type: Type, value: Expr | None) -> str:
    spelled = spell(type)
    start = f"{spelled} {name}".replace("* ", "*")
    if value is None or value.type is NONE or (value.parts == () and isinstance(type, List)):
        default = {"int64_t": "0", "bool": "false", "double": "0"}.get(spelled)
        default = (
            "nullptr" if spelled.endswith("*") else "std::nullopt" if type is NONE else default
        )
        return f"{start} = {default};" if default else f"{start};"
    value = coerce(body, value, type)
    if value.parts is not None and isinstance(type, List):
        return f"{start} = {value.code[value.code.index('{') :]};"
    if value.code.startswith(f"{spelled}(") and value.precedence == ATOM and "Vector" in spelled:
        return f"{start}{value.code.removeprefix(spelled)};"
    names_it = re.search(rf"<{re.escape(spelled)}>\(|^{re.escape(spelled)}::", value.code)
    is_evident = names_it and value.cpp_type == spelled and value.precedence == ATOM
    return f"{f'auto {name}' if is_evident else start} = {value.code};"


def unwrap(body: Body, value: Expr, is_known: bool = False) -> Expr:
    """What it is if it is not None. Where that is not known, Python would raise."""
    inner = present(value.type)
    if not isinstance(value.type, Maybe):
        return value
    if body.unit.for_jit and not is_known:
        value = value._replace(code=f"present({value.code})", precedence=ATOM)
    if is_nullable(inner):
        return value._replace(type=inner)
    code = f"*{value.within(PREFIX)}"
    return value._replace(
        code=code, type=inner, precedence=PREFIX, spelling="", opposite=None, hint=""
    )


def narrowed(body: Body, value: Expr, type: Type) -> Expr:
    """The same value, of which more is known."""
    if type is NONE or isinstance(type, Static):
        return Expr("", type)
    if isinstance(value.type, Maybe) and not may_be_none(type):
        value = unwrap(body, value, is_known=True)
    if isinstance(type, Int) and isinstance(value.type, Int):
        is_shrunk = value.type.is_big and not type.is_big
        return Expr(f"int64_t({value.code})", type) if is_shrunk else value._replace(type=type)
    if is_nullable(present(type)):
        spelling = "" if value.cpp_type == spell(type) else value.cpp_type
        return value._replace(type=type, spelling=spelling)
    return value


def as_class(value: Expr, cls: str) -> Expr:
    """For a handle: one that has the members of `cls`."""
    assert isinstance(value.type, Handle)
    is_derived = cls in lineage(value.cpp_type) or cls == value.type.lineage[-1]
    return value if is_derived else Expr(f"cast<{cls}>({value.code})", Handle(cls))


def operation(op: Expr) -> Expr:
    if op.cpp_type.endswith("*"):
        return op
    return Expr(f"{op.dot}getOperation()", op.type, spelling="Operation *")


def only_result(body: Body, op: Expr) -> Expr:
    assert isinstance(op.type, Op)
    if op.type.only and op.type.only.has_one_result and op.cpp_type == spell(op.type):
        return Expr(f"{op.dot}getResult()", VALUE, spelling="TypedValue")
    if body.unit.for_jit:
        return Expr(f"onlyResult({op.code})", VALUE)
    return Expr(f"{op.arrow}getResult(0)", VALUE, spelling="OpResult")


def parts_of(body: Body, value: Expr) -> list[Expr]:
    """Of a tuple."""
    if value.parts is not None:
        return list(value.parts)
    assert isinstance(value.type, Tuple)
    whole = body.named(value)
    return [Expr(f"std::get<{at}>({whole.code})", one) for at, one in enumerate(value.type.items)]


def range_of(value: Expr) -> str:
    """Of a list, for an algorithm."""
    is_of_references = isinstance(value.type, List) and value.type.view == "references"
    return f"llvm::make_pointer_range({value.code})" if is_of_references else value.code


def is_present(value: Expr) -> Expr:
    if not isinstance(value.type, Maybe):
        return truth(value.type is not NONE)
    absent = Expr(f"!{value.within(PREFIX)}", BOOL, PREFIX)
    return Expr(value.code, BOOL, value.precedence, spelling=value.cpp_type, opposite=absent)


def truth_of(body: Body, value: Expr) -> Expr:
    """As `if` sees it. The result may need `exact` to be a bool anywhere else."""
    type = body.keep(value).type
    if type is BOOL or type is NEVER:
        return value._replace(type=BOOL)
    if type is NONE or isinstance(type, Static | Tuple):
        return truth(bool(type.value if isinstance(type, Static) else getattr(type, "items", 0)))
    if isinstance(type, Maybe):
        if isinstance(type.inner, Int) and not type.inner.is_big:
            return truth_of(body, Expr(f"{value.dot}value_or(0)", INT64))
        if _is_always_true(type.inner):
            return is_present(value)
        value = body.named(value)
        inner = truth_of(body, unwrap(body, value, is_known=True))
        return binary(is_present(value), "&&", inner, BOOL, AND)
    if isinstance(type, Int | Enum) or type is FLOAT:
        number = coerce(body, value, INT64) if isinstance(type, Enum) else value
        tests = [binary(number, one, Expr("0", INT64), BOOL, COMPARISON) for one in ("!=", "==")]
        return tests[0]._replace(opposite=tests[1])
    if isinstance(type, List) or type is STRING or type == Handle("ArrayAttr"):
        empty = Expr(
            f"{as_class(value, 'ArrayAttr').dot if isinstance(type, Handle) else value.dot}empty()",
            BOOL,
        )
        return Expr(f"!{empty.code}", BOOL, PREFIX, opposite=empty)
    if type == Handle("BoolAttr"):
        return Expr(f"{as_class(value, 'BoolAttr').dot}getValue()", BOOL)
    if not _is_always_true(type):
        raise body.refusal(
            "whether an attribute is true depends on its class; test it with isinstance"
        )
    return truth(True)


def choice(body: Body, test: Expr, first: Expr, second: Expr, type: Type) -> Expr:
    sides = [coerce(body, side, type) for side in (first, second)]
    kinds = {
        "nullptr" if side.code in ("nullptr", "std::nullopt") else side.cpp_type for side in sides
    }
    if kinds - {"int", "nullptr" if spell(type).endswith("*") else "int"} != {spell(type)}:
        sides = [exact(body, side, type) for side in sides]
    code = f"{test.within(CHOICE + 1)} ? {sides[0].within(CHOICE + 1)} : {sides[1].code}"
    has_effect = first.has_effect or second.has_effect
    return Expr(
        code,
        type,
        CHOICE,
        has_effect=has_effect,
        origin=max(first.origin, second.origin),
        is_fresh=first.is_fresh and second.is_fresh,
    )


def _is_always_true(type: Type) -> bool:
    if isinstance(type, Handle):
        return type.lineage[-1] != "Attribute" or type.cls in _WITHOUT_TRUTH
    return isinstance(type, Op | Tuple)


def _to_maybe(body: Body, value: Expr, wanted: Type) -> Expr:
    inner = present(wanted)
    if value.type is NONE:
        return Expr(null_of(wanted), wanted)
    if not isinstance(value.type, Maybe):
        return exact(body, value, inner) if isinstance(inner, List) else coerce(body, value, inner)
    if value.cpp_type == spell(wanted):
        return value
    is_alike = isinstance(inner, Op) == isinstance(value.type.inner, Op)
    if is_nullable(inner) and is_nullable(value.type.inner) and is_alike:
        plain = value._replace(type=value.type.inner)
        if coerce(body, plain, inner) == plain:
            return value
        source = operation(plain) if isinstance(inner, Op) else plain
        return Expr(f"cast_if_present<{spell(inner)}>({source.code})", wanted)
    value = body.named(value)
    return choice(body, is_present(value), unwrap(body, value, True), Expr("", NONE), wanted)


def _to_list(body: Body, value: Expr, wanted: List) -> Expr:
    have, name = value.type, spell(wanted)
    if value.parts is not None or isinstance(have, Tuple):
        parts = [coerce(body, part, wanted.item) for part in parts_of(body, value)]
        # Braces allow no narrowing, and a lone list in them would be taken for the whole.
        parts = [
            exact(body, one, wanted.item)
            if one.cpp_type in ("size_t", "unsigned") or isinstance(present(wanted.item), List)
            else one
            for one in parts
        ]
        code = f"{name}{{{', '.join(part.code for part in parts)}}}"
        return Expr(code, wanted, is_fresh=True, parts=tuple(parts))
    assert isinstance(have, List)
    if have.item is NEVER:
        return value if wanted.item is NEVER else Expr(f"{name}{{}}", wanted, parts=())
    if spell(have.item) == spell(wanted.item):
        if (have.view in ("", wanted.view, "ArrayRef") and wanted.view) or spell(wanted) == (
            "" if have.view else spell(have)
        ):
            return value
        if have.view in ("ValueRange", "TypeRange", "ArrayRef") and not wanted.view:
            return Expr(f"{name}({value.code})", wanted, is_fresh=True)
        code = f"llvm::to_vector_of<{spell(wanted.item)}>({range_of(value)})"
        return Expr(code, List(wanted.item), is_fresh=True)
    result = body.new_name("converted")
    with body.nested() as lines:
        item = body.new_name("item")
        lines.append(
            f"{result}.push_back({coerce(body, Expr(item, have.item), wanted.item).code});"
        )
    header = f"for ({spell(have.item)} {item} : {range_of(value)})"
    body.lines += [f"{spell(List(wanted.item))} {result};", compound(header, lines)]
    return Expr(result, List(wanted.item), is_fresh=True)
