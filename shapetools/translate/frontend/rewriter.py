"""The methods of the rewriter and of the type converter, and edits in place."""

import ast
import inspect
import re
from dataclasses import dataclass, replace
from typing import Any

from mlir import ir

from shapetools.conversion.rewriter import ConversionRewriter
from shapetools.rewrite.rewriter import at_end
from shapetools.translate.frontend import (
    attributes,
    builders,
    fields,
    handwritten,
    members,
    queries,
    sequences,
)
from shapetools.translate.frontend.arguments import (
    arguments_of,
    bind_arguments,
    evaluated,
    in_source_order,
)
from shapetools.translate.frontend.body import Body, Local, Steps, static
from shapetools.translate.frontend.constants import list_of
from shapetools.translate.frontend.expectations import expect, fits
from shapetools.translate.frontend.intrinsics import as_op, intrinsic, require_editable
from shapetools.translate.frontend.variables import mutated
from shapetools.translate.tree import (
    Aggregate,
    Effect,
    Evaluate,
    Expr,
    Intrinsic,
    Operation,
    Operator,
    P,
    clone,
)
from shapetools.translate.types import (
    ATTRIBUTE,
    BLOCK,
    BOOL,
    INT64,
    NONE,
    OP,
    REGION,
    STRING,
    TYPE,
    TYPES,
    USE,
    VALUE,
    VALUES,
    Handle,
    List,
    Maybe,
    Op,
    Tuple,
    Type,
    describe,
    is_a,
    known,
    present,
)

_POINTER = Op(interface="Operation *")
_GROUPS = List(List(VALUE))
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


def point(body: Body, kind: str, call: ast.Call) -> Expr:
    if len(call.args) + len(call.keywords) != 1:
        raise body.refusal("an insertion point takes one op or one block")
    anchor = body.expression([*call.args, *(one.value for one in call.keywords)][0])
    kind = kind or ("at_end" if is_a(present(anchor.type), "Block *") else "before")
    anchor = as_op(body, anchor) if kind in ("before", "after") else expect(body, anchor, BLOCK)
    return static(Point(kind, anchor))


def _point_in(body: Body, value: Expr) -> Point:
    if not isinstance(found := getattr(value, "value", None), Point):
        raise body.refusal("write the place out, as in `rewriter.before(op)`")
    return found


def set_point(body: Body, value: Expr) -> Expr:
    at = _point_in(body, value)
    check = "hasTerminator(anchor)" if at.kind == "at_terminator" else ""
    operation = Operation(
        _SETTERS[at.kind], {"anchor": at.anchor_type}, NONE, "", Effect.PLACES, check=check
    )
    return intrinsic(body, operation, clone(at.anchor))


def _edit(body: Body, code: str, effect: Effect, result: Type = NONE, **given: Any) -> Expr:
    """Each argument comes with its type."""
    body.require_rewriter()
    steps, values = Steps(body), {name: pair[0] for name, pair in given.items()}
    operation = Operation(code, {name: pair[1] for name, pair in given.items()}, result, "", effect)
    for name in values:
        if sum(hole.name == name for hole in operation.template.holes) > 1:
            values[name] = steps.repeatable(values[name], name)
    return steps.giving(intrinsic(body, operation, *values.values()))


