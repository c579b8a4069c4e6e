"""Translates calls of Python's built-in functions and of its standard library."""

import ast
import collections
import functools
import itertools
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from shapetools.translate.frontend import (
    bounds,
    comprehensions,
    conditions,
    deferred,
    dicts,
    functions,
    kinds,
    operators,
    prelude,
    sequences,
    strings,
)
from shapetools.translate.frontend.arguments import arguments_of, bind_arguments
from shapetools.translate.frontend.body import Body, Done, Steps, static
from shapetools.translate.frontend.constants import list_of, python_value, tuple_of
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.frontend.kinds import ClassOf
from shapetools.translate.frontend.members import class_of
from shapetools.translate.frontend.sequences import as_list, bounds_of, integer, item_of
from shapetools.translate.frontend.variables import kept
from shapetools.translate.syntax import has_star, quoted_at
from shapetools.translate.tree import (
    Constant,
    Expr,
    Operation,
    P,
    constant_in,
    is_operator,
    literal,
    numbered,
)
from shapetools.translate.types import (
    BIG,
    BOOL,
    COUNT,
    FLOAT,
    NEVER,
    NUMBER,
    Handle,
    Int,
    List,
    ListClass,
    Maybe,
    Op,
    Tuple,
    known,
    known_op,
    present,
)

Translator = Callable[[Body, ast.Call], Expr]
_FLATTENED = "[_link for _part in x for _link in _part]"


def only_argument(body: Body, call: ast.Call) -> ast.expr:
    return bind_arguments(body, call, ["x"])["x"]


def _value(body: Body, call: ast.Call) -> Expr:
    return body.expression(only_argument(body, call))


def _as(text: str, names: str = "x y") -> Translator:
    """A function that is short for some other Python."""

    def translate(body: Body, call: ast.Call) -> Expr:
        steps = Steps(body)
        given = arguments_of(body, call, names)
        if any(text.count(name) > 1 for name in names.split()):
            given = [steps.repeatable(one) for one in given]
        holes = dict(zip(names.split(), given, strict=True))
        return steps.giving(body.quoted(text, math=math, **holes))

    return translate


def _len(body: Body, call: ast.Call) -> Expr:
    return sequences.length(body, kept(body, _value(body, call)))


def _list(python: ListClass) -> Translator:
    def translate(body: Body, call: ast.Call) -> Expr:
        if not call.args:
            return list_of(body, []) if python == "list" else tuple_of(body, [])
        return comprehensions.listed(body, only_argument(body, call), python)

    return translate


def _set(body: Body, call: ast.Call) -> Expr:
    if not call.args:
        return dicts.empty(body, is_set=True)
    generators, item = comprehensions.loops_of(body, only_argument(body, call))
    return body.expression(ast.copy_location(ast.SetComp(item, generators), call))


def _dict(body: Body, call: ast.Call) -> Expr:
    if not call.args and not call.keywords:
        return dicts.empty(body, is_set=False)
    return body.quoted("_items = {}\n_items.update(pairs)\n_items", pairs=only_argument(body, call))


def _number_in(body: Body, value: Expr) -> Expr:
    if isinstance(type := present(value.type), Handle) and type.family == "Attribute":
        value = body.quoted("x.value", x=value)
    return operators.number(body, value)


def _rounded(function: str) -> Translator:
    def translate(body: Body, call: ast.Call) -> Expr:
        value = _number_in(body, _value(body, call))
        if isinstance(type := present(value.type), Int):
            return body.operator(P.CONVERT, replace(type, spelling=""), value)
        if function:
            value = intrinsic(body, Operation(f"std::{function}(x)", {"x": type}, type), value)
        return intrinsic(body, Operation("truncateToInteger(x)", {"x": NUMBER}, BIG), value)

    return translate


def _float(body: Body, call: ast.Call) -> Expr:
    value = _value(body, call)
    if isinstance(text := constant_in(value), str):
        return literal(float(text))
    return body.operator(P.CONVERT, FLOAT, _number_in(body, value))


