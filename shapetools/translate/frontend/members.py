"""Translates `x.name`: for an op by its ODS fields, and for the rest by bindings.txt."""

import ast
import copy
import importlib
from collections.abc import Iterable
from dataclasses import replace
from types import FunctionType
from typing import Any

from mlir import ir

from shapetools.errors import suggestion
from shapetools.helpers.rows import Row, all_rows
from shapetools.translate.frontend import fields, functions, sequences
from shapetools.translate.frontend.body import Body, Done, Steps, static
from shapetools.translate.frontend.constants import constant, fields_of
from shapetools.translate.frontend.intrinsics import PRODUCER, binding_rows, call_row, intrinsic
from shapetools.translate.ods import OdsOp
from shapetools.translate.sources import Source, Untranslatable
from shapetools.translate.spelling import describe
from shapetools.translate.syntax import find_all, quoted_at
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Expr,
    Intrinsic,
    Operation,
    P,
    constant_in,
    is_intrinsic,
    literal,
)
from shapetools.translate.types import (
    ATTRIBUTE,
    BIG,
    FLOAT,
    NUMBER,
    OP,
    STRING,
    TYPE,
    TYPES,
    VALUE,
    VALUES,
    Enum,
    Handle,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    OpClass,
    Tuple,
    Type,
    is_a,
    known_op,
    lineage,
    present,
)

_ADVICE = {
    "attributes": 'only `op.attributes["name"]`, its `get` and `in` are translated',
    "erase": "write rewriter.erase(op)",
    "clone": "write rewriter.clone(op)",
    "walk": "write a helper that calls itself for each nested op",
    "move_before": "write rewriter.move(op, rewriter.before(other))",
    "move_after": "write rewriter.move(op, rewriter.after(other))",
    "replace_all_uses_with": "write rewriter.replace_uses(old, new)",
    "replace_all_uses_except": "write rewriter.replace_uses(old, new, where=...)",
}
_PYTHON_CLASSES: dict[Type, str] = {STRING: "str", FLOAT: "float", NUMBER: "float"}
_IN_TABLE = {"Block *": "Block", "Region *": "Region", "OpOperand *": "OpOperand"}


def rows_of(cls: str, name: str, is_called: bool) -> list[Row] | None:
    cls = _IN_TABLE.get(cls, cls.removeprefix("llvm::").replace("::", "."))
    key = f"{cls}.{name}" if is_called else f"{cls}.{name}."
    return binding_rows().get(key) or all_rows().get(key)


def member(body: Body, owner: Expr, name: str, call: ast.Call | None) -> Expr:
    type = present(owner.type)
    if isinstance(owner.type, Maybe):  # Past here it is not None, or Python would have raised.
        body.narrow(owner, type)
    if isinstance(type, Op):
        return _of_op(body, owner, type, name, call)
    if isinstance(type, Mixed):
        is_of_value = name in ("type", "owner", "uses") or not isinstance(type.static, Handle)
        converted = body.operator(P.CONVERT, VALUE if is_of_value else ATTRIBUTE, owner)
        return member(body, converted, name, call)
    if isinstance(type, Handle):
        found = None if call else _special(body, owner, type, name)
        return found or _of_handle(body, owner, type, name, call)
    if isinstance(type, Enum) and name == "value" and not call:
        return sequences.integer(body, owner)
    if isinstance(type, Tuple) and not call and (found := _of_record(body, owner, type, name)):
        return found
    if isinstance(type, List) and is_a(type.item, "Value") and name == "types" and not call:
        return types_of(body, owner)
    plain = _PYTHON_CLASSES.get(type)
    if plain and call and (overloads := rows_of(plain, name, is_called=True)):
        return call_row(body, overloads, call, owner)
    raise body.refusal(_missing(type, name, ()))


def _of_record(body: Body, owner: Expr, type: Tuple, name: str) -> Expr | None:
    match vars(type.python).get(name):
        case property(fget=FunctionType() as getter):
            call = quoted_at(ast.Call(ast.Name(name), [], []), body.node)
            return functions.call_method(body, getter, owner, call)
    of_ranges = () if type.python is tuple else ("start", "stop", "step")
    names, steps = list(fields_of(type.python) or of_ranges), Steps(body)
    if name not in names:
        return None
    return steps.giving(sequences.parts_of(body, steps, steps.named(owner))[names.index(name)])


def _missing(type: Type, name: str, known: Iterable[str]) -> str:
    helper = next((one for one in (f"get_{name}", name) if one in all_rows()), None)
    hint = f"; write helpers.{helper}(...)" if helper else suggestion(name, known)
    hint = f"; {_ADVICE[name]}" if name in _ADVICE else hint
    return f"'{name}' of {describe(type)} is not translated{hint}"


