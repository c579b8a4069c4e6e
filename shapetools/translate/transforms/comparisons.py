"""Lowers tests: `==`, `<`, `not`, and the classes of ops, types and attributes."""

from dataclasses import replace
from typing import TypeGuard

from shapetools.translate.lattice import join, join_all
from shapetools.translate.spelling import spell
from shapetools.translate.templates import Precedence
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
    settled,
)
from shapetools.translate.tree import (
    Aggregate,
    Application,
    Constant,
    Expr,
    Intrinsic,
    Operation,
    Operator,
    P,
    cpp,
    having,
    literal,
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
    form_of,
    is_nullable,
    is_number,
    known,
    list_type,
    owned,
    present,
)

PRIMITIVES = (
    P.EQ, P.LT, P.LE, P.GT, P.GE, P.NOT, P.AND, P.OR, P.PRESENT, P.NONZERO, P.IS_INSTANCE,
    P.DYN_CAST,
)  # fmt: skip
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
    return settled(value) if isinstance(value.known, Maybe) else plain(value)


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
        if opposite := _opposite_of(operation):
            type = TRUTHY if opposite == "x" and operation.result == TRUTHY else BOOL
            return replace(having(value, code=opposite, opposite=operation.code), type=type)
    return test("!x", "x", x=value)


def _opposite_of(operation: Operation) -> str:
    code, template = operation.code, operation.template
    if operation.checked:
        return operation.opposite
    if code.startswith("succeeded(") and template.is_call:
        return code.replace("succeeded", "failed", 1)
    is_equality = template.precedence is Precedence.COMPARISON and code.count(" == ") == 1
    return operation.opposite or (code.replace(" == ", " != ") if is_equality else "")


def _nonzero(value: Expr) -> Expr:
    if not isinstance(value.type, Maybe):
        return negation(equality(value, literal(0)))
    zero = "DynamicAPInt(0)" if spell(value.type.inner) == "DynamicAPInt" else "0"
    return test(f"x.value_or({zero}) != 0", f"x.value_or({zero}) == 0", x=value)


def _subject(value: Expr) -> Expr:
    return pointer(value) if isinstance(present(value.type), Op) else value


def _instance_test(value: Expr, tested: tuple[Type, ...]) -> Expr:
    names = [spell(one) for one in tested]
    isa = "isa_and_present" if isinstance(value.type, Maybe) else "isa"
    code = f"{isa}<{', '.join(names)}>(x)"
    if "IntegerAttr" not in names or "BoolAttr" in names:
        return test(code, x=_subject(value))

    # To the bindings, a BoolAttr is no IntegerAttr.
    def of(given: Expr) -> Expr:
        return _connected(test(code, x=given), "&&", negation(test("isa<BoolAttr>(x)", x=given)))

    return of(value) if _is_accessor(value) else once(value, of, BOOL)


def _is_accessor(value: Expr) -> bool:
    if not isinstance(value, Intrinsic) or len(value.operands) > 1:
        return False
    return not any(isinstance(one, Application) for one in value.operands)


def _dyn_cast(value: Expr, wanted: Type) -> Expr:
    if spell(wanted) == "IntegerAttr":
        return cpp("getNonBoolIntegerAttr(x)", Maybe(wanted), x=value)
    if isinstance(value, Intrinsic) and value.operation.code == "value.getDefiningOp()":
        code = f"value.getDefiningOp<{spell(wanted)}>()"
        return replace(having(value, code=code), type=Maybe(wanted))
    name = "dyn_cast_if_present" if isinstance(value.type, Maybe) else "dyn_cast"
    return cpp(f"{name}<{spell(wanted)}>(x)", Maybe(wanted), x=_subject(value))


def _relate(left: Expr, symbol: str, right: Expr, has_opposite: bool = True) -> Expr:
    if isinstance(left, Constant) and not isinstance(right, Constant):
        left, symbol, right = right, symbol.translate(str.maketrans("<>", "><")), left
    opposite = f"x {_OPPOSITE[symbol]} y" if has_opposite else ""
    return test(f"x {symbol} y", opposite, x=left, y=right)


def _as_float(value: Expr) -> Expr:
    """Python compares an integer with a float without rounding it."""
    value = as_known(value)
    if value.type in (FLOAT, NUMBER):
        return value
    value = integer(value)
    if isinstance(value, Constant) and abs(value.value) < 2**31:
        return value
    is_exact = max(-bounds_of(value).low, bounds_of(value).high) <= 2**53
    return convert(value, FLOAT if is_exact else NUMBER)


def _known_type(value: Expr) -> Type:
    return value.type if value.known is NEVER else value.known


def _is_small_natural(value: Expr) -> TypeGuard[Constant]:
    return isinstance(value, Constant) and 0 <= value.value < 2**31


