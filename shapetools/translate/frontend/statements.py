"""Translates statements. Each function returns whether the next statement is reachable."""

import ast
from dataclasses import replace

from shapetools.translate.frontend import assignments, deferred, loops, regions, returns, rewriter
from shapetools.translate.frontend.body import Body, Steps, static
from shapetools.translate.frontend.flow import Flow, merge
from shapetools.translate.frontend.intrinsics import as_op, intrinsic
from shapetools.translate.syntax import is_none, is_quoted, parameter_names, quoted_at
from shapetools.translate.tree import (
    Constant,
    Effect,
    Evaluate,
    Expr,
    Function,
    If,
    Jump,
    Lambda,
    Operation,
    Operator,
    P,
    Return,
    Scope,
    Statement,
    constant_in,
    is_intrinsic,
    is_load_of,
    literal,
)
from shapetools.translate.types import (
    BOOL,
    NONE,
    OP,
    STRING,
    Closure,
    Int,
    known,
    known_op,
    present,
)

_GENERAL_ADVICE = "this statement", "write it with `if` and `for`"
_ADVICE: dict[type, tuple[str, str]] = {
    ast.Try: ("`try`", "test for the case with `if`"),
    ast.Raise: ("`raise`", "decline, or write an `assert`"),
    ast.Match: ("a `match` with `*`, a mapping or fields by position", "write `if` and `elif`"),
    ast.ClassDef: ("a class", "use a NamedTuple of the module, and helper functions"),
    ast.Import: ("an import here", "move it to the top of the file"),
    ast.ImportFrom: ("an import here", "move it to the top of the file"),
    ast.Global: ("`global`", "a rule keeps no state between its calls"),
}


def statement(body: Body, node: ast.stmt, into: list[Statement]) -> bool:
    match node:
        case ast.Return():
            return _return(body, node, into)
        case ast.If():
            return _if(body, node, into)
        case ast.For() if regions.is_built_loop(body, node):
            return _straight(body, regions.built_loop(body, node), into)
        case ast.For() if (items := loops.static_items(body, node)) is not None:
            goes_on = all(_unrolled(body, node, item, into) for item in items)
            return goes_on and body.block(node.orelse, into)
        case ast.For() | ast.While():
            return (loops.with_else if node.orelse else loops.plain)(body, node, into)
        case ast.Break() | ast.Continue():
            if not body.loops:
                raise body.refusal(
                    "this is no loop in C++, or is outside `with rewriter.modify`; write an `if`"
                )
            body.loops[-1][isinstance(node, ast.Continue)].append(body.flow)
            jump = Jump("break") if isinstance(node, ast.Break) else Jump("continue")
            into.append(replace(jump, span=body.span))
            return False
        case ast.With():
            return _with(body, node, node.items, into)
        case ast.Assign():
            assignments.assign(body, into, node.targets, node.value)
        case ast.AnnAssign(value=ast.expr() as value):
            assignments.assign(body, into, [node.target], value)
        case ast.AugAssign():
            assignments.update(body, into, node)
        case ast.FunctionDef():
            _define(body, node, into)
        case ast.Expr() if not isinstance(node.value, ast.Constant):
            into.append(Evaluate(body.expression(node.value), span=body.span))
        case ast.Assert():
            return _assert(body, node, into)
        case ast.Delete():
            for target in node.targets:
                steps = Steps(body)
                into.append(Evaluate(steps.giving(assignments.changed(body, steps, target, None))))
        case ast.Nonlocal() if body.outer is None:
            raise body.refusal(
                "`nonlocal` is not translated; a rule keeps no state between its calls"
            )
        case ast.Pass() | ast.Expr() | ast.AnnAssign() | ast.Nonlocal():
            pass
        case _:
            what, advice = _ADVICE.get(type(node), _GENERAL_ADVICE)
            raise body.refusal(f"{what} is not translated; {advice}")
    return True


def _return(body: Body, node: ast.Return, into: list[Statement]) -> bool:
    if body.is_modifying and not (body.outer and body.outer.is_modifying):
        raise body.refusal("return after the `with rewriter.modify` block, and not inside it")
    if isinstance(value := node.value, ast.IfExp):
        has_none = is_none(value.body) or is_none(value.orelse)
        if has_none or body.function.role != "helper":
            then, otherwise = (quoted_at(ast.Return(x), node) for x in (value.body, value.orelse))
            return _if(body, quoted_at(ast.If(value.test, [then], [otherwise]), node), into)
    into.append(Return(returns.returned(body, node.value), span=body.span))
    return False


