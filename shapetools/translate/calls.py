"""Calls: of built-in functions, of the queries, of builders and of the user's own helpers."""

import ast
import builtins
import enum
import math
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any, Literal

from shapetools.rewrite import constants, queries, shape_types
from shapetools.rewrite.roots import Interface, Trait
from shapetools.rewrite.rules import Rule
from shapetools.translate import builders, comprehensions, integers, kinds, members, rewriting
from shapetools.translate.arguments import bind_arguments, builtin_called, evaluated
from shapetools.translate.body import CONVERTER, REWRITER, Body
from shapetools.translate.code import AND, Expr, compound
from shapetools.translate.coercion import as_class, coerce, exact, operation, truth_of, unwrap
from shapetools.translate.constants import enum_of
from shapetools.translate.fingerprints import is_users
from shapetools.translate.helpers import call_helper
from shapetools.translate.intrinsics import FUNCTIONS, OF_CLASSES
from shapetools.translate.sequences import item_of, length, list_of, method, tuple_of
from shapetools.translate.translated import ONLY_IN_PYTHON
from shapetools.translate.types import (
    ATTRIBUTE,
    BIG,
    BOOL,
    FLOAT,
    INT64,
    NONE,
    OP,
    STRING,
    TYPE,
    VALUE,
    Enum,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Static,
    describe,
    present,
)

_NO_TEXT = "test the type or the attribute itself, with isinstance or `==`"
_ADVICE = {
    "shapes_at": ONLY_IN_PYTHON,
    "print": "remove it, and use --trace or --why",
    "getattr": "write the name after a dot",
    "hasattr": "test the class with isinstance",
    "type": "test the class with isinstance, or copy the op with rewriter.clone",
    "next": "write a `for` statement",
    "parse": "build it with the `get` of its class",
    "create": "call the builder of the op",
    **dict.fromkeys(["str", "repr", "format"], _NO_TEXT),
    **dict.fromkeys(["map", "filter"], "write a comprehension"),
    **dict.fromkeys(["set", "dict", "frozenset"], "use a list"),
}


def call(body: Body, node: ast.Call) -> Expr:
    if not isinstance(node.func, ast.Attribute):
        return _of_static(body, body.static(node.func, "the function"), node)
    owner, name = body.operand(node.func.value), node.func.attr
    if isinstance(present(owner.type), List):
        return method(body, node, node.func.value, name)
    if isinstance(present(owner.type), Int) and name in ("bit_length", "bit_count"):
        return _bits(body, owner, name)
    if present(owner.type) is FLOAT and name == "is_integer":
        x = body.named(unwrap(body, owner)).code
        return Expr(f"std::isfinite({x}) && std::trunc({x}) == {x}", BOOL, AND)
    if name == "set_type" and isinstance(present(owner.type), Handle):
        (type,) = evaluated(body, bind_arguments(body, node, ["type"])).values()
        rewriting.in_place(
            body, f"{coerce(body, owner, VALUE).dot}setType({coerce(body, type, TYPE).code});"
        )
        return Expr("", NONE)
    if not isinstance(owner.type, Static):
        return members.member(body, node.func, owner, node)
    holder = owner.type.value
    if holder is REWRITER:
        return rewriting.method(body, name, node)
    if holder is CONVERTER:
        return rewriting.of_converter(body, name, node)
    if isinstance(holder, builtins.type) and holder in kinds.CLASSES:
        if name == "isinstance" and len(node.args) == 1:
            raise body.refusal(f"write isinstance(x, ir.{holder.__name__})")
        for cls in Handle(kinds.CLASSES[holder]).lineage:
            if entry := OF_CLASSES.get(f"{cls}.{name}"):
                return members.apply(body, entry, node)
    if getattr(holder, "OPERATION_NAME", "") == "arith.constant" and name == "create_index":
        return builders.index_constant(body, node)
    return _of_static(body, body.static(node.func, "the function"), node)


def _of_static(body: Body, callee: Any, node: ast.Call) -> Expr:
    if isinstance(callee, Rule) and not callee.pdl:
        callee = callee.function
    if builders.class_built_by(callee):
        return builders.build(body, callee, node)
    key = callee if isinstance(callee, Hashable) else None
    if isinstance(key, builtins.type) and issubclass(key, enum.Enum):
        spelled = enum_of(body, key).spelled
        number = coerce(body, body.operand(_one(body, node)), INT64)
        return Expr(f"static_cast<{spelled}>({number.code})", Enum(spelled))
    if key in FUNCTIONS:
        return members.apply(body, FUNCTIONS[key], node)
    if key in _SPECIAL:
        return _SPECIAL[key](body, node)
    if key in kinds.CLASSES and len(node.args) == 1:
        value, cls = unwrap(body, body.operand(node.args[0])), kinds.CLASSES[key]
        cast = coerce(body, value, Handle(cls))
        spelling = "" if cast.cpp_type == cls else cast.cpp_type
        return cast._replace(type=Handle(cls), spelling=spelling)
    if isinstance(callee, FunctionType) and is_users(callee):
        return call_helper(body, callee, node)
    advice = _ADVICE.get(getattr(callee, "__name__", ""), "docs/subset.md lists what is")
    raise body.refusal(f"`{ast.unparse(node.func)}` is not translated; {advice}")


