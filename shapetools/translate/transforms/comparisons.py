"""Lowers tests: `==`, `<`, `not`, and the classes of ops, types and attributes."""

from dataclasses import replace

from shapetools.translate.transforms.arithmetic import bounds_of, integer, is_unsigned, signed
from shapetools.translate.transforms.conversions import (
    TRUTHY,
    as_known,
    condition,
    convert,
    elements,
    exact,
    once,
    plain,
    pointer,
    presence,
)
from shapetools.translate.tree import (
    Aggregate,
    Conditional,
    Constant,
    Expr,
    Intrinsic,
    Operator,
    P,
    cpp,
    having,
)
from shapetools.translate.types import (
    BOOL,
    FLOAT,
    INT64,
    MIXED,
    NEVER,
    NUMBER,
    STRING,
    VALUE,
    Enum,
    Handle,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    Tuple,
    Type,
    is_nullable,
    join,
    known,
    owned,
    present,
    spell,
    stored,
)

PRIMITIVES = (
    P.EQ,
    P.LT,
    P.LE,
    P.GT,
    P.GE,
    P.NOT,
    P.AND,
    P.OR,
    P.PRESENT,
    P.NONZERO,
    P.IS_INSTANCE,
    P.DYN_CAST,
)
_OPPOSITE = {"==": "!=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def test(code: str, opposite: str = "", /, **operands: Expr) -> Intrinsic:
    return having(cpp(code, BOOL, **operands), opposite=opposite)


def lower(node: Operator) -> Expr:
    first = node.operands[0]
    match node.primitive:
        case P.NOT:
            return negation(condition(first))
        case P.AND | P.OR:
            return _connected(condition(first), node.primitive.value, condition(node.operands[1]))
        case P.PRESENT:
            return presence(first)
        case P.NONZERO:
            return _nonzero(_optional(first))
        case P.IS_INSTANCE:
            return _instance_test(_optional(first), node.tested)
        case P.DYN_CAST:
            return _dyn_cast(_optional(first), present(node.type))
        case P.EQ:
            return equality(first, node.operands[1])
    return _relation(first, node.primitive.value, node.operands[1])


def _optional(value: Expr) -> Expr:
    """As it is, if it may be None."""
    if not isinstance(value.known, Maybe):
        return plain(value)
    return (
        convert(value, stored(value.known)) if isinstance(value, Conditional | Aggregate) else value
    )


def _connected(left: Expr, symbol: str, right: Expr) -> Expr:
    return having(cpp(f"x {symbol} y", BOOL, x=left, y=right), name=symbol)


def negation(value: Expr) -> Expr:
    if isinstance(value, Constant):
        return Constant(BOOL, not value.value)
    if isinstance(value, Intrinsic):
        operation = value.operation
        if operation.name in ("&&", "||"):
            left, right = map(negation, value.operands)
            return _connected(left, "||" if operation.name == "&&" else "&&", right)
        opposite = operation.opposite
        if (
            not opposite
            and operation.template.precedence.name == "COMPARISON"
            and not operation.checked
        ):
            opposite = (
                operation.code.replace(" == ", " != ") if operation.code.count(" == ") == 1 else ""
            )
        if (
            operation.code.startswith("succeeded(")
            and operation.template.is_call
            and not operation.checked
        ):
            opposite = operation.code.replace("succeeded", "failed", 1)
        if opposite:
            type = TRUTHY if opposite == "x" and operation.result == TRUTHY else BOOL
            return replace(having(value, code=opposite, opposite=operation.code), type=type)
    return test("!x", "x", x=value)


def _nonzero(value: Expr) -> Expr:
    if not isinstance(value.type, Maybe):
        return negation(equality(value, Constant(Int(0, 0, "int"), 0)))
    zero = "DynamicAPInt(0)" if spell(value.type.inner) == "DynamicAPInt" else "0"
    return test(f"x.value_or({zero}) != 0", f"x.value_or({zero}) == 0", x=value)


def _subject(value: Expr) -> Expr:
    return pointer(value) if isinstance(present(value.type), Op) else value


def _instance_test(value: Expr, tested: tuple[Type, ...]) -> Expr:
    names = [spell(one) for one in tested]
    isa = "isa_and_present" if isinstance(value.type, Maybe) else "isa"
    if "IntegerAttr" not in names or "BoolAttr" in names:
        return test(f"{isa}<{', '.join(names)}>(x)", x=_subject(value))

    # To the bindings, a BoolAttr is no IntegerAttr.
    def of(given: Expr) -> Expr:
        return _connected(
            test(f"{isa}<{', '.join(names)}>(x)", x=given),
            "&&",
            negation(test("isa<BoolAttr>(x)", x=given)),
        )

    return (
        of(value)
        if isinstance(value, Intrinsic)
        and len(value.operands) < 2
        and not any(hasattr(x, "operands") for x in value.operands)
        else once(value, of, BOOL)
    )


def _dyn_cast(value: Expr, wanted: Type) -> Expr:
    if spell(wanted) == "IntegerAttr":
        return cpp("getNonBoolIntegerAttr(x)", Maybe(wanted), x=value)
    if isinstance(value, Intrinsic) and value.operation.code == "value.getDefiningOp()":
        return replace(
            having(value, code=f"value.getDefiningOp<{spell(wanted)}>()"), type=Maybe(wanted)
        )
    name = "dyn_cast_if_present" if isinstance(value.type, Maybe) else "dyn_cast"
    return cpp(f"{name}<{spell(wanted)}>(x)", Maybe(wanted), x=_subject(value))


def _relate(left: Expr, symbol: str, right: Expr, has_opposite: bool = True) -> Expr:
    if isinstance(left, Constant) and not isinstance(right, Constant):
        left, symbol, right = right, symbol.translate(str.maketrans("<>", "><")), left
    return test(
        f"x {symbol} y", f"x {_OPPOSITE[symbol]} y" if has_opposite else "", x=left, y=right
    )


def _as_float(value: Expr) -> Expr:
    """Python compares an integer with a float without rounding it."""
    value = as_known(value)
    if value.type in (FLOAT, NUMBER):
        return value
    value = integer(value)
    if isinstance(value, Constant) and abs(value.value) < 2**31:
        return value
    return convert(
        value, FLOAT if max(-bounds_of(value).low, bounds_of(value).high) <= 2**53 else NUMBER
    )


def _relation(left: Expr, symbol: str, right: Expr) -> Expr:
    types = [present(one.type if one.known is NEVER else one.known) for one in (left, right)]
    if isinstance(types[0], Tuple):
        common = owned(join(*types))
        return _relate(exact(left, common), symbol, exact(right, common), has_opposite=False)
    if any(one in (FLOAT, NUMBER) for one in types):  # A NaN has no order.
        return _relate(_as_float(left), symbol, _as_float(right), has_opposite=symbol == "==")
    if symbol in ("<", ">=") and known(right.type) == INT64.high + 1:
        symbol, right = (
            {"<": "<=", ">=": ">"}[symbol],
            Constant(Int(INT64.high, INT64.high), INT64.high),
        )
    sides = [
        one
        if is_unsigned(one) and isinstance(other, Constant) and 0 <= other.value < 2**31
        else integer(one)
        for one, other in ((left, right), (right, left))
    ]
    are_alike = all(
        is_unsigned(one) or (isinstance(one, Constant) and 0 <= one.value < 2**31 and not one.name)
        for one in sides
    )
    first, second = sides if are_alike else map(signed, sides)
    for constant, other in ((first, second), (second, first)):
        is_dynamic = isinstance(constant, Constant) and constant.name == "ShapedType::kDynamic"
        if is_dynamic and symbol == "==" and not bounds_of(other).is_big:
            return test("ShapedType::isDynamic(x)", "ShapedType::isStatic(x)", x=other)
    return _relate(first, symbol, second)


def _is_number(type: Type) -> bool:
    return isinstance(type, Int | Enum) or type in (BOOL, FLOAT, NUMBER)


def equality(left: Expr, right: Expr) -> Expr:
    known_types = [one.type if one.known is NEVER else one.known for one in (left, right)]
    first, second = map(present, known_types)
    is_optional = any(isinstance(one, Maybe) for one in known_types)
    if first == second and (first is BOOL or isinstance(first, Enum)):
        return _relate(_optional(left), "==", _optional(right))
    if _is_number(first) and _is_number(second):
        if not is_optional:
            return _relation(left, "==", right)
        is_float = FLOAT in (first, second) or NUMBER in (first, second)
        sides = [
            _optional(one)
            if isinstance(type, Maybe)
            else _as_float(one)
            if is_float
            else signed(one)
            for one, type in zip((left, right), known_types, strict=True)
        ]
        if not any(
            isinstance(one.type, Maybe) and isinstance(one.type.inner, Enum) for one in sides
        ):
            return _relate(sides[0], "==", sides[1])
        return _relate(exact(left, Maybe(INT64)), "==", exact(right, Maybe(INT64)))
    if isinstance(first, List) or isinstance(second, List):
        if not is_optional:
            return _of_lists(left, right, first, second)
    elif MIXED in (first, second) and not is_optional:
        return _of_mixed(*((left, right) if first == MIXED else (right, left)))
    elif first is STRING or (is_nullable(first) and type(first) is type(second)):
        sides = [
            _optional(one) if isinstance(one.known, Maybe) else as_known(one)
            for one in (left, right)
        ]
        if isinstance(first, Op) and len({spell(one.type) for one in sides}) > 1:
            sides = [pointer(one) for one in sides]
        return _relate(
            *(
                (sides[1], "==", sides[0])
                if isinstance(left, Constant)
                else (sides[0], "==", sides[1])
            )
        )
    common = join(owned(known_types[0]), owned(known_types[1]))
    return _relate(exact(left, common), "==", exact(right, common))


def _of_mixed(mixed: Expr, other: Expr) -> Expr:
    """A constant value is no integer to Python."""
    mixed, other = plain(mixed), as_known(other)
    if isinstance(other.type, Mixed):
        return test("isSameIndex(x, y)", x=mixed, y=other)
    if isinstance(other.type, Handle | Op):
        return _relate(cpp("dyn_cast<Value>(x)", VALUE, x=mixed), "==", convert(other, VALUE))
    number = convert(signed(other), INT64)

    def of(given: Expr) -> Expr:
        return _connected(
            test("isa<Attribute>(x)", x=given),
            "&&",
            test("isConstantIntValue(x, n)", x=given, n=number),
        )

    return once(mixed, of, BOOL)


def _of_lists(left: Expr, right: Expr, first: Type, second: Type) -> Expr:
    items = [
        item
        for one in (first, second)
        for item in (one.items if isinstance(one, Tuple) else [one.item])
    ]  # type: ignore[union-attr]
    common: Type = NEVER
    for item in items:
        common = join(common, owned(item))
    sides = []
    for side in (left, right):
        have = getattr(present(side.type), "item", None)
        is_alike = (
            have
            and not isinstance(side, Aggregate)
            and (spell(have) == spell(common) or isinstance(common, Handle))
        )
        sides.append(
            elements(
                side
                if is_alike
                else convert(
                    side, List(common, "array") if isinstance(side, Aggregate) else List(common)
                )
            )
        )
    if common == MIXED:
        return test("llvm::equal(x, y, isSameIndex)", x=sides[0], y=sides[1])
    if spell(sides[0].type) == spell(sides[1].type) and getattr(sides[0].type, "form", "") in (
        "vector",
        "array",
    ):
        return _relate(sides[0], "==", sides[1])
    return test("llvm::equal(x, y)", x=sides[0], y=sides[1])