def types_of(body: Body, values: Expr) -> Expr:
    if isinstance(values, Intrinsic) and (getter := _getter_of_types(values)):
        operation = Operation(f"op->{getter}()", {"op": OP}, replace(TYPES, spelling="auto"))
        found = intrinsic(body, operation, *values.operands)
    else:
        operation = Operation("TypeRange(ValueRange(values))", {"values": VALUES}, TYPES)
        found = intrinsic(body, operation, values)
    return body.operator(P.COPY, List(TYPE), found)


def _getter_of_types(values: Intrinsic) -> str | None:
    """If they are all the results or all the operands of an op."""
    name, field = values.operation.name, values.operation.field
    only = known_op(values.operands[0].type).only if values.operands else None
    if name == "OpView.results" or (only and only.of_kind("result") == [field]):
        return "getResultTypes"
    return "getOperandTypes" if name == "OpView.operands" else None


def _special(body: Body, owner: Expr, type: Handle, name: str) -> Expr | None:
    """What depends on more than the class."""
    if type.family == "Value" and name == "type":
        return fields.type_of_value(body, owner)
    if type.cls == "Value" and name == "owner":
        return intrinsic(body, PRODUCER, owner, type=Maybe(Op(python="owner")))
    if type.family == "Type" and name == "element_type":
        found = _of_handle(body, owner, type, name, None)
        if found.type == TYPE:
            found.type = Handle("Type", type.content)
        return found
    if type.family != "Attribute":
        return None
    if name == "type" and not is_a(type, "TypedAttr"):
        return member(body, body.operator(P.CONVERT, Handle("TypedAttr"), owner), name, None)
    return value_of(body, owner, type) if name == "value" else None


def value_of(body: Body, attribute: Expr, type: Handle) -> Expr | None:
    content = type.content
    if isinstance(content, Enum):
        holder = Handle(f"{content.spelled}Attr")
        operation = Operation("attr.getValue()", {"attr": holder}, content)
        return fields.plain_value(body, attribute, content) or intrinsic(body, operation, attribute)
    is_any = type.cls in ("Attribute", "TypedAttr")
    if is_any and content is FLOAT:
        return _of_handle(body, attribute, Handle("FloatAttr"), "value", None)
    if type.cls == "IntegerAttr" or (is_any and isinstance(content, Int)):
        wanted = {"attr": Handle("IntegerAttr")}
        if not isinstance(content, Int) or content.is_big:
            return intrinsic(body, Operation("getIntValue(attr)", wanted, BIG), attribute)
        field = attribute.operation.field if isinstance(attribute, Intrinsic) else None
        if field and content.low >= 0 and field.plain_type.startswith("uint"):
            unsigned = replace(content, spelling="size_t")
            if found := fields.plain_value(body, attribute, unsigned):
                return found
        return intrinsic(body, Operation("attr.getInt()", wanted, content), attribute)
    if is_any:
        return intrinsic(body, Operation("getNumber(attr)", {"attr": ATTRIBUTE}, NUMBER), attribute)
    if type.cls in ("AffineMapAttr", "BoolAttr", "StringAttr", "FlatSymbolRefAttr"):
        found = _of_handle(body, attribute, type, "value", None)
        return fields.plain_value(body, attribute, found.type) or found
    return None


def _of_handle(body: Body, owner: Expr, type: Handle, name: str, call: ast.Call | None) -> Expr:
    for cls in type.lineage:
        if overloads := rows_of(cls, name, call is not None):
            return call_row(body, overloads, call, owner)
    # What it has not been tested for, Python takes for granted too.
    suffix = f".{name}" if call else f".{name}."
    classes = [key.removesuffix(suffix) for key in binding_rows() if key.endswith(suffix)]
    having = [cls for cls in classes if lineage(cls)[-1] == type.family]
    having = [cls for cls in having if type.cls in lineage(cls)] or having
    if len(having) == 1:
        return call_row(body, binding_rows()[having[0] + suffix], call, owner)
    if len(having) == 2 and type.family == "AffineExpr" and not call:
        steps, (first, second) = Steps(body), (getattr(ir, cls) for cls in having)
        text = f"first(x).{name} if isinstance(x, first) else second(x).{name}"
        return steps.giving(
            body.quoted(text, x=steps.repeatable(owner), first=first, second=second)
        )
    if having:
        listed = " or ".join(f"ir.{cls}" for cls in having[:2])
        problem = f"'{name}' depends on the class; test it with isinstance, for {listed} say"
        raise body.refusal(problem)
    if any(rows_of(cls, name, call is None) for cls in type.lineage):
        raise body.refusal("this is no method" if call else "this is a method, and must be called")
    prefixes = tuple(f"{_IN_TABLE.get(cls, cls)}." for cls in type.lineage)
    known = [x.split(".")[1] for x in (*binding_rows(), *all_rows()) if x.startswith(prefixes)]
    raise body.refusal(_missing(type, name, known))


