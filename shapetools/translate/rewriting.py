"""The methods of the rewriter and of the type converter, and edits in place."""

import ast
import inspect
from collections.abc import Callable

from shapetools.conversion.rewriter import ConversionRewriter
from shapetools.translate import builders, integers, kinds, return_lowering
from shapetools.translate.arguments import bind_arguments, evaluated
from shapetools.translate.body import REWRITER, Body
from shapetools.translate.code import Expr, compound
from shapetools.translate.coercion import coerce, exact, operation, unwrap
from shapetools.translate.conditions import condition
from shapetools.translate.flow import BUILT, CHANGED, Change, Variable
from shapetools.translate.sequences import as_list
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
    Op,
    Static,
    describe,
)
from shapetools.translate.variables import bind

_NOTHING = Expr("", NONE)
_POINTS = {
    "before": ("setInsertionPoint", OP),
    "after": ("setInsertionPointAfter", OP),
    "at_start": ("setInsertionPointToStart", BLOCK),
    "at_end": ("setInsertionPointToEnd", BLOCK),
}


def as_op(body: Body, value: Expr) -> Expr:
    """Where a method takes an op, a result of it will do."""
    value = unwrap(body, value)
    if isinstance(value.type, Handle) and "Value" in value.type.lineage:
        return unwrap(body, kinds.producer(body, value, None))
    return coerce(body, value, OP)


def changes(body: Body, is_edit: bool = True, is_seen: bool = True) -> None:
    body.function.edits |= is_edit
    if "changed" in body.function.needs and body.flow.progress.change is not Change.YES:
        body.lines.append("changed = true;")
    body.advance(CHANGED, is_seen)


def method(body: Body, name: str, call: ast.Call) -> Expr:
    if name == "decline":
        raise body.refusal(
            "write `return rewriter.decline(...)`, in the pattern or a helper that it returns"
        )
    if name in (*_POINTS, "modify"):
        raise body.refusal(f"rewriter.{name} is translated in a `with` statement")
    if name == "create_or_fold":
        return _create_or_fold(body, call)
    if name not in _METHODS and name not in (
        "producer",
        "replace",
        "move",
        "set_insertion_point",
        "replace_uses",
    ):
        known = hasattr(ConversionRewriter, name)
        problem = "is not translated; keep this rule in Python" if known else "does not exist"
        raise body.refusal(f"rewriter.{name} {problem}")
    parameters = list(inspect.signature(getattr(ConversionRewriter, name)).parameters.values())[1:]
    required = sum(one.default is one.empty for one in parameters)
    bound = bind_arguments(body, call, [one.name for one in parameters], required)
    if name == "producer":
        return kinds.producer(body, body.operand(bound["value"]), bound.get("kind"))
    if name == "move":
        return _move(body, bound["op"], bound["to"])
    if name == "replace_uses":
        return _replace_uses(body, bound)
    if name == "set_insertion_point":
        if not body.function.root:
            raise body.refusal("in a helper, write `with rewriter.before(...):`")
        set_point(body, bound["point"])
        return _NOTHING
    if name == "replace":
        op = body.named(as_op(body, body.operand(bound["op"])))
        return _remove(body, op, return_lowering.replacement(body, bound["replacement"]))
    given = {key: one for key, one in evaluated(body, bound).items() if one.type is not NONE}
    return _METHODS[name](body, name, given)


def _remove(body: Body, op: Expr, values: Expr | None) -> Expr:
    return_lowering.remove(body, op, values)
    changes(body, is_edit=not return_lowering.is_root(body, op), is_seen=False)
    return _NOTHING