def _if(body: Body, node: ast.If, into: list[Statement]) -> bool:
    test = body.condition(node.test)
    if test.if_true is None or test.if_false is None:
        if not isinstance(test.value, Constant):
            into.append(Evaluate(test.value, span=body.span))
        body.flow = test.if_true or test.if_false or body.flow
        return body.block(node.body if test.if_true else node.orelse, into)
    made, ends = If(test.value, [], span=body.span), list[Flow | None]()
    into.append(made)
    branches = (test.if_true, node.body, made.then), (test.if_false, node.orelse, made.otherwise)
    for flow, statements, block in branches:
        body.flow = flow
        # LLVM's style has no `else` after a `return`.
        goes_on = body.block(statements, into if ends == [None] else block)
        ends.append(body.flow if goes_on else None)
    after = merge(ends[0], ends[1])
    body.flow = after or body.flow
    return after is not None


def _define(body: Body, node: ast.FunctionDef, into: list[Statement]) -> None:
    if node.decorator_list:
        body.block(regions.decorated(body, node), into)
        return
    target = ast.copy_location(ast.Name(node.name, ast.Store()), node)
    known = body.unit.remembered.get((body.top, body.place(node), *parameter_names(node)))
    is_inlined = known in body.unit.inlined and deferred.returned_by(node)
    value = static(deferred.Inline(node)) if is_inlined else body.closure(node)
    assignments.store(body, into, target, value)


def _with(body: Body, node: ast.With, items: list[ast.withitem], into: list[Statement]) -> bool:
    if not items:
        return body.block(node.body, into)
    call = items[0].context_expr
    if items[0].optional_vars:
        raise body.refusal(
            "`with` is translated for rewriter.modify and insertion points, without `as`"
        )
    if rewriter.is_call_of(call, "modify", body):
        return _modify(body, node, call, items[1:], into)
    steps = Steps(body, into)
    value = steps.flattened(body.expression(call))
    root = body.top.root
    is_default = is_intrinsic(value, "OpView.location") and is_load_of(value.operands[0], root)
    if is_default or is_intrinsic(value, "OpView.context"):
        return _with(body, node, items[1:], into)
    if not isinstance(constant_in(value), rewriter.Point):
        raise body.refusal(
            "`with` is translated for rewriter.modify and insertion points; give builders a `loc=`"
        )
    scope = Scope([Evaluate(rewriter.set_point(body, value), span=body.span)], span=body.span)
    into.append(scope)
    return _with(body, node, items[1:], scope.body)


def _modify(
    body: Body, node: ast.With, call: ast.Call, rest: list[ast.withitem], into: list[Statement]
) -> bool:
    if len(call.args) != 1:
        raise body.refusal("rewriter.modify takes one op")
    op = as_op(body, body.expression(call.args[0]))
    is_new = known_op(present(op.type)).is_new  # No listener has seen it as it is.
    edits = Function("", body.source, "helper", [], is_inline=True)
    edits.result.type = NONE
    outer = body.is_modifying, body.loops
    body.is_modifying, body.loops = True, []
    try:
        goes_on = _with(body, node, rest, into if is_new else edits.body)
    finally:
        body.is_modifying, body.loops = outer
    if not is_new:
        code, parameters = "rewriter.modifyOpInPlace(op, edit)", {"op": OP, "edit": None}
        operation = Operation(code, parameters, NONE, "modify", Effect.ANNOUNCES)
        body.require_rewriter()
        edit = intrinsic(body, operation, op, Lambda(Closure(edits), edits))
        into.append(Evaluate(edit, span=body.span))
    return goes_on


def _assert(body: Body, node: ast.Assert, into: list[Statement]) -> bool:
    test = body.condition(node.test)
    if test.if_false is not None and not _is_evident(test.value):
        parameters, operands = {"test": BOOL}, [test.value]
        if isinstance(node.msg, ast.Constant) and isinstance(node.msg.value, str):
            parameters["message"] = STRING
            operands.append(literal(node.msg.value))
        # What we assert ourselves only marks where Python would raise.
        name = "precondition" if is_quoted(node) else "assert"
        operation = Operation("assert(test)", parameters, NONE, name, Effect.ASSERTS)
        into.append(Evaluate(intrinsic(body, operation, *operands), span=body.span))
    body.flow = test.if_true or body.flow
    return True


def _is_evident(test: Expr) -> bool:
    """Whether the bounds of two integers show that they are equal, or in order."""
    match test:
        case Operator(primitive=P.EQ, operands=[left, right]):
            return known(left.type) is not None and known(left.type) == known(right.type)
        case Operator(primitive=P.GE, operands=[Expr(Int(low=low)), Expr(Int(high=high))]):
            return bool(low >= high)
    return False


def _straight(body: Body, nodes: list[ast.stmt], into: list[Statement]) -> bool:
    """Statements that no `break` or `continue` can leave."""
    outer, body.loops = body.loops, []
    try:
        return body.block(nodes, into)
    finally:
        body.loops = outer


def _unrolled(body: Body, node: ast.For, item: object, into: list[Statement]) -> bool:
    loops.bind_static(body, node.target, item)
    return _straight(body, node.body, into)
