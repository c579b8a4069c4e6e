"""Dispatches a call on what is called."""

import ast
import builtins
import dataclasses
import enum
import math
from collections.abc import Hashable
from types import MethodType
from typing import Any

from mlir import ir

from shapetools.helpers.rows import Row, all_rows
from shapetools.rewrite import constants
from shapetools.rewrite.rules import Rule
from shapetools.translate.fingerprints import is_helper
from shapetools.translate.frontend import (
    attributes,
    conditions,
    deferred,
    dicts,
    edits,
    functions,
    handwritten,
    kinds,
    library,
    list_methods,
    members,
    queries,
    rewriter,
    sequences,
)
from shapetools.translate.frontend.arguments import arguments_of, bind_arguments
from shapetools.translate.frontend.body import CONVERTER, REWRITER, Body, Done, Local, Steps, static
from shapetools.translate.frontend.constants import (
    DYNAMIC,
    constant,
    enum_of,
    fields_of,
    list_of,
    tuple_of,
)
from shapetools.translate.frontend.expectations import expect
from shapetools.translate.frontend.intrinsics import binding_rows, call_row
from shapetools.translate.frontend.names import static_value
from shapetools.translate.frontend.variables import mutated
from shapetools.translate.spelling import describe
from shapetools.translate.syntax import quoted_at
from shapetools.translate.translated import ONLY_IN_PYTHON
from shapetools.translate.tree import Expr, P, is_intrinsic, literal
from shapetools.translate.types import (
    INT64,
    Closure,
    Dict,
    Handle,
    Int,
    List,
    Op,
    Static,
    Tuple,
    content_of,
    is_a,
    present,
)

_NUMPY = (
    "helpers.get_values, helpers.get_dense_elements_attr and helpers.const_fold_binary_op"
    " take elements of any type"
)
_NO_TEXT = "test the type or the attribute itself, with isinstance or `==`"
_SIGNEDNESS = {"i": "signless", "si": "signed", "ui": "unsigned", "bool": "signless"}
_ADVICE = {
    "shapes_at": ONLY_IN_PYTHON,
    "print": "remove it, and use --trace or --why",
    "create": "call the builder of the op",
    "for_": "call the class of the loop, and build its body in `with rewriter.at_end(...):`",
    "pack": "helpers.APFloat.bitcast_to_ap_int gives the bits of a float",
    "unpack": "helpers.APFloat.convert rounds a float to another format",
    "repr": _NO_TEXT,
    "format": _NO_TEXT,
}


_STATIC_METHODS = {
    id(method): (cls, name)
    for cls in kinds.CLASSES
    for name, method in vars(cls).items()
    if name.startswith("get")
}


def call(body: Body, node: ast.Call) -> Expr:
    match node:
        case ast.Call(
            func=ast.Attribute(value=ast.Call(args=[number]) as digits, attr="count"),
            args=[ast.Constant(value="1")],
        ) if static_value(body, digits.func) is bin:
            return library.bits(body, body.expression(number), "bit_count")
    if isinstance(node.func, ast.Lambda):
        return deferred.call_inline(body, deferred.Inline(node.func), node)
    steps = Steps(body)
    if isinstance(node.func, ast.Attribute):
        match node.func:
            case ast.Attribute(ast.Attribute(op, "attributes"), "get"):
                return _attribute_or_default(body, body.expression(op), node)
        owner = body.expression(node.func.value)
        if not isinstance(owner.type, Static):
            return steps.giving(_method(body, steps.flattened(owner), node.func.attr, node))
        steps.flattened(owner)
        return steps.giving(_static_method(body, owner.type.value, node.func.attr, node))
    callee = body.expression(node.func)
    if isinstance(callee.type, Closure):
        return functions.call_closure(body, callee, node)
    if not isinstance(callee.type, Static):
        raise body.refusal(f"{describe(callee.type)} cannot be called")
    steps.flattened(callee)
    return steps.giving(_of_static(body, callee.type.value, node))


