"""Translates arithmetic and bit operators, on numbers and on what overloads them."""

import ast
import operator

from shapetools.helpers.rows import all_rows
from shapetools.translate.frontend import bounds, sequences, strings
from shapetools.translate.frontend.arguments import may_have_effect
from shapetools.translate.frontend.body import Body, Done, Steps
from shapetools.translate.frontend.constants import tuple_of
from shapetools.translate.frontend.intrinsics import binding_rows, call_row, intrinsic
from shapetools.translate.frontend.sequences import bounds_of
from shapetools.translate.spelling import describe
from shapetools.translate.tree import Aggregate, Constant, Expr, Operation, P, is_operator, literal
from shapetools.translate.types import (
    AFFINE_EXPR,
    BOOL,
    FLOAT,
    NONE,
    NUMBER,
    STRING,
    Dict,
    Enum,
    Handle,
    Int,
    List,
    Mixed,
    Tuple,
    is_a,
    is_mutable,
    present,
)

PRIMITIVES: dict[type, tuple[P, str]] = {
    ast.Add: (P.ADD, "add"),
    ast.Sub: (P.SUB, "sub"),
    ast.Mult: (P.MUL, "mul"),
    ast.Div: (P.DIV, "truediv"),
    ast.FloorDiv: (P.FLOOR_DIV, "floordiv"),
    ast.Mod: (P.MOD, "mod"),
    ast.Pow: (P.POW, "pow"),
    ast.BitAnd: (P.BIT_AND, "and"),
    ast.BitOr: (P.BIT_OR, "or"),
    ast.BitXor: (P.BIT_XOR, "xor"),
    ast.LShift: (P.SHIFT_LEFT, "lshift"),
    ast.RShift: (P.SHIFT_RIGHT, "rshift"),
}
_BITWISE = (P.BIT_AND, P.BIT_OR, P.BIT_XOR)
_OF_SETS = {P.BIT_OR: "union", P.BIT_AND: "intersection", P.SUB: "difference"}
_INT_OR_FLOAT = (
    "this is an int or a float, by the class of its attribute; test that with isinstance"
)


def number(body: Body, value: Expr) -> Expr:
    """Of what Python can count with."""
    type = present(value.type)
    may_be_an_int = isinstance(type, Mixed) and isinstance(type.static, Int)
    if type is BOOL or isinstance(type, Enum) or may_be_an_int:
        return sequences.integer(body, value)
    if not isinstance(type, Int) and type not in (FLOAT, NUMBER):
        raise body.refusal(f"this is {describe(value.type)}, where a number is needed")
    return value


def overloaded(body: Body, name: str, owner: Expr, *others: Expr) -> Expr:
    """A special method of an affine expression, an APInt or an APFloat."""
    type = present(owner.type)
    assert isinstance(type, Handle)
    key = f"{type.family.replace('llvm::flt', 'Flt')}.__{name}__"
    if not (overloads := all_rows().get(key) or binding_rows().get(key)):
        hint = "; call ir.AffineExpr.get_floor_div" if name == "floordiv" else "; call a method"
        raise body.refusal(f"{describe(type)} has no such operator{hint}")
    arguments: list[ast.expr] = [ast.copy_location(Done(one), body.node) for one in others]
    call = ast.copy_location(ast.Call(ast.Name(name), arguments, []), body.node)
    return call_row(body, overloads, call, owner)


def binary(body: Body, left: Expr, op: ast.operator, right: Expr) -> Expr:
    if type(op) not in PRIMITIVES:
        raise body.refusal("`@` has no meaning here")
    (primitive, name), first, second = PRIMITIVES[type(op)], present(left.type), present(right.type)
    if is_a(second, "AffineExpr") and not isinstance(first, Handle):
        if primitive in (P.ADD, P.MUL) and not may_have_effect(left):
            return overloaded(body, name, right, left)
        return overloaded(body, name, body.operator(P.CONVERT, AFFINE_EXPR, left), right)
    if isinstance(first, Handle) and first.family in ("AffineExpr", "APInt", "APFloat"):
        return overloaded(body, name, left, right)
    if primitive in _OF_SETS and is_operator(left, P.KEYS):
        left = body.quoted("set(keys)", keys=left)
        first = left.type
    if primitive is P.BIT_OR and isinstance(first, Dict) and first.value is not NONE:
        return body.quoted("{**left, **right}", left=left, right=right)
    if isinstance(first, Dict) and first.value is NONE and primitive in _OF_SETS:
        return body.quoted(f"left.{_OF_SETS[primitive]}(right)", left=left, right=right)
    if isinstance(first, List | Tuple) or isinstance(second, List | Tuple):
        return _of_lists(body, left, primitive, right)
    if STRING in (first, second):
        if primitive is not P.ADD or first != second:
            problem = "of the operators on strings, only `+` is translated; write an f-string"
            raise body.refusal(problem)
        return strings.joined(body, [left, right])
    if primitive in _BITWISE and first == second and (first is BOOL or isinstance(first, Enum)):
        code = f"lhs {primitive.value} rhs"
        code = f"static_cast<bool>({code})" if first is BOOL else code
        return intrinsic(body, Operation(code, {"lhs": first, "rhs": first}, first), left, right)
    return arithmetic(body, number(body, left), primitive, number(body, right), name)