def _one(body: Body, node: ast.Call) -> ast.expr:
    return bind_arguments(body, node, ["x"])["x"]


def _len(body: Body, node: ast.Call) -> Expr:
    match inner := _one(body, node):
        case ast.Call(args=[ast.Attribute() as listed]) if builtin_called(body, inner) == "list":
            return length(body, unwrap(body, body.operand(listed)))
    return length(body, unwrap(body, body.keep(body.operand(inner))))


def _extremum(name: str) -> Callable[[Body, ast.Call], Expr]:
    def translate(body: Body, node: ast.Call) -> Expr:
        if len(node.args) == 1:
            bound = bind_arguments(body, node, ["x", "default"], required=1)
            default = body.operand(bound["default"]) if "default" in bound else None
            return comprehensions.reduced(body, bound["x"], name, default)
        bind_arguments(body, node, [f"x{at}" for at in range(len(node.args))] or ["x"])
        best, *rest = body.operands(node.args)
        for one in rest:
            best = integers.extremum(body, name, best, one)
        return best

    return translate


def _total(name: str) -> Callable[[Body, ast.Call], Expr]:
    def translate(body: Body, node: ast.Call) -> Expr:
        bound = bind_arguments(body, node, ["x", "start"], required=1)
        start = body.operand(bound["start"]) if "start" in bound else None
        return comprehensions.reduced(body, bound["x"], name, start)

    return translate


def _int(body: Body, node: ast.Call) -> Expr:
    value = unwrap(body, body.operand(_one(body, node)))
    if value.type == Handle("IntegerAttr"):
        return Expr(f"getIntValue({as_class(value, 'IntegerAttr').code})", INT64)
    if value.type is FLOAT:
        return Expr(f"truncateToInteger({value.code})", BIG)
    return integers.number(body, value)


def _sorted(body: Body, node: ast.Call) -> Expr:
    bound = bind_arguments(body, node, ["x", "reverse"], required=1)
    copy = body.spill(comprehensions.to_list(body, bound["x"]), "sorted")
    if not isinstance(item_of(copy), Int):
        raise body.refusal("only a list of integers can be sorted")
    body.lines.append(f"llvm::sort({copy.code});")
    if "reverse" in bound:
        test = truth_of(body, body.operand(bound["reverse"])).code
        reverse = f"std::reverse({copy.dot}begin(), {copy.dot}end());"
        body.lines.append(reverse if test == "true" else compound(f"if ({test})", [reverse]))
    return copy


def _divmod(body: Body, node: ast.Call) -> Expr:
    left, right = (
        body.named(one) for one in evaluated(body, bind_arguments(body, node, ["x", "y"])).values()
    )
    return tuple_of(
        body, [integers.arithmetic(body, left, op, right) for op in (ast.FloorDiv(), ast.Mod())]
    )


def _bits(body: Body, owner: Expr, name: str) -> Expr:
    value = coerce(body, integers.number(body, owner), INT64)
    if integers.bounds(integers.number(body, owner)).is_big:
        raise body.refusal(
            f"{name} of a number that may exceed 64 bits; bound it with a guard first"
        )
    size = f"llvm::AbsoluteValue({value.code})" if integers.bounds(value).low < 0 else value.code
    longest = int(max(-integers.bounds(value).low, integers.bounds(value).high)).bit_length()
    type = Int(int(integers.bounds(value).low > 0), longest)
    return Expr(
        f"llvm::{'bit_width' if name == 'bit_length' else 'popcount'}<uint64_t>({size})",
        type,
        spelling="int",
    )


def _rounded(name: str) -> Callable[[Body, ast.Call], Expr]:
    def translate(body: Body, node: ast.Call) -> Expr:
        value = integers.number(body, body.operand(_one(body, node)))
        return (
            Expr(f"truncateToInteger(std::{name}({value.code}))", BIG)
            if value.type is FLOAT
            else value
        )

    return translate


def _gcd(body: Body, node: ast.Call) -> Expr:
    given = evaluated(body, bind_arguments(body, node, ["x", "y"])).values()
    sizes = [integers.absolute(body, one) for one in given]
    type = Int(0, max(integers.bounds(one).high for one in sizes))
    listed = ", ".join(exact(body, one, BIG if type.is_big else INT64).code for one in sizes)
    return Expr(f"{'' if type.is_big else 'std::'}gcd({listed})", type)


def _lazily(origin: Literal["container", "iterator"]) -> Callable[[Body, ast.Call], Expr]:
    return lambda body, node: comprehensions.to_list(body, node)._replace(origin=origin)


def _producer(body: Body, node: ast.Call) -> Expr:
    bound = bind_arguments(body, node, ["value", "kind"], required=1)
    return kinds.producer(body, body.operand(bound["value"]), bound.get("kind"))


