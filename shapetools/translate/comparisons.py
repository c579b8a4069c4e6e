"""`==`, `<` and `in`."""

import ast

from shapetools.translate.body import Body
from shapetools.translate.code import COMPARISON, OR, Expr, binary, negation, truth
from shapetools.translate.coercion import (
    coerce,
    exact,
    is_present,
    operation,
    parts_of,
    range_of,
    truth_of,
    unwrap,
)
from shapetools.translate.integers import bounds, known, literal, number
from shapetools.translate.types import (
    BOOL,
    FLOAT,
    INT64,
    NEVER,
    NONE,
    STRING,
    Enum,
    Handle,
    Incompatible,
    Int,
    List,
    Maybe,
    Op,
    Static,
    Tuple,
    Type,
    describe,
    is_nullable,
    join,
    owned,
    present,
    spell,
)

_SYMBOLS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


def relation(op: ast.cmpop, is_mirrored: bool, holds: bool) -> str:
    symbol = _SYMBOLS[type(op)]
    symbol = _MIRRORED.get(symbol, symbol) if is_mirrored else symbol
    return symbol if holds else _OPPOSITE[symbol]


def bounded(type: Type, relation: str, other: Int) -> Type:
    """What is left of an integer that stands in that relation to another."""
    inner = present(type)
    assert isinstance(inner, Int)
    low, high = inner.low, inner.high
    if relation in ("<", "<=", "=="):
        high = min(high, other.high - (relation == "<"))
    if relation in (">", ">=", "=="):
        low = max(low, other.low + (relation == ">"))
    if relation == "!=" and other.low == other.high:
        low, high = low + (low == other.low), high - (high == other.low)
    if isinstance(type, Maybe) and relation == "!=":
        return type
    return Int(low, high) if low <= high else NEVER


def compare(body: Body, left: Expr, op: ast.cmpop, right: Expr) -> Expr:
    symbol = _SYMBOLS[type(op)]
    if symbol in ("==", "!="):
        test = equality(body, left, right)
        return test if symbol == "==" else negation(test)
    return _of_numbers(body, unwrap(body, left), symbol, unwrap(body, right))


def equality(body: Body, left: Expr, right: Expr) -> Expr:
    first, second = present(left.type), present(right.type)
    if (left.origin or right.origin) and NONE not in (left.type, right.type):
        raise body.refusal(
            "this is no list in Python, and never equals one; write list(...) around it"
        )
    if FLOAT in (first, second) and _is_number(first) and _is_number(second):
        left, right = (
            one if isinstance(one.type, Maybe) else _as_float(body, one) for one in (left, right)
        )
        return _relate(left, right, "==")
    if isinstance(first, Static) and isinstance(second, Static):
        return truth(bool(first.value == second.value))
    if NONE in (left.type, right.type):
        return negation(is_present(right if left.type is NONE else left))
    if (
        _is_number(left.type)
        and _is_number(right.type)
        and not (first == second and isinstance(first, Enum))
    ):
        return _of_numbers(body, left, "==", right)
    if (isinstance(first, List) and isinstance(second, Tuple)) or (
        isinstance(first, Tuple) and isinstance(second, List)
    ):
        raise body.refusal("a list never equals a tuple; make both lists")
    try:
        common = join(owned(left.type), owned(right.type))
    except Incompatible:
        has_enum = Enum in (type(first), type(second))
        hint = "; write enum_value(attribute, Enum)" if has_enum else ""
        raise body.refusal(f"{describe(first)} never equals {describe(second)}{hint}") from None
    if isinstance(common, List):
        return _of_lists(body, left, right, common)
    if isinstance(present(common), Op):
        is_alike = left.cpp_type == right.cpp_type
        return (
            _relate(left, right, "==")
            if is_alike
            else _relate(operation(left), operation(right), "==")
        )
    if is_nullable(present(common)) or common is STRING:
        left = exact(body, left) if left.code[0] == '"' else left
        return _relate(left, right, "==")
    if isinstance(first, Int) and isinstance(second, Int) and first.is_big == second.is_big:
        left, right = (
            one if isinstance(one.type, Maybe) else number(body, one) for one in (left, right)
        )
        return _relate(left, right, "==")
    return _relate(exact(body, left, common), exact(body, right, common), "==")


