"""Lowers the returns of a rule: declining, replacing, and the removals that wait until then.

Python keeps an op until its pattern has returned, and C++ frees it at once. So a replacement or an
erasure is written at each `return` that follows it, or listed at run time if the order is in doubt.
"""

import ast

from shapetools.translate.arguments import bind_arguments
from shapetools.translate.body import Body
from shapetools.translate.code import CHOICE, SUM, Expr, compound, negation, string_literal
from shapetools.translate.coercion import coerce, is_present, only_result, unwrap
from shapetools.translate.flow import Change, Removal
from shapetools.translate.sources import stored_names
from shapetools.translate.types import (
    BOOL,
    NEVER,
    NONE,
    STRING,
    VALUE,
    VALUES,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Tuple,
    describe,
    present,
)

_GROUPS = List(List(VALUE))


def root_of(body: Body) -> Expr:
    root = body.function.parameters[body.function.root]
    return Expr(root.name, root.type, spelling=root.spelling)


def is_root(body: Body, op: Expr) -> bool:
    return bool(body.function.root) and op.code == root_of(body).code


def require_no_change(body: Body, what: str) -> None:
    if not (progress := body.flow.progress).is_clean:
        line = getattr(progress.first, "lineno", "?")
        raise body.refusal(
            f"this {what} after line {line} may have built or changed something, which C++ cannot"
            " take back; put every guard before that line"
        )


def decline(body: Body, call: ast.Call) -> None:
    reason = bind_arguments(body, call, ["reason"], required=0).get("reason")
    require_no_change(body, "declines")
    if reason is None:
        return body.lines.append("return failure();")
    if isinstance(reason, ast.JoinedStr):
        with body.nested() as lines:
            pieces = [_piece(body, one) for one in reason.values]
            lines.append(f"diag << {' << '.join(pieces or [string_literal('')])};")
        text = "\n".join(["[&](Diagnostic &diag) {", *lines, "}"])
    else:
        text = coerce(body, body.operand(reason), STRING).code
    return body.lines.append(f"return rewriter.notifyMatchFailure({root_of(body).code}, {text});")


def _piece(body: Body, node: ast.expr) -> str:
    value = body.operand(
        getattr(node, "value", node) if isinstance(node, ast.FormattedValue) else node
    )
    type = present(value.type)
    if isinstance(type, Op):
        value = Expr(f"{unwrap(body, value).arrow}getName()", STRING)
    elif isinstance(type, Tuple) or (
        isinstance(type, List) and isinstance(type.item, List | Tuple | Maybe)
    ):
        raise body.refusal(f"{describe(type)} cannot be shown in a reason; show its items", node)
    elif isinstance(type, List):
        value = coerce(body, unwrap(body, value), List(type.item, "ArrayRef"))
        return f'"[" << llvm::ArrayRef({value.code}) << "]"'
    elif (isinstance(type, Int) and type.is_big) or (
        isinstance(value.type, Maybe) and not isinstance(type, Handle)
    ):
        return f'llvm::formatv("{{0}}", {value.code}).str()'
    elif type is BOOL:
        return f'({value.within(CHOICE + 1)} ? "True" : "False")'
    return value.within(SUM)


def replacement(body: Body, node: ast.expr) -> Expr:
    """A value, an op, a list of values, or in a conversion a list of such lists."""
    if body.function.role == "conversion pattern" and isinstance(node, ast.List | ast.Tuple):
        is_plain = not any(isinstance(one, ast.Starred) for one in node.elts)
        parts = body.operands(node.elts) if is_plain else []
        if any(isinstance(part.type, List | Tuple) for part in parts):
            groups = [
                one if isinstance(one.type, List | Tuple) else Expr("", List(VALUE), parts=(one,))
                for one in parts
            ]
            return coerce(body, Expr("", _GROUPS, parts=tuple(groups)), _GROUPS)
        if is_plain:
            return coerce(body, Expr("", VALUES, parts=tuple(parts)), VALUES)
    value = body.expression(node)
    if value.type is NEVER:
        body.unknown = body.unknown or node
    if isinstance(value.type, List) and isinstance(value.type.item, List):
        return coerce(body, value, _GROUPS)
    return body.spill(value, "replacement") if value.has_effect else value


def _values(body: Body, value: Expr) -> Expr:
    value = unwrap(body, value)
    if value.type is NEVER or value.type == _GROUPS or isinstance(value.type, Op):
        return value
    if isinstance(value.type, Handle) and "Value" in value.type.lineage:
        return value
    if not isinstance(value.type, List | Tuple):
        raise body.refusal(
            f"an op is replaced with values or an op, and not {describe(value.type)}"
        )
    return coerce(body, value.uncopied or value, VALUES)