def _type(body: Body, call: ast.Call) -> Expr:
    steps = Steps(body)
    value = steps.repeatable(_value(body, call))
    type = present(value.type)
    if not (isinstance(type, Handle) or (isinstance(type, Op) and type.python == "OpView")):
        raise body.refusal("`type` is translated for what is in the IR; test this with isinstance")
    cls = class_of(type.only) if isinstance(type, Op) and type.only else None
    return steps.giving(static(cls or ClassOf(type, value)))


def _pow(body: Body, call: ast.Call) -> Expr:
    base, exponent, *modulus = arguments_of(body, call, "base exp mod", required=2)
    if not modulus:
        return operators.binary(body, base, ast.Pow(), exponent)
    base, exponent, divisor = (integer(body, one) for one in (base, exponent, *modulus))
    parameters = dict.fromkeys(["base", "exponent", "modulus"], BIG)
    operation = Operation("powerModulo(base, exponent, modulus)", parameters, BIG)
    type = bounds.of_binary(P.MOD, BIG, bounds_of(divisor))
    return intrinsic(body, operation, base, exponent, divisor, type=type)


def _gcd(body: Body, call: ast.Call) -> Expr:
    x, y = (operators.absolute(body, integer(body, one)) for one in arguments_of(body, call, "x y"))
    return operators.arithmetic(body, x, P.GCD, y)


def bits(body: Body, value: Expr, name: str) -> Expr:
    """`bit_length` or `bit_count`."""
    value = integer(body, value)
    size = bounds.magnitude(bounds_of(value))
    longest = 2**25 if size == math.inf else int(size).bit_length()
    return body.operator(P(name), Int(int(bounds_of(value).low > 0), longest), value)


def _range(body: Body, call: ast.Call) -> Expr:
    given = [integer(body, one) for one in arguments_of(body, call, "start stop step", required=1)]
    given = [literal(0), *given] if len(given) == 1 else given
    if len(given) == 3 and known(given[2].type) == 0:
        raise body.refusal("the step of a range must not be 0")
    return tuple_of(body, [*given, literal(1)][:3], range)


def _slice(body: Body, call: ast.Call) -> Expr:
    given = arguments_of(body, call, "start stop step", required=1)
    given = [literal(None), *given] if len(given) == 1 else given
    return tuple_of(body, [*given, literal(None)][:3], slice)


def _reversed(body: Body, call: ast.Call) -> Expr:
    items = kept(body, as_list(body, _value(body, call)))
    if is_operator(items, P.KEYS, P.VALUES, P.ITEMS):
        items = sequences.copy_of(body, items)
    return body.operator(P.REVERSED, List(item_of(items), "lazy", "iterator"), items)


def _zipped(body: Body, primitive: P, lists: list[Expr], *first: Int) -> Expr:
    items = (*first, *map(item_of, lists))
    item = NEVER if NEVER in items else Tuple(items, spelling="auto")
    return body.operator(primitive, List(item, "lazy", "iterator"), *lists)


def _zip(body: Body, call: ast.Call) -> Expr:
    match call.keywords:
        case []:
            strict: object = False
        case [ast.keyword("strict", ast.Constant(value))]:
            strict = value
        case _:
            strict = None
    if len(call.args) < 2 or has_star(call.args) or strict not in (True, False):
        problem = "zip takes two lists or more here, and strict=True or False; loop over positions"
        raise body.refusal(problem)
    lists = [as_list(body, body.expression(one)) for one in call.args]
    return _zipped(body, P.ZIP_EQUAL if strict else P.ZIP, lists)


def _enumerate(body: Body, call: ast.Call) -> Expr:
    bound = bind_arguments(body, call, ["iterable", "start"], required=1)
    if "start" in bound:
        text = "((_at + start, _each) for _at, _each in enumerate(items))"
        steps = Steps(body)
        start = steps.named(body.expression(bound["start"]))
        return steps.giving(body.quoted(text, items=bound["iterable"], start=start))
    items = as_list(body, body.expression(bound["iterable"]))
    return _zipped(body, P.ENUMERATE, [items], Int(0, COUNT.high - 1))


def _lazily(body: Body, call: ast.Call) -> Expr:
    return comprehensions.comprehension(body, call, "iterator")