def containment(body: Body, item_node: ast.expr, whole_node: ast.expr) -> Expr:
    if isinstance(whole_node, ast.Attribute) and whole_node.attr == "attributes":
        name, op = body.operands([item_node, whole_node.value])
        op = unwrap(body, op)
        return Expr(f"{op.arrow}hasAttr({coerce(body, name, STRING).code})", BOOL)
    if isinstance(whole_node, ast.Set):
        whole_node = ast.copy_location(ast.Tuple(whole_node.elts, ast.Load()), whole_node)
    item, whole = body.operands([item_node, whole_node])
    whole = unwrap(body, whole)
    numbers = [item, *(whole.parts or ())]
    are_small = all(isinstance(one.type, Int) and not one.type.is_big for one in numbers)
    if whole.parts and are_small and not item.is_name:
        listed = ", ".join(number(body, one).code for one in whole.parts)
        return Expr(f"llvm::is_contained<int64_t>({{{listed}}}, {number(body, item).code})", BOOL)
    if isinstance(whole.type, Tuple) or whole.parts is not None:
        item, test = body.named(item), truth(False)
        for part in parts_of(body, whole):
            same = equality(body, item, part)
            test = same if test.code == "false" else binary(test, "||", same, BOOL, OR)
        return test
    whole = body.unit.as_list(body, whole)
    assert isinstance(whole.type, List)
    if whole.type.item is NEVER:
        return Expr("bool(false)", BOOL)
    item, whole = comparable(body, item, whole)
    return Expr(f"llvm::is_contained({range_of(whole)}, {item.code})", BOOL)


def comparable(body: Body, item: Expr, whole: Expr) -> tuple[Expr, Expr]:
    """So that `==` holds between `item` and the items of the list as it does in Python."""
    assert isinstance(whole.type, List)
    try:
        common = join(owned(item.type), owned(whole.type.item))
    except Incompatible:
        raise body.refusal(f"{describe(item.type)} is never in {describe(whole.type)}") from None
    if isinstance(present(common), Handle):
        return item, whole
    if spell(common) != spell(whole.type.item):
        whole = coerce(body, whole, List(common))
    return exact(body, item, common), whole


def _is_number(type: Type) -> bool:
    return isinstance(type, Int | Enum) or type in (BOOL, FLOAT)


def _relate(left: Expr, right: Expr, symbol: str, has_opposite: bool = True) -> Expr:
    test, opposite = (
        binary(left, one, right, BOOL, COMPARISON) for one in (symbol, _OPPOSITE[symbol])
    )
    return test._replace(opposite=opposite) if has_opposite else test


def _as_float(body: Body, value: Expr) -> Expr:
    """Python compares an integer with a float without rounding it."""
    value = number(body, value)
    if value.type is FLOAT or max(-bounds(value).low, bounds(value).high) <= 2**53:
        return value if value.code.lstrip("-").isdigit() else coerce(body, value, FLOAT)
    if bounds(value).is_big:
        raise body.refusal("this integer may exceed 64 bits; bound it before it meets a float")
    return Expr(f"static_cast<long double>({value.code})", FLOAT)


def _of_numbers(body: Body, left: Expr, symbol: str, right: Expr) -> Expr:
    if left.type is right.type is BOOL:
        return _relate(exact(body, left), exact(body, right), symbol)
    if FLOAT in (left.type, right.type):
        left, right = _as_float(body, left), _as_float(body, right)
        return _relate(left, right, symbol, has_opposite=symbol == "==")  # NaN has no order.
    if symbol in ("<", ">=") and known(right) == INT64.high + 1:
        symbol, right = {"<": "<=", ">=": ">"}[symbol], literal(INT64.high)

    def keeps_its_sign(side: Expr, other: Expr) -> bool:
        is_literal = other.code.isdigit()
        return bool(side.spelling) and (is_literal or other.spelling in ("size_t", "unsigned"))

    first, second = (
        side if keeps_its_sign(side, other) else number(body, side)
        for side, other in ((left, right), (right, left))
    )
    return _relate(first, second, symbol)


def _of_lists(body: Body, left: Expr, right: Expr, common: List) -> Expr:
    for one, other in ((left, right), (right, left)):
        if one.parts == () or one.type == List(NEVER):
            return negation(truth_of(body, other))
    sides = [
        side
        if isinstance(side.type, List) and spell(side.type.item) == spell(common.item)
        else coerce(body, side, common)
        for side in (left, right)
    ]
    if len({spell(side.type) for side in sides}) == 1 and sides[0].cpp_type.startswith(
        ("SmallVector", "ArrayRef")
    ):
        return _relate(sides[0], sides[1], "==")
    return Expr(f"llvm::equal({', '.join(map(range_of, sides))})", BOOL)