def _erase(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    return _remove(body, as_op(body, given["op"]), None)


def _set_operands(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    op, values = body.named(as_op(body, given["op"])), coerce(body, given["values"], VALUES)
    if values.spelling:  # It may be a view of the very operands.
        values = body.spill(coerce(body, values, List(VALUE)), "operands")
    edit = f"[&] {{ {op.arrow}setOperands({values.code}); }}"
    body.lines.append(f"{body.rewriter}.modifyOpInPlace({op.code}, {edit});")
    changes(body)
    return _NOTHING


def _move_ops(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    block = coerce(body, given["block"], BLOCK).code
    is_merge = name == "merge_blocks"
    place = coerce(body, given["into"], BLOCK) if is_merge else as_op(body, given["before"])
    rest = [coerce(body, given["arguments"], VALUES).code] if "arguments" in given else []
    callee = "mergeBlocks" if is_merge else "inlineBlockBefore"
    body.lines.append(f"{body.rewriter}.{callee}({', '.join([block, place.code, *rest])});")
    changes(body)
    # Nothing that is put before the root can have held it.
    body.flow.point_has_moved |= is_merge or not return_lowering.is_root(body, place)
    return _NOTHING


def _move_blocks(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    region = body.named(coerce(body, given["region"], REGION), "region")
    before = coerce(body, given["before"], BLOCK) if "before" in given else None
    place = f"{before.dot}getIterator()" if before else f"{region.dot}end()"
    if name == "move_block":
        callee = f"moveBlockBefore({coerce(body, given['block'], BLOCK).code}, {region.code}"
    else:
        source = coerce(body, given["source"], REGION)
        callee = f"inlineRegionBefore({source.referent}, {region.referent}"
    body.lines.append(f"{body.rewriter}.{callee}, {place});")
    changes(body)
    return _NOTHING


def _create_block(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    types = coerce(body, given["types"], TYPES).code if "types" in given else "{}"
    rest = [coerce(body, given["before"], BLOCK).code] if "before" in given else []
    listed = [
        body.rewriter,
        body.need("loc"),
        coerce(body, given["region"], REGION).code,
        types,
        *rest,
    ]
    body.function.edits = True
    body.advance(BUILT)
    code = (
        f"rewriter.newBlock({', '.join(listed[2:])})"
        if body.unit.for_jit
        else f"addBlock({', '.join(listed)})"
    )
    return Expr(code, BLOCK, has_effect=True, hint="block")


def _split_block(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    op = body.named(as_op(body, given["op"]))
    changes(body)
    body.flow.point_has_moved = True
    code = f"{body.rewriter}.splitBlock({op.arrow}getBlock(), {op.arrow}getIterator())"
    return Expr(code, BLOCK, has_effect=True, hint="tail")


def _erase_block(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    block = coerce(body, given["block"], BLOCK)
    if body.unit.for_jit:
        body.lines.append(f"{body.rewriter}.eraseBlock({block.code});")
    else:
        body.lines.append(f"{body.need('deferred')}.eraseBlock({block.code});")
        body.flow.removals = None
    changes(body)
    return _NOTHING


def _clone(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    op = as_op(body, given["op"])
    builders.prepare_to_build(body)
    body.function.edits = True  # It may have regions.
    code = f"{body.rewriter}.clone({operation(op).referent})"
    copy = body.spill(Expr(code, OP, has_effect=True), "newOp")
    if "operands" in given:
        body.lines.append(
            f"{copy.arrow}setOperands({coerce(body, given['operands'], VALUES).code});"
        )
    if "result_types" in given:
        types = body.named(coerce(body, given["result_types"], TYPES), "types")
        with body.nested():
            result, type = body.new_name("result"), body.new_name("type")
        pairs = f"auto [{result}, {type}] : llvm::zip_equal({copy.arrow}getResults(), {types.code})"
        body.lines.append(compound(f"for ({pairs})", [f"{result}.setType({type});"]))
    return copy._replace(
        type=Op(getattr(op.type, "kinds", None), is_new=True), spelling="Operation *"
    )


def _add_symbol(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    if body.unit.for_jit:
        raise body.refusal("add_symbol is not compiled for `native`")
    code = f"addSymbol({body.rewriter}, {as_op(body, given['op']).code})"
    changes(body)
    return Expr(code, STRING, has_effect=True, hint="name")


def _convert_region_types(body: Body, name: str, given: dict[str, Expr]) -> Expr:
    if not body.function.is_rule or set(given) - {"region", "type_converter"}:
        raise body.refusal(
            "convert_region_types is translated in the pattern itself, without keywords"
        )
    region = coerce(body, given["region"], REGION).code
    changes(body)
    code = f"rewriter.convertRegionTypes({region}, {body.need('typeConverter')}).value_or(nullptr)"
    return Expr(code, BLOCK, has_effect=True, hint="entry")


_METHODS: dict[str, Callable[[Body, str, dict[str, Expr]], Expr]] = {
    "erase": _erase,
    "set_operands": _set_operands,
    "inline_block": _move_ops,
    "merge_blocks": _move_ops,
    "move_block": _move_blocks,
    "inline_region": _move_blocks,
    "create_block": _create_block,
    "split_block": _split_block,
    "erase_block": _erase_block,
    "clone": _clone,
    "add_symbol": _add_symbol,
    "convert_region_types": _convert_region_types,
}


def _create_or_fold(body: Body, call: ast.Call) -> Expr:
    builder = body.static(call.args[0], "the builder") if call.args else None
    if builders.class_built_by(builder) is None:
        raise body.refusal("create_or_fold takes a builder of the bindings first")
    inner = ast.copy_location(ast.Call(call.args[0], call.args[1:], call.keywords), call)
    return builders.build(body, builder, inner, folds=True)


def _replace_uses(body: Body, bound: dict[str, ast.expr]) -> Expr:
    where = bound.pop("where", None)
    listed = ", ".join(
        coerce(body, one, VALUE).code
        for one in evaluated(body, {key: bound[key] for key in ("old", "new")}).values()
    )
    if where is None:
        body.lines.append(f"{body.rewriter}.replaceAllUsesWith({listed});")
    elif isinstance(where, ast.Lambda) and len(where.args.args) == 1:
        before, name = body.flow, where.args.args[0].arg
        body.flow = before.copy()
        with body.nested() as lines:
            use = Variable(USE, is_reference=True, is_read=True)
            use.name = body.new_name(name, use)
            bind(body, name, use, Expr("", USE))
            lines.append(f"return {exact(body, condition(body, where.body).value).code};")
        body.flow = before
        test = "\n".join([f"[&](OpOperand &{use.name}) {{", *lines, "}"])
        body.lines.append(f"{body.rewriter}.replaceUsesWithIf({listed}, {test});")
    else:
        raise body.refusal("write `where=lambda use: ...`", where)
    changes(body)
    return _NOTHING


def point_of(body: Body, node: ast.expr) -> tuple[str, Expr] | None:
    """The kind and the anchor of an insertion point, if `node` makes one."""
    if not isinstance(node, ast.Call) or len(node.args) != 1 or node.keywords:
        return None
    text = ast.unparse(node.func)
    if (
        isinstance(node.func, ast.Attribute)
        and node.func.attr in _POINTS
        and is_rewriter(body, node.func.value)
    ):
        kind = node.func.attr
    elif text.endswith(
        ("InsertionPoint", "at_end", "InsertionPoint.at_block_begin", "InsertionPoint.after")
    ):
        kind = {"after": "after", "at_block_begin": "at_start"}.get(text.rpartition(".")[2], "")
    else:
        return None
    anchor = unwrap(body, body.operand(node.args[0]))
    kind = kind or ("at_end" if anchor.type == BLOCK else "before")
    return kind, as_op(body, anchor) if _POINTS[kind][1] == OP else coerce(body, anchor, BLOCK)


def is_rewriter(body: Body, node: ast.expr) -> bool:
    binding = body.flow.names.get(node.id) if isinstance(node, ast.Name) else None
    return bool(binding and binding.type == Static(REWRITER))


def set_point(body: Body, node: ast.expr) -> None:
    if (point := point_of(body, node)) is None:
        raise body.refusal("write the place out, as in `rewriter.before(op)`", node)
    body.lines.append(f"{body.rewriter}.{_POINTS[point[0]][0]}({point[1].code});")
    body.function.edits = True
    body.flow.point_has_moved = False


def _move(body: Body, op_node: ast.expr, place: ast.expr) -> Expr:
    op = as_op(body, body.operand(op_node))
    if (point := point_of(body, place)) is None:
        raise body.refusal("write the place out, as in `rewriter.before(other)`", place)
    kind, anchor = point
    if kind in ("at_start", "at_end"):
        anchor = body.named(anchor, "block")
        rest = f"{anchor.code}, {anchor.dot}{'begin' if kind == 'at_start' else 'end'}()"
    else:
        rest = anchor.code
    body.lines.append(
        f"{body.rewriter}.moveOp{'After' if kind == 'after' else 'Before'}({op.code}, {rest});"
    )
    changes(body)
    body.flow.point_has_moved = True
    return _NOTHING


def edit(body: Body, target: ast.Attribute | ast.Subscript, value: Expr | None) -> bool:
    """An assignment or a `del`, if it is one to an op."""
    holder = target.value if isinstance(target, ast.Subscript) else target
    if not isinstance(holder, ast.Attribute):
        return False
    op = unwrap(body, body.operand(holder.value))
    if not isinstance(op.type, Op):
        raise body.refusal(f"'{holder.attr}' of {describe(op.type)} cannot be assigned", target)
    if isinstance(target, ast.Subscript) and holder.attr == "attributes":
        name = coerce(body, body.operand(target.slice), STRING).code
        code = (
            f"{op.arrow}setAttr({name}, {coerce(body, value, ATTRIBUTE).code})"
            if value
            else f"{op.arrow}removeAttr({name})"
        )
    elif isinstance(target, ast.Subscript) and holder.attr == "operands" and value:
        index = coerce(body, integers.number(body, body.operand(target.slice)), INT64)
        is_safe = integers.bounds(index).low >= 0 and not body.unit.for_jit
        position = index.code if is_safe else f"wrapIndex({index.code}, {op.arrow}getNumOperands())"
        code = f"{op.arrow}setOperand({position}, {coerce(body, value, VALUE).code})"
    else:
        field = op.type.only.field(holder.attr) if op.type.only and target is holder else None
        if field is None or field.kind != "attribute":
            raise body.refusal(
                "assign to `op.operands[i]`, `op.attributes[name]` or an attribute of a known op",
                target,
            )
        dot = coerce(body, op, Op(op.type.kinds)).dot
        if value is None or value.type is NONE:
            code = f"{dot}remove{field.accessor}Attr()"
        else:
            code = (
                f"{dot}set{field.accessor}Attr({builders.attribute_for(body, field, value).code})"
            )
    if op.type.is_new:
        body.lines.append(f"{code};")
    else:
        in_place(body, f"{code};")
    return True


def in_place(body: Body, statement: str) -> None:
    if "modify" not in body.withs and body.function.role != "folder":
        raise body.refusal("an op is edited inside `with rewriter.modify(op):`")
    body.lines.append(statement)
    changes(body)


def of_converter(body: Body, name: str, call: ast.Call) -> Expr:
    if name not in ("convert_type", "convert_types", "is_legal", "is_signature_legal"):
        raise body.refusal(
            f"type_converter.{name} is not translated; use convert_types or is_legal"
        )
    (given,) = evaluated(
        body, bind_arguments(body, call, ["types" if name == "convert_types" else "type"])
    ).values()
    converter, given = body.need("typeConverter"), unwrap(body, given)
    if name == "convert_type":
        return Expr(f"convertToOneType({converter}, {coerce(body, given, TYPE).code})", TYPE)
    if name == "convert_types":
        listed = coerce(body, as_list(body, given), TYPES).code
        return Expr(f"convertAllTypes({converter}, {listed})", List(TYPE), is_fresh=True)
    if name == "is_signature_legal":
        return Expr(
            f"{converter}.isSignatureLegal({coerce(body, given, Handle('FunctionType')).code})",
            BOOL,
        )
    if isinstance(given.type, Op):
        if any(kind.field("function_type") for kind in given.type.kinds or ()):
            raise body.refusal("for a function, write is_signature_legal")
        return Expr(f"{converter}.isLegal({operation(given).code})", BOOL)
    wanted = TYPES if isinstance(given.type, List) else TYPE
    return Expr(f"{converter}.isLegal({exact(body, given, wanted).code})", BOOL)