def _has(kind: type[Trait] | type[Interface]) -> Callable[[Body, ast.Call], Expr]:
    def translate(body: Body, node: ast.Call) -> Expr:
        bound = bind_arguments(body, node, ["op", "name"])
        op, (name,) = (
            rewriting.as_op(body, body.operand(bound["op"])),
            kinds.kinds_in(body, bound["name"]),
        )
        cls = kinds.trait_or_interface(body, kind(name))
        if kind is Interface:
            return Expr(f"isa<{cls}>({operation(op).code})", BOOL)
        return Expr(f"{op.arrow}{kinds.member_template(body, op)}hasTrait<{cls}>()", BOOL)

    return translate


def _named_kind(kind: type[Trait] | type[Interface]) -> Callable[[Body, ast.Call], Expr]:
    return lambda body, node: Expr("", Static(kind(*kinds.kinds_in(body, _one(body, node)))))


def _dominates(body: Body, node: ast.Call) -> Expr:
    given = evaluated(body, bind_arguments(body, node, ["first", "op"]))
    first, op = unwrap(body, given["first"]), operation(coerce(body, given["op"], OP))
    first = operation(first) if isinstance(first.type, Op) else coerce(body, first, VALUE)
    return Expr(f"DominanceInfo().properlyDominates({first.code}, {op.code})", BOOL)


def _lookup_symbol(body: Body, node: ast.Call) -> Expr:
    given = evaluated(body, bind_arguments(body, node, ["op", "name"]))
    name = unwrap(body, given["name"])
    if name.type is STRING:
        name = Expr(f"{body.builder}.getStringAttr({name.code})", ATTRIBUTE)
    else:
        name = coerce(body, name, Handle("FlatSymbolRefAttr"))
    op, body.function.looks_around = coerce(body, given["op"], OP).code, True
    return Expr(f"SymbolTable::lookupNearestSymbolFrom({op}, {name.code})", Maybe(OP))


def _enum_value(body: Body, node: ast.Call) -> Expr:
    bound = bind_arguments(body, node, ["attribute", "kind"])
    attribute, kind = (
        unwrap(body, body.operand(bound["attribute"])),
        body.static(bound["kind"], "the enum"),
    )
    if not (isinstance(kind, builtins.type) and issubclass(kind, enum.Enum)):
        raise body.refusal(f"{describe(Static(kind))} is no enum")
    type = Enum(enum_of(body, kind).spelled)
    if attribute.cpp_type == f"{type.spelled}Attr" and attribute.code.endswith("Attr()"):
        return Expr(attribute.code.removesuffix("Attr()") + "()", type)
    if attribute.cpp_type.endswith("Attr") and attribute.hint == "enum":
        return Expr(f"{attribute.dot}getValue()", type)
    return Expr(f"cast<{type.spelled}Attr>({attribute.code}).getValue()", type)


def _extent_tensor_type(body: Body, node: ast.Call) -> Expr:
    given = evaluated(body, bind_arguments(body, node, ["length", "context"], required=0))
    size, listed = given.get("length", Expr("", NONE)), [f"{body.builder}.getContext()"]
    if isinstance(size.type, Maybe):
        listed.append(f"{coerce(body, size, Maybe(INT64)).dot}value_or(ShapedType::kDynamic)")
    elif size.type is not NONE:
        listed.append(coerce(body, size, INT64).code)
    return Expr(f"shape::getExtentTensorType({', '.join(listed)})", Handle("RankedTensorType"))


def _list(body: Body, node: ast.Call) -> Expr:
    return comprehensions.to_list(body, _one(body, node)) if node.args else list_of(body, [])


_SPECIAL: dict[Any, Callable[[Body, ast.Call], Expr]] = {
    len: _len,
    list: _list,
    int: _int,
    float: lambda body, node: coerce(
        body, integers.number(body, body.operand(_one(body, node))), FLOAT
    ),
    bool: lambda body, node: exact(body, truth_of(body, body.operand(_one(body, node)))),
    abs: lambda body, node: integers.absolute(body, body.operand(_one(body, node))),
    all: lambda body, node: comprehensions.quantified(body, _one(body, node), is_all=True),
    any: lambda body, node: comprehensions.quantified(body, _one(body, node), is_all=False),
    min: _extremum("min"),
    max: _extremum("max"),
    sum: _total("sum"),
    sorted: _sorted,
    divmod: _divmod,
    **dict.fromkeys([reversed, zip, enumerate], _lazily("iterator")),
    range: _lazily("container"),
    tuple: lambda body, node: _list(body, node)._replace(origin="container"),
    math.prod: _total("prod"),
    **{getattr(math, name): _rounded(name) for name in ("floor", "ceil", "trunc")},
    math.gcd: _gcd,
    constants.constant: builders.any_constant,
    queries.producer: _producer,
    queries.has_trait: _has(Trait),
    queries.implements: _has(Interface),
    queries.dominates: _dominates,
    queries.lookup_symbol: _lookup_symbol,
    queries.enum_value: _enum_value,
    shape_types.extent_tensor_type: _extent_tensor_type,
    Trait: _named_kind(Trait),
    Interface: _named_kind(Interface),
}
