"""Translates `return`, whose value means something else in a pattern, a folder and a helper."""

import ast

from shapetools.rewrite.rules import Rule
from shapetools.translate.frontend import functions, rewriter, sequences, strings
from shapetools.translate.frontend.arguments import bind_arguments
from shapetools.translate.frontend.body import Body
from shapetools.translate.frontend.expectations import expect, fits, suggest
from shapetools.translate.frontend.names import static_value
from shapetools.translate.frontend.variables import kept
from shapetools.translate.spelling import describe, spell
from shapetools.translate.tree import Expr, P, literal, variable_of
from shapetools.translate.types import (
    FOLDED,
    LOGICAL_RESULT,
    NEVER,
    NONE,
    Closure,
    Incompatible,
    List,
    Tuple,
    present,
)


def returned(body: Body, node: ast.expr | None) -> Expr:
    role = body.function.role
    if role in ("helper", "folder"):
        value = kept(body, body.expression(node)) if node else literal(None)
        return _of_helper(body, value) if role == "helper" else _of_folder(body, value)
    if isinstance(node, ast.Call):
        if rewriter.is_call_of(node, "decline", body):
            return _decline(body, node)
        callee = static_value(body, node.func)
        callee = callee.function if isinstance(callee, Rule) else callee
        if functions.declines(callee):
            return functions.call_helper(body, callee, node, is_returned=True)
    return rewriter.replacement(body, node) if node else literal(None)


def _of_helper(body: Body, value: Expr) -> Expr:
    result = body.function.result
    if result.is_fixed:
        return expect(body, value, result.type)
    try:
        if isinstance(value.type, Closure):
            raise Incompatible
        spell(value.type)
        body.grow(result, functions.passed(value.type, body.top.is_template))
    except Incompatible:
        both = describe(value.type)
        if result.type is not NEVER:
            both = f"both {describe(result.type)} and {both}"
        raise body.refusal(f"the function returns {both}, which no one C++ function can") from None
    suggest(body, value, result.type)
    return value


def _of_folder(body: Body, value: Expr) -> Expr:
    type, has_one = present(value.type), body.function.root_type.has_one_result
    if value.type is NONE or variable_of(value) is body.function.root:
        return value
    if isinstance(type, List | Tuple):
        value = sequences.as_list(body, value)
        value = sequences.item_at(body, value, literal(0)) if has_one else value
    elif not has_one:
        raise body.refusal("the op does not have exactly one result, so return a list")
    type = present(value.type if has_one else sequences.item_of(value))
    if not fits(type, FOLDED):
        raise body.refusal(f"a folder returns a value or an attribute, and not {describe(type)}")
    return value


def _decline(body: Body, call: ast.Call) -> Expr:
    reason = bind_arguments(body, call, ["reason"], required=0).get("reason")
    pieces = strings.reason(body, reason) if reason else []
    return body.operator(P.DECLINE, LOGICAL_RESULT, *pieces)