def _attribute_or_default(body: Body, op: Expr, node: ast.Call) -> Expr:
    name, *default = arguments_of(body, node, "key default", required=1)
    found = members.attribute_named(body, expect(body, op, Op()), name)
    if not default:
        return found
    text = "_found = x\ndefault if _found is None else _found"
    return body.quoted(text, x=found, default=default[0])


def _method(body: Body, owner: Expr, name: str, node: ast.Call) -> Expr:
    type = present(owner.type)
    if is_intrinsic(owner, "Region.blocks") and name == "append":
        types = body.expression(quoted_at(ast.List(node.args, ast.Load()), node))
        return rewriter.create_block(body, owner.operands[0], types)
    if isinstance(type, Tuple) and is_helper(own := vars(type.python).get(name)):
        return functions.call_method(body, own, owner, node)
    if isinstance(type, List) or (isinstance(type, Tuple) and name in ("index", "count")):
        return list_methods.method(body, node, owner, name)
    if isinstance(type, Dict):
        return dicts.method(body, node, owner, name)
    if isinstance(type, Int) and name in ("bit_length", "bit_count"):
        return library.bits(body, owner, name)
    if name == "set_type" and is_a(type, "Value"):
        return edits.set_type(body, owner, node)
    if name == "maybe_downcast" and isinstance(type, Handle):
        return owner
    if is_a(type, "IRMapping") and name == "map":
        owner = mutated(body, owner)
    if is_a(type, "ShapedType") and name.startswith("get_dynamic_s"):
        return constant(body, INT64.low, DYNAMIC)
    return members.member(body, owner, name, node)


def _static_method(body: Body, holder: Any, name: str, node: ast.Call) -> Expr:
    if holder is REWRITER:
        return rewriter.method(body, name, node)
    if isinstance(holder, deferred.Choice):
        return deferred.call_choice(body, holder, node, name)
    if holder is CONVERTER:
        return rewriter.of_converter(body, name, node)
    if isinstance(holder, dict):
        return dicts.static_method(body, node, holder, name)
    if getattr(holder, "OPERATION_NAME", "") == "arith.constant" and name == "create_index":
        return handwritten.index_constant(body, node)
    is_class = isinstance(holder, builtins.type) and holder in kinds.CLASSES
    if is_class and (found := _of_class(body, holder, name, node)):
        return found
    if isinstance(holder, Local | tuple | list) or not hasattr(holder, name):
        raise body.refusal(f"{describe(Static(holder))} has no '{name}' that is translated")
    return _of_static(body, getattr(holder, name), node)


def _of_class(body: Body, cls: type, name: str, node: ast.Call) -> Expr | None:
    type = Handle(kinds.CLASSES[cls])
    if name == "isinstance":
        raise body.refusal(f"write isinstance(x, ir.{cls.__name__})")
    if name in ("get_dynamic_size", "get_dynamic_stride_or_offset"):
        return constant(body, INT64.low, DYNAMIC)
    if cls is ir.IntegerAttr and name == "get":
        return attributes.integer_attribute(body, *arguments_of(body, node, "type value"))
    if cls is ir.Block and name == "create_at_start":
        region, *types = arguments_of(body, node, "parent arg_types", required=1)
        first = "region.blocks[0] if len(region.blocks) else None"
        text = f"rewriter.create_block(region, types, before={first})"
        listed = types[0] if types else list_of(body, [])
        return body.quoted(text, rewriter=REWRITER, region=region, types=listed)
    if type.family == "AffineExpr" and name == "get":
        kind = cls.__name__.removeprefix("Affine").removesuffix("Expr").replace("Div", "_div")
        name = f"get_{kind.lower()}"
    for base in type.lineage:
        if overloads := members.rows_of(base, name, is_called=True):
            return call_row(body, overloads, node)
    return None


