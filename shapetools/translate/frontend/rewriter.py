"""Translates the methods of the rewriter and of the type converter."""

import ast
import inspect
import re
from dataclasses import dataclass, replace
from typing import TypeGuard

from mlir import ir

from shapetools.conversion.rewriter import ConversionRewriter
from shapetools.rewrite.rewriter import at_end
from shapetools.translate.frontend import builders, handwritten, queries, sequences
from shapetools.translate.frontend.arguments import (
    arguments_of,
    bind_arguments,
    evaluated,
    in_source_order,
)
from shapetools.translate.frontend.body import REWRITER, Body, Local, Steps, static
from shapetools.translate.frontend.constants import list_of
from shapetools.translate.frontend.expectations import expect, fits
from shapetools.translate.frontend.intrinsics import as_op, intrinsic
from shapetools.translate.frontend.names import static_value
from shapetools.translate.frontend.variables import mutated
from shapetools.translate.spelling import describe
from shapetools.translate.syntax import has_star
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Aggregate,
    Effect,
    Evaluate,
    Expr,
    Intrinsic,
    Operation,
    Operator,
    P,
    Typed,
    constant_in,
    is_load_of,
)
from shapetools.translate.types import (
    BLOCK,
    BOOL,
    NONE,
    OP,
    POINTER,
    REGION,
    STRING,
    TYPE,
    TYPES,
    USE,
    VALUE,
    VALUE_LISTS,
    VALUES,
    Handle,
    List,
    Maybe,
    Op,
    Tuple,
    Type,
    is_a,
    known_op,
    present,
)

_MOVES = Effect.EDITS | Effect.MOVES
_SETTERS = {
    "before": "rewriter.setInsertionPoint(anchor)",
    "after": "rewriter.setInsertionPointAfter(anchor)",
    "at_start": "rewriter.setInsertionPointToStart(anchor)",
    "at_end": "rewriter.setInsertionPointToEnd(anchor)",
    "at_terminator": "rewriter.setInsertionPoint(anchor->getTerminator())",
}
_MOVERS = {
    "before": "rewriter.moveOpBefore(op, anchor)",
    "after": "rewriter.moveOpAfter(op, anchor)",
    "at_start": "rewriter.moveOpBefore(op, anchor, anchor->begin())",
    "at_end": "rewriter.moveOpBefore(op, anchor, anchor->end())",
    "at_terminator": "rewriter.moveOpBefore(op, anchor->getTerminator())",
}
_OF_CONVERTERS: dict[str, tuple[str, Type, Type]] = {
    "convert_type": ("convertToOneType(typeConverter, x)", TYPE, TYPE),
    "convert_types": ("convertAllTypes(typeConverter, x)", TYPES, List(TYPE)),
    "is_legal": ("typeConverter.isLegal(x)", TYPE, BOOL),
    "is_signature_legal": ("typeConverter.isSignatureLegal(x)", Handle("FunctionType"), BOOL),
}
POINT_MAKERS = {
    at_end: "at_end",
    ir.InsertionPoint: "",
    ir.InsertionPoint.at_block_begin: "at_start",
    ir.InsertionPoint.at_block_terminator: "at_terminator",
    ir.InsertionPoint.after: "after",
}


@dataclass(frozen=True)
class Point(Local):
    """An insertion point."""

    kind: str
    anchor: Expr
    __name__ = "an insertion point"

    @property
    def anchor_type(self) -> Type:
        return OP if self.kind in ("before", "after") else BLOCK


def is_call_of(node: ast.expr, name: str, body: Body) -> TypeGuard[ast.Call]:
    """Whether it calls that method of the rewriter."""
    match node:
        case ast.Call(func=ast.Attribute(receiver, method)) if method == name:
            return static_value(body, receiver) is REWRITER
    return False


def point(body: Body, kind: str, call: ast.Call) -> Expr:
    if len(call.args) + len(call.keywords) != 1:
        raise body.refusal("an insertion point takes one op or one block")
    anchor = body.expression([*call.args, *(one.value for one in call.keywords)][0])
    kind = kind or ("at_end" if is_a(present(anchor.type), "Block *") else "before")
    anchor = as_op(body, anchor) if kind in ("before", "after") else expect(body, anchor, BLOCK)
    return static(Point(kind, anchor))