def remove(body: Body, op: Expr, values: Expr | None) -> None:
    values, flow = values and _values(body, values), body.flow
    if body.unit.for_jit:  # There the rewriter itself waits.
        return _at_once(body, Removal(op, values, False))
    if not body.function.root:
        body.need("deferred")
    if "deferred" in body.function.needs or flow.removals is None:
        _list(body, Removal(op, values, False))
        flow.removals = None
    else:
        op = op if is_root(body, op) else _lasting(body, op)
        flow.removals += (Removal(op, values and _lasting(body, values), is_root(body, op)),)
    return None


def _lasting(body: Body, value: Expr) -> Expr:
    """It means the same at a later `return`."""
    is_fixed = stored_names(body.source.tree).count(value.hint) <= 1
    if value.is_name and (not value.hint or (is_fixed and not isinstance(value.type, List))):
        return value
    return body.spill(
        coerce(body, value, List(VALUE)) if value.type == VALUES else value,
        "" if isinstance(value.type, Op) else "replacement",
    )


def _list(body: Body, removal: Removal) -> None:
    op, values, _ = removal
    if values and values.type == _GROUPS:
        raise body.refusal("a 1:N replacement must be the only removal, and in the pattern itself")
    if values and isinstance(values.type, Op):
        values = coerce(body, values, VALUES)
    call = f"replaceOp({op.code}, {values.code})" if values else f"eraseOp({op.code})"
    body.lines.append(f"{body.need('deferred')}.{call};")


def _at_once(body: Body, removal: Removal) -> None:
    op, values, _ = removal
    if values is None:
        call = f"eraseOp({op.code})"
    elif values.type == _GROUPS:
        moved = f"std::move({values.code})" if values.is_name else values.code
        call = f"replaceOpWithMultiple({op.code}, {moved})"
    else:
        call = f"replaceOp({op.code}, {values.code})"
    body.lines.append(f"{body.rewriter}.{call};")


def finish_pattern(body: Body, value: Expr) -> None:
    if isinstance(value.type, Maybe):
        value, flow = body.named(value, "replacement"), body.flow
        body.flow = flow.copy()
        if flow.if_nothing:
            body.flow.progress = flow.if_nothing[1]
        with body.nested() as lines:
            finish_pattern(body, Expr("", NONE))
        body.lines.append(compound(f"if ({negation(is_present(value)).code})", lines))
        body.flow, value = flow, unwrap(body, value, is_known=True)
    removals, progress = body.flow.removals, body.flow.progress
    if value.type is NONE and progress.change is not Change.YES:
        if progress.has_loose_ops:
            require_no_change(body, "returns None, and so declines,")
        if progress.change is Change.NO:
            return body.lines.append("return failure();")
    last = () if value.type is NONE else (Removal(root_of(body), _values(body, value), True),)
    ordered = _in_a_safe_order(body, (*removals, *last)) if removals is not None else None
    if ordered is None:
        for removal in last:
            _list(body, removal)
        body.lines.append(f"{body.need('deferred')}.apply(rewriter);")
    for removal in ordered or ():
        _at_once(body, removal)
    is_sure = last or progress.change is Change.YES
    return body.lines.append(f"return success({'' if is_sure else body.need('changed')});")


def _in_a_safe_order(body: Body, removals: tuple[Removal, ...]) -> list[Removal] | None:
    if len(removals) < 2:
        return list(removals)
    other, root = sorted(removals, key=lambda one: one.is_root)[-2:]
    if len(removals) > 2 or other.values or other.is_root or not (root.is_root and root.values):
        return None
    kinds = body.function.root_type.kinds
    if kinds and not any(kind.of_kind("region") for kind in kinds):
        return [root, other]
    if not getattr(other.op.type, "is_last", False):
        return None
    values = coerce(body, root.values, List(VALUE)) if root.values.type == VALUES else root.values
    return [other, root._replace(values=body.named(values, "results"))]


def finish_fold(body: Body, value: Expr) -> None:
    has_one = all(kind.has_one_result for kind in body.function.root_type.kinds or ())
    if value.type is NONE or isinstance(value.type, Maybe):
        require_no_change(body, "may return None")
    if value.type is NONE or value.type is NEVER:
        return body.lines.append(f"return {'{}' if has_one else 'failure()'};")
    if is_root(body, value):
        return body.lines.append(
            f"return {only_result(body, value).code if has_one else 'success()'};"
        )
    if has_one and value.parts is not None and len(value.parts) == 1:
        value = value.parts[0]
    if has_one:
        return body.lines.append(f"return {_folded(body, value)};")
    if value.parts is not None:
        body.lines += [f"results.push_back({_folded(body, part)});" for part in value.parts]
    elif isinstance(value.type, List):
        body.lines.append(f"llvm::append_range(results, {value.code});")
    else:
        raise body.refusal("the op does not have exactly one result, so return a list")
    return body.lines.append("return success();")


def _folded(body: Body, value: Expr) -> str:
    type = present(value.type)
    if not isinstance(type, Handle) or type.lineage[-1] not in ("Value", "Attribute"):
        raise body.refusal(f"a folder returns a value or an attribute, and not {describe(type)}")
    return value.code