def _chain(body: Body, call: ast.Call) -> Expr:
    match call.args:
        case [ast.Starred(lists)]:
            return body.quoted(_FLATTENED, x=lists)
    items = [ast.copy_location(ast.Starred(one, ast.Load()), one) for one in call.args]
    return body.expression(ast.copy_location(ast.List(list(items), ast.Load()), call))


def _product(body: Body, call: ast.Call) -> Expr:
    if call.keywords:
        raise body.refusal("`repeat=` is not translated; write product(*[items] * count)")
    if has_star(call.args):
        lists: ast.expr = ast.List(call.args, ast.Load())
        match call.args:
            case [ast.Starred(source)] if comprehensions.is_comprehension(body, source):
                generators, item = comprehensions.loops_of(body, source)
                lists = ast.ListComp(body.quote_expression("list(x)", x=item), generators)
        return _call_prelude(body, "product", call, [quoted_at(lists, call)])
    steps = Steps(body)
    holes = numbered(steps.named(comprehensions.listed(body, one)) for one in call.args)
    clauses = " ".join(f"for _{name} in {name}" for name in holes)
    items = "".join(f"_{name}, " for name in holes)
    return steps.giving(body.quoted(f"[({items}) {clauses}]", **holes))


def _reduce(body: Body, call: ast.Call) -> Expr:
    bound = bind_arguments(body, call, ["f", "items", "initial"], required=2)
    text = "_result = initial\nfor _next in items:"
    if "initial" not in bound:
        text = "_all = list(items)\n_result = _all[0]\nfor _next in _all[1:]:"
    return body.quoted(f"{text}\n  _result = f(_result, _next)\n_result", **bound)


def _accumulate(body: Body, call: ast.Call) -> Expr:
    bound = bind_arguments(body, call, ["items", "func", "initial"], required=1)
    start = "[initial]" if "initial" in bound else "[]"
    text = f"""
        _sums = {start}
        for _next in items:
            _sums.append(func(_sums[-1], _next) if _sums else _next)
        _sums"""
    return body.quoted(text, **{"func": operator.add, **bound})


def _call_prelude(body: Body, name: str, call: ast.Call, arguments: list[ast.expr]) -> Expr:
    changed = ast.copy_location(ast.Call(call.func, arguments, call.keywords), call)
    return functions.call_helper(body, getattr(prelude, name), changed)


def _by_prelude(name: str) -> Translator:
    def translate(body: Body, call: ast.Call) -> Expr:
        arguments, at = list(call.args), int(name.endswith("while"))
        if arguments[at:]:
            arguments[at] = body.quote_expression("list(items)", items=arguments[at])
        return _call_prelude(body, name, call, arguments)

    return translate


def _from_keys(body: Body, call: ast.Call) -> Expr:
    """A dict whose values are None would be a set, which has no order."""
    bound = bind_arguments(body, call, ["keys", "value"], required=1)
    text = "_value = value\n{_key: _value for _key in keys}"
    nothing = body.operator(P.CONVERT, Maybe(BOOL), literal(None))
    return body.quoted(text, **{"value": nothing, **bound})


def _default_dict(body: Body, call: ast.Call) -> Expr:
    factory = body.static(only_argument(body, call), "the factory")
    if factory not in (int, list, set):
        raise body.refusal("a defaultdict is translated with int, list or set; call `setdefault`")
    return dicts.empty(body, is_set=False, default=factory)


def _counter(body: Body, call: ast.Call) -> Expr:
    counts = dicts.empty(body, is_set=False, default=collections.Counter)
    if not call.args:
        return counts
    text = "_counts = counts\nfor _key in items:\n  _counts[_key] += 1\n_counts"
    return body.quoted(text, counts=counts, items=only_argument(body, call))


def _has_member(body: Body, owner: Expr, name: Expr) -> ast.expr:
    type, text = present(owner.type), constant_in(name)
    if not isinstance(text, str) or not (isinstance(type, Handle) or known_op(type).kinds):
        problem = "the class or the name is not known here; test the class with isinstance"
        raise body.refusal(problem)
    if isinstance(type, Handle):
        classes = [cls for cls, one in kinds.CLASSES.items() if Handle(one).family == type.family]
    else:
        classes = list(map(class_of, known_op(type).sorted_kinds))
    having = [cls for cls in classes if hasattr(cls, text)]
    widest = tuple(cls for cls in having if not any(base in having for base in cls.__mro__[1:]))
    return body.quote_expression("isinstance(x, classes)", x=owner, classes=widest)