def _point_in(body: Body, value: Expr) -> Point:
    if not isinstance(found := constant_in(value), Point):
        raise body.refusal("write the place out, as in `rewriter.before(op)`")
    return found


def set_point(body: Body, value: Expr) -> Expr:
    at = _point_in(body, value)
    check = "hasTerminator(anchor)" if at.kind == "at_terminator" else ""
    parameters = {"anchor": at.anchor_type}
    operation = Operation(_SETTERS[at.kind], parameters, NONE, "", Effect.PLACES, check=check)
    return intrinsic(body, operation, clone(at.anchor))


def _edit(body: Body, code: str, effect: Effect, result: Type = NONE, /, **given: Typed) -> Expr:
    body.require_rewriter()
    steps, values = Steps(body), {name: pair[0] for name, pair in given.items()}
    operation = Operation(code, {name: pair[1] for name, pair in given.items()}, result, "", effect)
    for name in values:
        if sum(hole.name == name for hole in operation.template.holes) > 1:
            values[name] = steps.repeatable(values[name], name)
    return steps.giving(intrinsic(body, operation, *values.values()))


def replacement(body: Body, node: ast.expr) -> Expr:
    """A value, an op, a list of values, or in a conversion a list of such lists."""
    if isinstance(node, ast.List | ast.Tuple) and not has_star(node.elts):
        parts = [body.expression(one) for one in node.elts]
        if not any(isinstance(present(one.type), List | Tuple) for one in parts):
            return Aggregate(List(VALUE), [expect(body, x, VALUE) for x in parts], span=body.span)
        groups = [x if isinstance(x.type, List | Tuple) else list_of(body, [x]) for x in parts]
        groups = [expect(body, one, VALUES) for one in groups]
        return expect(body, Aggregate(VALUE_LISTS, groups), VALUE_LISTS)
    value = body.expression(node)
    type = present(value.type)
    if value.type is NONE or isinstance(type, Op) or fits(type, VALUE):
        return value
    if not isinstance(type, List | Tuple):
        problem = f"an op is replaced with values or an op, and not {describe(value.type)}"
        raise body.refusal(problem)
    is_nested = isinstance(type, List) and isinstance(type.item, List)
    return expect(body, value, VALUE_LISTS if is_nested else VALUES)


def removal(body: Body, primitive: P, *operands: Expr) -> Expr:
    body.require_rewriter()
    return body.operator(primitive, NONE, *operands)


def method(body: Body, name: str, call: ast.Call) -> Expr:
    if name == "decline":
        raise body.refusal(
            "write `return rewriter.decline(...)`, in the pattern or a helper that it returns"
        )
    if name == "modify":
        raise body.refusal("rewriter.modify is translated in a `with` statement")
    if name in _SETTERS:
        return point(body, name, call)
    if name == "producer":
        return queries.producer(body, call)
    if name == "create_or_fold":
        builder = body.static(call.args[0], "the builder") if call.args else None
        if not handwritten.is_builder(builder):
            raise body.refusal("create_or_fold takes a builder of the bindings first")
        inner = ast.copy_location(ast.Call(call.args[0], call.args[1:], call.keywords), call)
        return builders.folded(body, handwritten.build(body, builder, inner))
    if name.startswith("_") or not hasattr(ConversionRewriter, name):
        raise body.refusal(f"rewriter.{name} does not exist")
    parameters = list(inspect.signature(getattr(ConversionRewriter, name)).parameters.values())[1:]
    required = sum(one.default is one.empty for one in parameters)
    bound = bind_arguments(body, call, [one.name for one in parameters], required)
    if name == "replace":
        op = as_op(body, body.expression(bound["op"]))
        return removal(body, P.REPLACE, op, replacement(body, bound["replacement"]))
    where, steps = bound.pop("where", None), Steps(body)
    given = {key: one for key, one in evaluated(body, bound).items() if one.type is not NONE}
    in_source_order(steps, given, [one.name for one in parameters])
    for key, value in given.items():
        if key in ("op", "before") and not is_a(present(value.type), "Block *"):
            given[key] = as_op(body, value)
        elif key in ("values", "arguments", "operands", "result_types", "types"):
            given[key] = sequences.as_list(body, value)
    if name == "replace_uses":
        return steps.giving(_replace_uses(body, given, where))
    return steps.giving(_method(body, name, given))