def _of_static(body: Body, callee: Any, node: ast.Call) -> Expr:
    if isinstance(callee, Rule) and not callee.pdl:
        callee = callee.function
    if isinstance(callee, deferred.Choice):
        return deferred.call_choice(body, callee, node)
    if isinstance(callee, deferred.Partial):
        return deferred.call_partial(body, callee, node)
    if isinstance(callee, deferred.Inline):
        return deferred.call_inline(body, callee, node)
    if isinstance(callee, MethodType) and is_helper(callee.__func__):
        return functions.call_method(body, callee.__func__, static(callee.__self__), node)
    if cls := _STATIC_METHODS.get(id(callee)):  # As in a table of functions.
        return _static_method(body, *cls, node)
    if handwritten.is_builder(callee):
        return handwritten.build(body, callee, node)
    if test := queries.test_of(body, callee, node):
        return conditions.as_value(body, test)
    key = callee if isinstance(callee, Hashable) else None
    if translate := library.FUNCTIONS.get(key) or queries.FUNCTIONS.get(key):
        return translate(body, node)
    if key in rewriter.POINT_MAKERS:
        return rewriter.point(body, rewriter.POINT_MAKERS[key], node)
    if callee is constants.constant:
        return handwritten.any_constant(body, node)
    if overloads := _rows_for(callee):
        return call_row(body, overloads, node)
    if isinstance(callee, builtins.type) and (found := _constructed(body, callee, node)):
        return found
    if is_helper(callee):
        return functions.call_helper(body, callee, node)
    module = getattr(callee, "__module__", None) or type(callee).__module__
    if module == "mlir.extras.types" and (found := _of_extras(body, callee, node)):
        return found
    name = getattr(callee, "__name__", "")
    advice = _ADVICE.get(name, "docs/subset.md lists what is")
    advice = _NUMPY if module.startswith("numpy") else advice
    shown = name if isinstance(node.func, Done) else ast.unparse(node.func)
    raise body.refusal(f"`{shown}` is not translated; {advice}")


def _rows_for(callee: object) -> list[Row] | None:
    module, name = getattr(callee, "__module__", None) or "", getattr(callee, "__qualname__", "")
    if module.startswith("shapetools.helpers"):
        return all_rows().get(name) or all_rows().get(f"{name}.__new__") or _constructor(name)
    if getattr(math, name, None) is callee:
        return binding_rows().get(f"math.{name}")
    return binding_rows().get(name) if module.startswith("shapetools.rewrite") else None


def _constructor(name: str) -> list[Row]:
    """An `__init__` takes `self`, and returns nothing."""
    rows = all_rows().get(f"{name}.__init__", [])
    return [x._replace(parameters=x.parameters[1:], result=x.parameters[0].hint) for x in rows]


def _constructed(body: Body, cls: type, node: ast.Call) -> Expr | None:
    if issubclass(cls, enum.Enum):
        type, _ = enum_of(body, cls)
        value = body.expression(library.only_argument(body, node))
        if value.type == type:
            return value
        return body.operator(P.CONVERT, type, sequences.integer(body, value))
    if cls in kinds.CLASSES and len(node.args) == 1:
        value, wanted = body.expression(node.args[0]), Handle(kinds.CLASSES[cls])
        have = present(expect(body, value, wanted).type)
        if is_a(have, wanted.cls):
            return body.operator(P.CONVERT, have, value) if have != value.type else value
        content = content_of(have) if wanted.family != "Attribute" else None
        return body.operator(P.CONVERT, Handle(wanted.cls, content), value)
    if (fields := fields_of(cls)) is None:
        return None
    required = sum(one is dataclasses.MISSING for one in fields.values())
    bound = bind_arguments(body, node, list(fields), required)
    items = [
        body.expression(bound[name]) if name in bound else constant(body, fields[name])
        for name in fields
    ]
    return tuple_of(body, items, cls)


def _of_extras(body: Body, callee: Any, node: ast.Call) -> Expr | None:
    """`T.i32()` and its like."""
    name = next((key for key, one in callee.__globals__.items() if one is callee), "")
    if name == "index" or name in ("f16", "bf16", "f32", "f64"):
        cls = "Index" if name == "index" else name.upper()
        return body.quoted(f"ir.{cls}Type.get()", ir=ir)
    kind = _SIGNEDNESS.get(name.rstrip("0123456789"))
    if kind is None:
        return None
    digits = "1" if name == "bool" else name.lstrip("siu")
    width = literal(int(digits)) if digits else library.only_argument(body, node)
    return body.quoted(f"ir.IntegerType.get_{kind}(width)", ir=ir, width=width)