def arithmetic(body: Body, left: Expr, primitive: P, right: Expr, name: str = "") -> Expr:
    types = present(left.type), present(right.type)
    if FLOAT in types or primitive is P.DIV:
        return _of_floats(body, left, primitive, right)
    if NUMBER in types:
        raise body.refusal(_INT_OR_FLOAT)
    first, second = bounds_of(left), bounds_of(right)
    if primitive is P.POW and second.high < 0:
        return _of_floats(body, left, primitive, right)
    result = bounds.of_binary(primitive, first, second)
    are_literals = all(isinstance(one, Constant) and not one.name for one in (left, right))
    is_awkward = primitive in (P.POW, P.SHIFT_LEFT) or first.is_big or second.is_big
    if are_literals and is_awkward and name and second.low > 0 and abs(result.high) < 2**4096:
        return literal(getattr(operator, f"__{name}__")(first.low, second.low))
    is_large = result.is_big or max(first.low, second.low) >= 2**31
    if are_literals and is_large and result.low == result.high:
        return literal(result.low)
    return body.operator(primitive, result, left, right)


def _of_floats(body: Body, left: Expr, primitive: P, right: Expr) -> Expr:
    if primitive not in (P.ADD, P.SUB, P.MUL, P.DIV, P.POW):
        raise body.refusal("of the operators on floats, only +, -, *, / and ** are translated")
    code, checked, wanted = f"lhs {primitive.value} rhs", "", FLOAT
    if primitive is P.POW:
        code, checked = "std::pow(lhs, rhs)", "finiteNumber(std::pow(lhs, rhs))"
    elif primitive is P.DIV:
        checked = "lhs / nonZero(rhs)"
        sizes = [bounds.magnitude(one) for one in (left.type, right.type) if isinstance(one, Int)]
        if len(sizes) == 2 and max(sizes) > 2**53:  # Python does not round the integers first.
            code, checked, wanted = f"double({code})", f"double({checked})", NUMBER
    operation = Operation(code, {"lhs": wanted, "rhs": wanted}, FLOAT, checked=checked)
    return intrinsic(body, operation, left, right)


def _of_lists(body: Body, left: Expr, primitive: P, right: Expr) -> Expr:
    first, second, steps = present(left.type), present(right.type), Steps(body)
    if primitive is P.ADD and isinstance(first, Tuple) and isinstance(second, Tuple):
        parts = [*sequences.parts_of(body, steps, left), *sequences.parts_of(body, steps, right)]
        return steps.giving(tuple_of(body, parts))
    if primitive is P.ADD and isinstance(first, List | Tuple) and isinstance(second, List | Tuple):
        if may_have_effect(right):  # It may change the list on the left, which is copied later.
            left, right = steps.named(left), steps.named(right)
        is_tuple = isinstance(first, Tuple) or first.python == "tuple"
        result = "tuple(_items)" if is_tuple else "_items"
        text = f"_items = list(left)\n_items.extend(right)\n{result}"
        return steps.giving(body.quoted(text, left=left, right=right))
    if primitive is not P.MUL:
        raise body.refusal("of the operators on lists, only `+` and `*` are translated")
    items, times = (left, right) if isinstance(first, List | Tuple) else (right, left)
    items, times = sequences.as_list(body, items), sequences.integer(body, times)
    if is_mutable(sequences.item_of(items)):
        raise body.refusal("this repeats one list under several names; write a comprehension")
    if isinstance(items, Aggregate) and len(items.items) == 1:
        if bounds_of(times).low < 0:
            times = arithmetic(body, times, P.MAX, literal(0))
        return body.operator(P.REPEAT, items.type, items.items[0], times)
    text = "[_again for _turn in range(times) for _again in items]"
    return steps.giving(body.quoted(text, items=steps.named(items), times=times))


def unary(body: Body, op: ast.unaryop, value: Expr) -> Expr:
    if isinstance(present(value.type), Handle) and not isinstance(op, ast.UAdd):
        return overloaded(body, "invert" if isinstance(op, ast.Invert) else "neg", value)
    if isinstance(op, ast.Invert) and isinstance(type := present(value.type), Enum):
        return intrinsic(body, Operation("~flags", {"flags": type}, type), value)
    value = number(body, value)
    if isinstance(op, ast.Invert):
        return arithmetic(body, literal(-1), P.SUB, value)
    return negative(body, value) if isinstance(op, ast.USub) else value


def negative(body: Body, value: Expr) -> Expr:
    type = present(value.type)
    if isinstance(value, Constant) and not value.name:
        return literal(-value.value)
    if not isinstance(type, Int):
        return intrinsic(body, Operation("-x", {"x": type}, type), value)
    return body.operator(P.NEGATE, Int(-type.high, -type.low), value)


def absolute(body: Body, value: Expr) -> Expr:
    if isinstance(present(value.type), Handle):
        return overloaded(body, "abs", value)
    value = number(body, value)
    type = present(value.type)
    if not isinstance(type, Int):
        return intrinsic(body, Operation("std::abs(x)", {"x": type}, type), value)
    return value if type.low >= 0 else body.operator(P.ABS, Int(0, bounds.magnitude(type)), value)