def _method(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    def typed(**types: Type) -> dict[str, Typed]:
        return {key: (given[key], type) for key, type in types.items() if key in given}

    def optional(key: str) -> str:
        return f", {key}" if key in given else ""

    place = "before->getIterator()" if "before" in given else "region->end()"
    match name:
        case "erase":
            return removal(body, P.ERASE, given["op"])
        case "erase_block":
            return removal(body, P.ERASE_BLOCK, expect(body, given["block"], BLOCK))
        case "set_insertion_point":
            if body.function.root is None:
                raise body.refusal("in a helper, write `with rewriter.before(...):`")
            return set_point(body, given["point"])
        case "set_operands":
            # It may be a view of the very operands.
            given["values"] = sequences.copy_of(body, given["values"])
            code = "op->setOperands(values)"
            if not known_op(given["op"].type).is_new:
                code = f"rewriter.modifyOpInPlace(op, [&] {{ {code}; }})"
            return _edit(body, code, Effect.EDITS, **typed(op=OP, values=VALUES))
        case "inline_block":
            code = f"rewriter.inlineBlockBefore(block, before{optional('arguments')})"
            # Nothing that is put before the root can have held it.
            is_root = is_load_of(given["before"], body.function.root)
            effect = Effect.EDITS if is_root else _MOVES
            return _edit(body, code, effect, **typed(block=BLOCK, before=OP, arguments=VALUES))
        case "merge_blocks":
            code = f"rewriter.mergeBlocks(block, into{optional('arguments')})"
            effect = Effect.EDITS if _is_inside_root(body, given["block"]) else _MOVES
            return _edit(body, code, effect, **typed(block=BLOCK, into=BLOCK, arguments=VALUES))
        case "move_block":
            code = f"rewriter.moveBlockBefore(block, region, {place})"
            operands = typed(block=BLOCK, region=REGION, before=BLOCK)
            return _edit(body, code, Effect.EDITS, **operands)
        case "inline_region":
            code = f"rewriter.inlineRegionBefore(*source, *region, {place})"
            operands = typed(source=REGION, region=REGION, before=BLOCK)
            return _edit(body, code, Effect.EDITS, **operands)
        case "create_block":
            types = given.get("types") or list_of(body, [])
            return create_block(body, given["region"], types, given.get("before"))
        case "split_block":
            code = "rewriter.splitBlock(op->getBlock(), op->getIterator())"
            return _edit(body, code, _MOVES, BLOCK, **typed(op=OP))
        case "move":
            at = _point_in(body, given["to"])
            anchor = clone(at.anchor), at.anchor_type
            return _edit(body, _MOVERS[at.kind], _MOVES, **typed(op=OP), anchor=anchor)
        case "clone":
            return _clone(body, given)
        case "add_symbol":
            operation = Operation("addSymbol(rewriter, op)", {"op": OP}, STRING, name, Effect.EDITS)
            body.require_rewriter()
            return intrinsic(body, operation, given["op"])
        case "convert_region_types":
            if not body.function.is_rule or set(given) - {"type_converter"} != {"region"}:
                problem = "is translated in the pattern itself, without keywords"
                raise body.refusal(f"convert_region_types {problem}")
            code = "rewriter.convertRegionTypes(region, typeConverter).value_or(nullptr)"
            return _edit(body, code, Effect.EDITS, BLOCK, **typed(region=REGION))
    raise body.refusal(f"rewriter.{name} is not translated; keep this rule in Python")


def _is_inside_root(body: Body, part: Expr) -> bool:
    """Whether it is reached from the root by going down only."""
    while isinstance(part, Intrinsic | Operator):
        name = part.operation.name if isinstance(part, Intrinsic) else part.primitive.value
        if not re.search(r"\[\]|^field|\.blocks|\.regions|body|(then|else)_block", name):
            return False
        part = part.operands[0]
    return is_load_of(part, body.function.root)


def create_block(body: Body, region: Expr, types: Expr, before: Expr | None = None) -> Expr:
    parameters: dict[str, Type | None] = {"region": REGION, "types": TYPES}
    parameters |= {"before": Maybe(BLOCK)} if before else {}
    listed = ", ".join(parameters)
    code, checked = f"addBlock(rewriter, loc, {listed})", f"rewriter.newBlock({listed})"
    effect = Effect.BUILDS | Effect.NESTS
    operation = Operation(code, parameters, BLOCK, "block", effect, checked=checked)
    return intrinsic(body, operation, region, types, *filter(None, [before]))


def _clone(body: Body, given: dict[str, Expr]) -> Expr:
    op, steps, effect = given["op"], Steps(body), Effect.BUILDS | Effect.NESTS
    known = replace(known_op(present(op.type)), is_new=True, is_last=False, python="OpView")
    changes = {x: steps.named(given[x], x) for x in ("operands", "result_types") if x in given}
    if "mapping" in given:
        code = "rewriter.clone(*op, mapping)"
        parameters: dict[str, Type] = {"op": POINTER, "mapping": Handle("IRMapping")}
        operation = Operation(code, parameters, OP, "clone", effect, mutates="mapping")
        copy = intrinsic(body, operation, op, mutated(body, given["mapping"]), type=known)
    else:
        operation = Operation("rewriter.clone(*op)", {"op": POINTER}, OP, "clone", effect)
        copy = intrinsic(body, operation, op, type=known)
    if not changes:
        return copy
    copy = steps.named(copy, "new_op")
    if "operands" in changes:
        parameters = {"op": OP, "values": VALUES}
        setter = Operation("op->setOperands(values)", parameters, NONE, "", Effect.BUILDS)
        steps.statements.append(Evaluate(intrinsic(body, setter, clone(copy), changes["operands"])))
    if "result_types" in changes:
        text = """
            for _result, _type in zip(op.results, types, strict=True):
                _result.set_type(_type)"""
        outer, body.is_modifying = body.is_modifying, True
        body.block(body.quote(text, op=copy, types=changes["result_types"]), steps.statements)
        body.is_modifying = outer
    return steps.giving(copy)


def _replace_uses(body: Body, given: dict[str, Expr], where: ast.expr | None) -> Expr:
    values = {"old": (given["old"], VALUE), "new": (given["new"], VALUE)}
    if where is None:
        return _edit(body, "rewriter.replaceAllUsesWith(old, new)", Effect.EDITS, **values)
    test = body.quote_expression("lambda _use: bool(where(_use))", where=where)
    if isinstance(where, ast.Lambda) and len(where.args.args) == 1:
        holds = body.quote_expression("bool(x)", x=where.body)
        test = ast.copy_location(ast.Lambda(where.args, holds), where)
    assert isinstance(test, ast.Lambda)
    chosen = body.closure(test, [USE], BOOL)
    chosen.function.parameters[0].is_reference = True
    code = "rewriter.replaceUsesWithIf(old, new, where)"
    return _edit(body, code, Effect.EDITS, **values, where=(chosen, None))


def of_converter(body: Body, name: str, call: ast.Call) -> Expr:
    if name not in _OF_CONVERTERS:
        problem = f"type_converter.{name} is not translated; use convert_types or is_legal"
        raise body.refusal(problem)
    (given,) = arguments_of(body, call, "types" if name == "convert_types" else "type")
    (code, wanted, result), type = _OF_CONVERTERS[name], present(given.type)
    if name == "convert_types":
        given = sequences.as_list(body, given)
    elif name == "is_legal" and isinstance(type, Op):
        if any(kind.field("function_type") for kind in type.kinds or ()):
            raise body.refusal("for a function, write is_signature_legal")
        wanted = POINTER
    elif name == "is_legal" and isinstance(type, List):
        code, wanted = "typeConverter.isLegal(TypeRange(x))", TYPES
    return intrinsic(body, Operation(code, {"x": wanted}, result), given)