def replacement(body: Body, node: ast.expr) -> Expr:
    """A value, an op, a list of values, or in a conversion a list of such lists."""
    is_plain = isinstance(node, ast.List | ast.Tuple) and not any(
        isinstance(one, ast.Starred) for one in node.elts
    )
    if not is_plain:
        value = body.expression(node)
    else:
        parts = [body.expression(one) for one in node.elts]  # type: ignore[attr-defined]
        is_nested = any(isinstance(present(one.type), List | Tuple) for one in parts)
        if is_nested:
            groups = [
                one if isinstance(one.type, List | Tuple) else list_of(body, [one]) for one in parts
            ]
            return expect(
                body, Aggregate(_GROUPS, [expect(body, x, VALUES) for x in groups]), _GROUPS
            )
        return Aggregate(List(VALUE), [expect(body, one, VALUE) for one in parts], span=body.span)
    type = present(value.type)
    if value.type is NONE or isinstance(type, Op) or fits(type, VALUE):
        return value
    if not isinstance(type, List | Tuple):
        raise body.refusal(
            f"an op is replaced with values or an op, and not {describe(value.type)}"
        )
    is_nested = isinstance(type, List) and isinstance(type.item, List)
    return expect(body, value, _GROUPS if is_nested else VALUES)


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
    for key in given.keys() & {"op", "before"}:
        given[key] = (
            given[key] if is_a(present(given[key].type), "Block *") else as_op(body, given[key])
        )
    for key in given.keys() & {"values", "arguments", "operands", "result_types", "types"}:
        given[key] = sequences.as_list(body, given[key])
    if name == "replace_uses":
        return steps.giving(_replace_uses(body, given, where))
    return steps.giving(_method(body, name, given))