def _of_op(body: Body, op: Expr, type: Op, name: str, call: ast.Call | None) -> Expr:
    if type.python == "results" and name in ("type", "uses", "owner"):
        return member(body, fields.result_of(body, op), name, call)
    if type.python == "results" and name == "types":
        return member(body, sequences.as_list(body, op), name, call)
    is_view, only = type.python != "Operation", type.only
    if only and is_view and (overloads := rows_of(only.spelled, name, call is not None)):
        return call_row(body, overloads, call, op)
    is_generic = name == "result" or rows_of("OpView", name, is_called=False)
    has_all = all(kind.field(name) for kind in type.kinds or ())
    may_be_a_field = is_view and not call and (has_all or not is_generic)
    if may_be_a_field and (found := fields.field_of(body, op, name)):
        return found
    if name in ("operation", "opview") and not call:
        python: OpClass = "Operation" if name == "operation" else "OpView"
        return body.operator(P.CONVERT, replace(type, python=python), op)
    if only and is_view and (found := _extension(body, op, only, name, call)):
        return found
    may_be_a_function = not type.kinds and is_intrinsic(op, "Block.owner", "Region.owner")
    if is_view and (name == "block" or (name == "name" and may_be_a_function)):
        raise body.refusal(f"write `.operation.{name}`")
    if name == "result" and not call:
        return fields.result_of(body, op)
    if name == "name" and only and not call:
        return Steps(body).after(op, literal(only.name))
    if overloads := rows_of("OpView", name, call is not None):
        return call_row(body, overloads, call, op)
    if not type.kinds and name not in _ADVICE:
        raise body.refusal(f"it is not known which op has '{name}'; test it with isinstance first")
    known = [field.name for kind in type.kinds or () for field in kind.fields]
    raise body.refusal(_missing(type, name, known))


def class_of(op: OdsOp) -> Any:
    """That of the bindings, if they have one."""
    try:
        module = importlib.import_module(f"mlir.dialects.{op.name.partition('.')[0]}")
    except ImportError:
        return None
    return getattr(module, op.cpp_class, None)


def _extension(body: Body, op: Expr, kind: OdsOp, name: str, call: ast.Call | None) -> Expr | None:
    """The bindings add members to some classes, most of which just return an expression."""
    if (kind.name, name) == ("arith.constant", "literal_value"):
        return body.quoted("op.value.value", op=op)
    found = vars(class_of(kind) or object).get(name)
    if isinstance(found, property) == (call is not None) or (call and call.keywords):
        return None
    try:
        source = Source(found.fget if isinstance(found, property) else found)
    except Untranslatable:
        return None
    value, steps = _as_expression(source), Steps(body)
    names = [one.arg for one in source.tree.args.args]
    if value is None or len(names) != 1 + len(call.args if call else []):
        return None
    given = [op, *(body.expression(one) for one in (call.args if call else []))]
    holes = dict(zip(names, map(steps.repeatable, given), strict=True))
    own = {one.id for one in find_all(ast.Name, value) if "$" in one.id}

    class Placed(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id in own:
                return node
            known = clone(holes[node.id]) if node.id in holes else _named(body, source, node.id)
            return quoted_at(Done(known), body.node)

    for inner in ast.walk(value):
        quoted_at(inner, body.node)
    return steps.giving(body.expression(Placed().visit(value)))


def _named(body: Body, source: Source, name: str) -> Expr:
    value = source.lookup(name)
    return static(value) if callable(value) else constant(body, value)


def _as_expression(source: Source) -> ast.expr | None:
    *guards, last = copy.deepcopy(source.statements) or [ast.Pass()]
    if not isinstance(last, ast.Return) or (found := last.value) is None:
        return None
    for guard in reversed(guards):
        match guard:
            case ast.If(body=[ast.Return(value=ast.expr() as early)], orelse=[]):
                found = ast.IfExp(guard.test, early, found)
            case ast.If(body=[ast.Raise()], orelse=[]):
                pass
            case _:
                return None
    return found


def attribute_named(body: Body, op: Expr, name: Expr) -> Expr:
    """`op.attributes.get(name)`."""
    type, text = present(op.type), constant_in(name)
    assert isinstance(type, Op)
    kinds = type.kinds or frozenset()
    found = [field for kind in kinds for field in kind.of_kind("attribute") if field.name == text]
    if type.only and found and found[0].cpp_type not in ("", "UnitAttr"):
        return fields.read_field(body, op, type.only, found[0], Op(kinds))
    method = attribute_method(type, name, "get")
    operation = Operation(f"op->{method}(name)", {"op": OP, "name": STRING}, Maybe(ATTRIBUTE))
    return intrinsic(body, operation, op, name)


def attribute_method(op: Op, name: Expr, verb: str) -> str:
    """Upstream is retiring those that take any attribute."""
    text = constant_in(name)
    own = {field.name for kind in op.kinds or () for field in kind.of_kind("attribute")}
    is_discardable = op.kinds and text and text not in own and not text.endswith("SegmentSizes")
    return f"{verb}DiscardableAttr" if is_discardable else f"{verb}Attr"