def _getattr(body: Body, call: ast.Call) -> Expr:
    steps = Steps(body)
    owner, name, *default = arguments_of(body, call, "object name default", required=2)
    if not isinstance(name, Constant):
        problem = "`getattr` is translated with a constant name; write the name after a dot"
        raise body.refusal(problem)
    owner = steps.repeatable(owner) if default else owner
    done = quoted_at(Done(owner), call)
    member = quoted_at(ast.Attribute(done, python_value(name), ast.Load()), call)
    if not default:
        return body.expression(member)
    holes = {"member": member, "default": steps.repeatable(default[0])}
    test = _has_member(body, owner, name)
    return steps.giving(body.quoted("member if test else default", test=test, **holes))


def _hasattr(body: Body, call: ast.Call) -> Expr:
    test = _has_member(body, *arguments_of(body, call, "object name"))
    return conditions.as_value(body, body.condition(test))


_IN_PRELUDE = ("takewhile", "dropwhile", "permutations", "combinations")
_SYMBOLS = {
    "add": "+", "sub": "-", "mul": "*", "floordiv": "//", "truediv": "/", "mod": "%", "pow": "**",
    "and_": "&", "or_": "|", "xor": "^", "lshift": "<<", "rshift": ">>",
    "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}  # fmt: skip

FUNCTIONS: dict[Any, Translator] = {
    len: _len,
    list: _list("list"),
    tuple: _list("tuple"),
    set: _set,
    frozenset: _set,
    dict: _dict,
    int: _rounded(""),
    round: _rounded("nearbyint"),
    float: _float,
    str: lambda body, call: strings.joined(body, [_value(body, call)]),
    getattr: _getattr,
    hasattr: _hasattr,
    dict.fromkeys: _from_keys,
    collections.defaultdict: _default_dict,
    collections.Counter: _counter,
    functools.partial: deferred.partial,
    **{getattr(itertools, name): _by_prelude(name) for name in _IN_PRELUDE},
    itertools.compress: _as("[_datum for _datum, _is_kept in zip(x, y) if _is_kept]"),
    itertools.repeat: _as("[x] * y"),
    type: _type,
    bool: lambda body, call: conditions.as_value(body, body.condition(only_argument(body, call))),
    abs: lambda body, call: operators.absolute(body, _value(body, call)),
    pow: _pow,
    divmod: _as("x // y, x % y"),
    range: _range,
    slice: _slice,
    reversed: _reversed,
    zip: _zip,
    enumerate: _enumerate,
    map: _lazily,
    filter: _lazily,
    iter: lambda body, call: comprehensions.iterator(body, only_argument(body, call)),
    next: comprehensions.following,
    all: lambda body, call: comprehensions.quantified(body, only_argument(body, call), True),
    any: lambda body, call: comprehensions.quantified(body, only_argument(body, call), False),
    min: functools.partial(comprehensions.extremum, is_min=True),
    max: functools.partial(comprehensions.extremum, is_min=False),
    sum: functools.partial(comprehensions.total, is_sum=True),
    sorted: comprehensions.in_order,
    math.prod: functools.partial(comprehensions.total, is_sum=False),
    **{getattr(math, name): _rounded(name) for name in ("floor", "ceil", "trunc")},
    math.gcd: _gcd,
    math.lcm: _as("abs(x * y) // math.gcd(x, y) if x and y else 0"),
    functools.reduce: _reduce,
    itertools.accumulate: _accumulate,
    itertools.chain: _chain,
    itertools.chain.from_iterable: _as(_FLATTENED, "x"),
    itertools.pairwise: _as("_all = list(x)\nlist(zip(_all, _all[1:]))", "x"),
    itertools.product: _product,
    operator.neg: _as("-x", "x"),
    **{getattr(operator, name): _as(f"x {symbol} y") for name, symbol in _SYMBOLS.items()},
}