def _method(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    def typed(**types: Type) -> dict[str, tuple[Expr, Type]]:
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
            if not getattr(given["op"].type, "is_new", False):
                code = f"rewriter.modifyOpInPlace(op, [&] {{ {code}; }})"
            return _edit(body, code, Effect.EDITS, **typed(op=OP, values=VALUES))
        case "inline_block":
            code = f"rewriter.inlineBlockBefore(block, before{optional('arguments')})"
            # Nothing that is put before the root can have held it.
            is_root = getattr(given["before"], "variable", None) is body.function.root
            effect = Effect.EDITS if is_root else _MOVES
            return _edit(body, code, effect, **typed(block=BLOCK, before=OP, arguments=VALUES))
        case "merge_blocks":
            code = f"rewriter.mergeBlocks(block, into{optional('arguments')})"
            effect = Effect.EDITS if _is_inside_root(body, given["block"]) else _MOVES
            return _edit(body, code, effect, **typed(block=BLOCK, into=BLOCK, arguments=VALUES))
        case "move_block":
            code = f"rewriter.moveBlockBefore(block, region, {place})"
            return _edit(
                body, code, Effect.EDITS, **typed(block=BLOCK, region=REGION, before=BLOCK)
            )
        case "inline_region":
            code = f"rewriter.inlineRegionBefore(*source, *region, {place})"
            return _edit(
                body, code, Effect.EDITS, **typed(source=REGION, region=REGION, before=BLOCK)
            )
        case "create_block":
            return create_block(
                body, given["region"], given.get("types") or list_of(body, []), given.get("before")
            )
        case "split_block":
            code = "rewriter.splitBlock(op->getBlock(), op->getIterator())"
            return _edit(body, code, _MOVES, BLOCK, **typed(op=OP))
        case "move":
            at = _point_in(body, given["to"])
            return _edit(
                body,
                _MOVERS[at.kind],
                _MOVES,
                **typed(op=OP),
                anchor=(clone(at.anchor), at.anchor_type),
            )
        case "clone":
            return _clone(body, given)
        case "add_symbol":
            operation = Operation("addSymbol(rewriter, op)", {"op": OP}, STRING, name, Effect.EDITS)
            body.require_rewriter()
            return intrinsic(body, operation, given["op"])
        case "convert_region_types" if (
            body.function.is_rule
            and len(given) <= 2
            and "region" in given
            and set(given) <= {"region", "type_converter"}
        ):
            code = "rewriter.convertRegionTypes(region, typeConverter).value_or(nullptr)"
            return _edit(body, code, Effect.EDITS, BLOCK, **typed(region=REGION))
        case "convert_region_types":
            raise body.refusal(
                "convert_region_types is translated in the pattern itself, without keywords"
            )
    raise body.refusal(f"rewriter.{name} is not translated; keep this rule in Python")


def _is_inside_root(body: Body, part: Expr) -> bool:
    """Whether it is reached from the root by going down only."""
    while isinstance(part, Intrinsic | Operator):
        name = part.operation.name if isinstance(part, Intrinsic) else part.primitive.value
        if not re.search(r"\[\]|^field|\.blocks|\.regions|body|(then|else)_block", name):
            return False
        part = part.operands[0]
    return getattr(part, "variable", None) is body.function.root


def create_block(body: Body, region: Expr, types: Expr, before: Expr | None = None) -> Expr:
    parameters: dict[str, Type | None] = {"region": REGION, "types": TYPES}
    parameters |= {"before": Maybe(BLOCK)} if before else {}
    listed = ", ".join(parameters)
    operation = Operation(
        f"addBlock(rewriter, loc, {listed})",
        parameters,
        BLOCK,
        "block",
        Effect.BUILDS | Effect.NESTS,
        checked=f"rewriter.newBlock({listed})",
    )
    return intrinsic(body, operation, region, types, *filter(None, [before]))


def _clone(body: Body, given: dict[str, Expr]) -> Expr:
    op, steps, effect = given["op"], Steps(body), Effect.BUILDS | Effect.NESTS
    known = replace(present(op.type), is_new=True, is_last=False, python="OpView")  # type: ignore[type-var,arg-type]
    changes = {
        key: steps.named(given[key], key) for key in ("operands", "result_types") if key in given
    }
    if "mapping" in given:
        parameters = {"op": _POINTER, "mapping": Handle("IRMapping")}
        operation = Operation(
            "rewriter.clone(*op, mapping)", parameters, OP, "clone", effect, "mapping"
        )
        copy = intrinsic(body, operation, op, mutated(body, given["mapping"]), type=known)
    else:
        operation = Operation("rewriter.clone(*op)", {"op": _POINTER}, OP, "clone", effect)
        copy = intrinsic(body, operation, op, type=known)
    if not changes:
        return copy
    copy = steps.named(copy, "new_op")
    if "operands" in changes:
        setter = Operation(
            "op->setOperands(values)", {"op": OP, "values": VALUES}, NONE, "", Effect.BUILDS
        )
        steps.statements.append(Evaluate(intrinsic(body, setter, clone(copy), changes["operands"])))
    if "result_types" in changes:
        text = (
            "for _result, _type in zip(op.results, types, strict=True):\n  _result.set_type(_type)"
        )
        outer, body.is_modifying = body.is_modifying, True
        body.block(body.quote(text, op=copy, types=changes["result_types"]), steps.statements)
        body.is_modifying = outer
    return steps.giving(copy)


def _replace_uses(body: Body, given: dict[str, Expr], where: ast.expr | None) -> Expr:
    values = {"old": (given["old"], VALUE), "new": (given["new"], VALUE)}
    if where is None:
        return _edit(body, "rewriter.replaceAllUsesWith(old, new)", Effect.EDITS, **values)
    test: Any = body.quote_expression("lambda _use: bool(where(_use))", where=where)
    if isinstance(where, ast.Lambda) and len(where.args.args) == 1:
        test = ast.copy_location(
            ast.Lambda(where.args, body.quote_expression("bool(x)", x=where.body)), where
        )
    chosen: Any = body.closure(test, [USE], BOOL)
    chosen.function.parameters[0].is_reference = True
    return _edit(
        body,
        "rewriter.replaceUsesWithIf(old, new, where)",
        Effect.EDITS,
        **values,
        where=(chosen, None),
    )


def in_place(body: Body, op: Expr, code: str, /, **given: Any) -> Expr:
    require_editable(body, op)
    is_new = getattr(present(op.type), "is_new", False)
    steps, parameters = Steps(body), {name: pair[1] for name, pair in given.items()}
    operation = Operation(code, parameters, NONE, "", Effect.BUILDS if is_new else Effect.EDITS)
    if is_new:
        body.note(Effect.EDITS)
    return steps.giving(intrinsic(body, operation, *(pair[0] for pair in given.values())))


def set_type(body: Body, value: Expr, call: ast.Call) -> Expr:
    (type,) = arguments_of(body, call, "type")
    return in_place(body, value, "value.setType(type)", value=(value, VALUE), type=(type, TYPE))


def edit(body: Body, op: Expr, name: str, key: Expr | None, value: Expr | None) -> Expr:
    """`op.name = value` or `op.name[key] = value`. Without a value, it is a `del`."""
    type = present(op.type)
    assert isinstance(type, Op)
    only, text = type.only, getattr(key, "value", None)
    field = only.field(name) if only and key is None else None
    if only and name == "attributes" and key:
        field = next((one for one in only.of_kind("attribute") if one.name == text), None)
    if field and field.kind == "attribute" and field.cpp_type:
        owner = {"op": (op, Op(type.kinds))}
        if value is None or value.type is NONE:
            return in_place(body, op, f"op.remove{field.accessor}Attr()", **owner)
        plain = attributes.plain_type(field)
        if plain and not attributes.is_attribute(value) and fits(value.type, plain, is_sure=True):
            return in_place(
                body, op, f"op.set{field.accessor}(value)", **owner, value=(value, plain)
            )
        made = attributes.attribute_for(body, field, value), Maybe(Handle(field.cpp_type))
        return in_place(body, op, f"op.set{field.accessor}Attr(value)", **owner, value=made)
    if name == "attributes" and key:
        verb = members.attribute_method(type, key, "set" if value else "remove")
        more = {"value": (value, ATTRIBUTE)} if value else {}
        return in_place(
            body,
            op,
            f"op->{verb}(name{', value' if value else ''})",
            op=(op, OP),
            name=(key, STRING),
            **more,
        )
    if name != "operands" or not key or not value:
        raise body.refusal(
            "assign to `op.operands[i]`, `op.attributes[name]` or an attribute of a known op"
        )
    key, steps = sequences.integer(body, key), Steps(body)
    if field := fields.field_at(type, "operand", known(key.type)):
        code = f"op.get{field.accessor}Mutable().assign(value)"
        return in_place(body, op, code, op=(op, Op(type.kinds)), value=(value, VALUE))
    if sequences.bounds_of(key).low < 0:
        op = steps.repeatable(op)
        key = body.quoted("_at = key\n_at + len(op.operands) if _at < 0 else _at", key=key, op=op)
    given = {"op": (op, OP), "position": (key, INT64), "value": (value, VALUE)}
    return steps.giving(in_place(body, op, "op->setOperand(position, value)", **given))


def of_converter(body: Body, name: str, call: ast.Call) -> Expr:
    if name not in ("convert_type", "convert_types", "is_legal", "is_signature_legal"):
        raise body.refusal(
            f"type_converter.{name} is not translated; use convert_types or is_legal"
        )
    (given,) = arguments_of(body, call, "types" if name == "convert_types" else "type")
    type = present(given.type)
    code, wanted, result = "typeConverter.isLegal(x)", TYPE, BOOL
    entry: tuple[str, Type, Type] = code, wanted, result
    if name == "convert_type":
        entry = "convertToOneType(typeConverter, x)", TYPE, TYPE
    elif name == "convert_types":
        given, entry = (
            sequences.as_list(body, given),
            ("convertAllTypes(typeConverter, x)", TYPES, List(TYPE)),
        )
    elif name == "is_signature_legal":
        entry = "typeConverter.isSignatureLegal(x)", Handle("FunctionType"), BOOL
    elif isinstance(type, Op):
        if any(kind.field("function_type") for kind in type.kinds or ()):
            raise body.refusal("for a function, write is_signature_legal")
        entry = code, _POINTER, BOOL
    elif isinstance(type, List):
        entry = "typeConverter.isLegal(TypeRange(x))", TYPES, BOOL
    return intrinsic(body, Operation(entry[0], {"x": entry[1]}, entry[2]), given)