def _relation(left: Expr, symbol: str, right: Expr) -> Expr:
    types = [present(_known_type(one)) for one in (left, right)]
    if isinstance(types[0], Tuple):
        common = owned(join(*types))
        return _relate(exact(left, common), symbol, exact(right, common), has_opposite=False)
    if any(one in (FLOAT, NUMBER) for one in types):  # A NaN has no order.
        return _relate(_as_float(left), symbol, _as_float(right), has_opposite=symbol == "==")
    if symbol in ("<", ">=") and known(right.type) == INT64.high + 1:
        symbol = "<=" if symbol == "<" else ">"
        right = Constant(Int(INT64.high, INT64.high), INT64.high)
    sides = [
        one if is_unsigned(one) and _is_small_natural(other) else integer(one)
        for one, other in ((left, right), (right, left))
    ]
    are_alike = all(is_unsigned(one) or (_is_small_natural(one) and not one.name) for one in sides)
    first, second = sides if are_alike else map(signed, sides)
    for constant, other in ((first, second), (second, first)):
        is_dynamic = isinstance(constant, Constant) and constant.name == "ShapedType::kDynamic"
        if is_dynamic and symbol == "==" and not bounds_of(other).is_big:
            return test("ShapedType::isDynamic(x)", "ShapedType::isStatic(x)", x=other)
    return _relate(first, symbol, second)


def equality(left: Expr, right: Expr) -> Expr:
    types = [_known_type(left), _known_type(right)]
    first, second = map(present, types)
    is_optional = any(isinstance(one, Maybe) for one in types)
    if first == second and (first is BOOL or isinstance(first, Enum)):
        return _relate(_optional(left), "==", _optional(right))
    if is_number(first) and is_number(second):
        return _of_optional_numbers(left, right) if is_optional else _relation(left, "==", right)
    if isinstance(first, List) or isinstance(second, List):
        if not is_optional:
            return _of_lists(left, right, first, second)
    elif MIXED in (first, second) and not is_optional:
        return _of_mixed(left, right) if first == MIXED else _of_mixed(right, left)
    elif first is STRING or (is_nullable(first) and type(first) is type(second)):
        x, y = (settled(v) if isinstance(v.known, Maybe) else as_known(v) for v in (left, right))
        if isinstance(first, Op) and spell(x.type) != spell(y.type):
            x, y = pointer(x), pointer(y)
        return _relate(y, "==", x) if isinstance(left, Constant) else _relate(x, "==", y)
    common = join(*map(owned, types))
    return _relate(exact(left, common), "==", exact(right, common))


def _of_optional_numbers(left: Expr, right: Expr) -> Expr:
    is_float = any(present(_known_type(one)) in (FLOAT, NUMBER) for one in (left, right))
    number = _as_float if is_float else signed
    x, y = (_optional(v) if isinstance(_known_type(v), Maybe) else number(v) for v in (left, right))
    if any(isinstance(one.type, Maybe) and isinstance(one.type.inner, Enum) for one in (x, y)):
        x, y = exact(left, Maybe(INT64)), exact(right, Maybe(INT64))
    return _relate(x, "==", y)


def _of_mixed(mixed: Expr, other: Expr) -> Expr:
    """A constant value is no integer to Python."""
    mixed, other = plain(mixed), as_known(other)
    if isinstance(other.type, Mixed):
        return test("isSameIndex(x, y)", x=mixed, y=other)
    if isinstance(other.type, Handle | Op):
        return _relate(cpp("dyn_cast<Value>(x)", VALUE, x=mixed), "==", convert(other, VALUE))
    number = convert(signed(other), INT64)

    def of(given: Expr) -> Expr:
        is_equal = test("isConstantIntValue(x, n)", x=given, n=number)
        return _connected(test("isa<Attribute>(x)", x=given), "&&", is_equal)

    return once(mixed, of, BOOL)


def _of_lists(left: Expr, right: Expr, first: Type, second: Type) -> Expr:
    groups = (x.items if isinstance(x, Tuple) else [list_type(x).item] for x in (first, second))
    common = join_all(owned(item) for group in groups for item in group)
    x, y = _range_of(left, common), _range_of(right, common)
    if common == MIXED:
        return test("llvm::equal(x, y, isSameIndex)", x=x, y=y)
    if spell(x.type) == spell(y.type) and form_of(x.type) in ("vector", "array"):
        return _relate(x, "==", y)
    return test("llvm::equal(x, y)", x=x, y=y)


def _range_of(value: Expr, item: Type) -> Expr:
    if isinstance(value, Aggregate):
        return elements(convert(value, List(item, "array")))
    have = present(value.type)
    is_alike = isinstance(have, List) and (
        isinstance(item, Handle) or spell(have.item) == spell(item)
    )
    return elements(value if is_alike else convert(value, List(item)))
