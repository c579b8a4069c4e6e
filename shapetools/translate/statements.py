"""Statements. Each function gives whether the next statement is reached."""

import ast
from collections.abc import Sequence
from types import FunctionType

from shapetools.rewrite.rules import Rule
from shapetools.translate import helpers, kinds, return_lowering, rewriting, sequences
from shapetools.translate.body import Body, NotYetKnown
from shapetools.translate.code import (
    AND,
    PREFIX,
    Expr,
    binary,
    comment,
    compound,
    if_else,
    negation,
    string_literal,
)
from shapetools.translate.coercion import coerce
from shapetools.translate.conditions import condition
from shapetools.translate.expressions import operation
from shapetools.translate.flow import Flow, merge
from shapetools.translate.loops import for_each, repeat
from shapetools.translate.sources import mentions, stored_names
from shapetools.translate.types import (
    BOOL,
    NEVER,
    NONE,
    STRING,
    Incompatible,
    List,
    Static,
    Tuple,
    describe,
    may_be_none,
    owned,
    present,
    spell,
)
from shapetools.translate.variables import (
    declare_hoisted,
    mutable_list,
    note_end_of_scope,
    share,
    unpack,
)

_ADVICE: dict[type, tuple[str, str]] = {
    ast.Try: ("`try`", "test for the case with `if`"),
    ast.Raise: ("`raise`", "decline, or write an `assert`"),
    ast.Match: ("`match`", "write `if` and `elif`"),
    ast.FunctionDef: (
        "a nested function",
        "move it to the top of the file, and pass it what it needs",
    ),
    ast.ClassDef: ("a class", "use tuples and helper functions"),
    ast.Import: ("an import here", "move it to the top of the file"),
    ast.ImportFrom: ("an import here", "move it to the top of the file"),
    ast.Global: ("`global`", "a rule keeps no state between its calls"),
    ast.Nonlocal: ("`nonlocal`", "a rule keeps no state between its calls"),
}


def block(body: Body, statements: Sequence[ast.stmt]) -> bool:
    for position, node in enumerate(statements):
        for remark in body.source.remarks_before(node):
            if remark:
                body.lines += comment(remark)
            elif body.lines and body.lines[-1]:
                body.lines.append("")
        following = statements[position + 1] if position + 1 < len(statements) else None
        if not statement(body, node, following):
            return False
    return True


def statement(body: Body, node: ast.stmt, following: ast.stmt | None = None) -> bool:
    outer, body.node = body.node, node
    try:
        declare_hoisted(body, node)
        goes_on = _statement(body, node, following)
        note_end_of_scope(body, body.flow, node)
        return goes_on
    except NotYetKnown:
        body.unknown = body.unknown or node
        return False
    except Incompatible:
        problem = "no one C++ type holds the values that meet in this statement; keep them apart"
        raise body.refusal(problem, node) from None
    except (
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        # The JIT can still fall back to Python, and the user learns which statement to avoid.
        raise body.source.bug(node, error) from error
    finally:
        body.node = outer


def _statement(body: Body, node: ast.stmt, following: ast.stmt | None) -> bool:
    match node:
        case ast.Return():
            finish(body, node.value)
            return False
        case ast.If():
            return _if(body, node)
        case ast.For() | ast.While() if node.orelse:
            raise body.refusal(
                "`else` after a loop is not translated; return from the loop, or set a flag"
            )
        case ast.For():
            for_each(body, node.target, node.iter, node.body, lambda: block(body, node.body))
        case ast.While():
            return _while(body, node)
        case ast.Break() | ast.Continue():
            body.loops[-1][isinstance(node, ast.Continue)].append(body.flow)
            body.lines.append("break;" if isinstance(node, ast.Break) else "continue;")
            return False
        case ast.With():
            return _with(body, node, node.items)
        case ast.Assign():
            _assign(body, node.targets, node.value, following)
        case ast.AnnAssign():
            _assign(body, [node.target] if node.value else [], node.value, following)
        case ast.AugAssign():
            _update(body, node)
        case ast.Expr() if not isinstance(node.value, ast.Constant):
            value = body.expression(node.value)
            if value.has_effect:
                is_used = value.type is NONE or "::create(" in value.code
                body.lines.append(f"{value.code};" if is_used else f"(void){value.within(PREFIX)};")
        case ast.Assert():
            return _assert(body, node)
        case ast.Delete():
            for target in node.targets:
                if not isinstance(target, ast.Attribute | ast.Subscript) or not rewriting.edit(
                    body, target, None
                ):
                    raise body.refusal(
                        "`del` is translated for an attribute of an op; for a list, write pop"
                    )
        case ast.Pass() | ast.Expr():
            pass
        case _:
            what, advice = _ADVICE.get(
                type(node), ("this statement", "write it with `if` and `for`")
            )
            raise body.refusal(f"{what} is not translated; {advice}")
    return True


def finish(body: Body, node: ast.expr | None) -> None:
    """A `return`."""
    function = body.function
    if "modify" in body.withs:
        raise body.refusal("return after the `with rewriter.modify` block, and not inside it")
    if isinstance(node, ast.IfExp) and function.role != "helper":
        first, second = (
            ast.copy_location(ast.Return(one), node) for one in (node.body, node.orelse)
        )
        _if(body, ast.copy_location(ast.If(node.test, [first], [second]), node))
    elif function.role == "helper":
        _finish_helper(body, body.expression(node) if node else Expr("", NONE))
    elif function.role == "folder":
        is_listed = isinstance(node, ast.List | ast.Tuple) and not any(
            isinstance(one, ast.Starred) for one in node.elts
        )
        if is_listed:
            parts = tuple(body.operands(node.elts))  # type: ignore[union-attr]
            return_lowering.finish_fold(body, Expr("", List(NEVER), parts=parts))
        else:
            return_lowering.finish_fold(body, body.operand(node) if node else Expr("", NONE))
    elif (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr == "decline"
        and rewriting.is_rewriter(body, node.func.value)
    ):
        return_lowering.decline(body, node)
    elif isinstance(node, ast.Call) and (callee := _declining_helper(body, node)):
        body.lines.append(
            f"return {helpers.call_helper(body, callee, node, is_returned=True).code};"
        )
    else:
        value = return_lowering.replacement(body, node) if node else Expr("", NONE)
        if body.flow.if_nothing and body.flow.if_nothing[0] != ast.unparse(node or ast.Pass()):
            body.flow.if_nothing = None
        return_lowering.finish_pattern(body, value)


def _declining_helper(body: Body, call: ast.Call) -> FunctionType | None:
    if not isinstance(call.func, ast.Name) or call.func.id in body.flow.names:
        return None
    callee = body.unit.global_value(body, call.func.id)
    callee = callee.function if isinstance(callee, Rule) else callee
    return callee if isinstance(callee, FunctionType) and helpers.declines(callee) else None


def _finish_helper(body: Body, value: Expr) -> None:
    function, result = body.function, body.function.result
    try:
        spell(body.keep(value, result).type)
        body.grow(result, owned(value.type))
    except Incompatible:
        both = describe(value.type)
        if result.type is not NEVER:
            both = f"both {describe(result.type)} and {both}"
        raise body.refusal(f"the function returns {both}, which no one C++ function can") from None
    is_own = value.is_fresh or (
        value.hint in body.flow.names
        and value.is_name
        and not body.flow.names[value.hint].is_shared
        and value.hint not in function.parameters
    )
    if isinstance(present(value.type), List) and not is_own and not function.result_is_shared:
        function.result_is_shared = True
        body.unit.has_converged = False
    may_be_nothing = may_be_none(value.type) or (value.type is BOOL and value.code != "true")
    body.returns.append((body.flow.progress, may_be_nothing))
    function.moves_the_point |= body.flow.point_has_moved
    if value.type is NONE:
        value = body.spill(value)
    body.lines.append(
        "return;" if result.type is NONE else f"return {coerce(body, value, result.type).code};"
    )


def _if(body: Body, node: ast.If) -> bool:
    test, branches, ends = condition(body, node.test), list[list[str]](), list[Flow | None]()
    if None in test[1:] and test.value.has_effect:
        body.lines.append(f"(void)({test.value.code});")
    if test.if_true is None or test.if_false is None:
        body.flow = test.if_true or test.if_false or body.flow
        return block(body, node.body if test.if_true else node.orelse)
    for flow, statements in ((test.if_true, node.body), (test.if_false, node.orelse)):
        body.flow = flow
        if ends == [None]:  # LLVM's style has no `else` after a `return`.
            body.lines.append(if_else(test.value.code, branches[0], []))
            return block(body, statements)
        with body.nested() as lines:
            ends.append(body.flow if block(body, statements) else None)
        branches.append(lines)
    if not branches[0]:
        test, branches = test.negated, branches[::-1]
    if branches[0] or test.value.has_effect:
        body.lines.append(if_else(test.value.code, *branches))
    after = merge(ends[0], ends[1])
    body.flow = after or body.flow
    return after is not None


def _while(body: Body, node: ast.While) -> bool:
    after: Flow | None = None
    header = "true"

    def once() -> bool:
        nonlocal after, header
        test = condition(body, node.test)
        after, header = test.if_false, test.value.code
        if body.lines:
            body.lines.append(compound(f"if ({negation(test.value).code})", ["break;"]))
            header = "true"
        body.flow = test.if_true or body.flow
        return test.if_true is not None and block(body, node.body)

    lines, _, _, breaks = repeat(body, once)
    if body.unit.for_jit:
        lines.insert(0, "keepGoing();")
    body.lines.append(compound(f"while ({header})", lines))

    for flow in breaks:
        after = merge(after, flow)
    body.flow = after or body.flow
    return after is not None


def _with(body: Body, node: ast.With, items: list[ast.withitem]) -> bool:
    if not items:
        return block(body, node.body)
    call, moved = items[0].context_expr, body.flow.point_has_moved
    if items[0].optional_vars or not isinstance(call, ast.Call):
        raise body.refusal(
            "`with` is translated for rewriter.modify and insertion points, without `as`"
        )
    is_modify = (
        isinstance(call.func, ast.Attribute)
        and call.func.attr == "modify"
        and rewriting.is_rewriter(body, call.func.value)
        and len(call.args) == 1
    )
    op = rewriting.as_op(body, body.operand(call.args[0])) if is_modify else None
    if op and any(isinstance(one, ast.Break | ast.Continue) for one in ast.walk(node)):
        raise body.refusal("keep `break` and `continue` outside the `with rewriter.modify` block")
    if op:
        rewriting.changes(body, is_seen=False)
    body.withs.append("modify" if op else "point")
    with body.nested() as lines:
        if not op:
            lines.append(f"OpBuilder::InsertionGuard guard({body.rewriter});")
            rewriting.set_point(body, call)
        goes_on = _with(body, node, items[1:])
    body.withs.pop()
    body.flow.point_has_moved |= moved
    text = "\n".join(["{", *lines, "}"])
    body.lines.append(f"{body.rewriter}.modifyOpInPlace({op.code}, [&] {text});" if op else text)
    return goes_on


def _assert(body: Body, node: ast.Assert) -> bool:
    test = condition(body, node.test)
    value = body.spill(coerce(body, test.value, BOOL)) if test.value.has_effect else test.value
    if isinstance(node.msg, ast.Constant) and isinstance(node.msg.value, str):
        value = binary(value, "&&", Expr(string_literal(node.msg.value), STRING), BOOL, AND)
    # A macro would take the comma of a template for its own.
    code = f"({value.code})" if "," in value.code else value.code
    if test.if_false is not None:
        body.lines.append(f"assert({code});")
    body.flow = test.if_true or body.flow
    return True


def _assign(
    body: Body, targets: list[ast.expr], node: ast.expr | None, following: ast.stmt | None
) -> None:
    if node is None:
        return
    (target, *others) = targets
    value = body.expression(node)
    if isinstance(target, ast.Name) and not others:
        value = _as_dyn_cast(body, target.id, value, following) or value
    elif value.parts is not None and (_depends_on(node, targets) or others):
        parts = tuple(
            one if isinstance(one.type, Static) or one.type is NEVER else body.spill(one)
            for one in value.parts
        )
        value = (sequences.tuple_of if isinstance(value.type, Tuple) else sequences.list_of)(
            body, list(parts)
        )._replace(is_fresh=False)
    elif others or value.has_effect:
        value = body.spill(value)._replace(is_fresh=not others)
    share(body, node)
    pending = body.flow.if_nothing
    for target in targets:
        _store(body, target, value)
    if pending and pending[0] == ast.unparse(node):
        body.flow.if_nothing = ast.unparse(targets[0]), pending[1]


def _depends_on(node: ast.expr, targets: list[ast.expr]) -> bool:
    """Whether storing into one target may change what the next is given."""
    inner = [one for target in targets for one in getattr(target, "elts", ())]
    return any(not isinstance(one, ast.Name) or mentions(one.id, node) for one in inner)


def _store(body: Body, target: ast.expr, value: Expr) -> None:
    if isinstance(target, ast.Attribute | ast.Subscript):
        if value.type is NEVER:
            raise NotYetKnown
        if not rewriting.edit(body, target, value) and isinstance(target, ast.Subscript):
            sequences.store_item(body, target, value)
    elif value.parts is not None and len(getattr(target, "elts", ())) == len(value.parts) > 0:
        for one, part in zip(target.elts, value.parts, strict=True):  # type: ignore[attr-defined]
            _store(body, one, part)
    else:
        unpack(body, target, value)


def _as_dyn_cast(body: Body, name: str, value: Expr, following: ast.stmt | None) -> Expr | None:
    """For `x = ...` before `if not isinstance(x, T): return ...`."""
    if not isinstance(following, ast.If) or following.orelse or body.variable_called(name):
        return None
    test = following.test
    test = test.values[0] if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or) else test
    leaves = isinstance(following.body[-1], ast.Return | ast.Continue)
    if (
        not leaves
        or mentions(name, *following.body)
        or not ast.unparse(test).startswith(f"not isinstance({name}, ")
    ):
        return None
    call = test.operand if isinstance(test, ast.UnaryOp) else None
    is_once = stored_names(body.source.tree).count(name) == 1
    return (
        kinds.checked_cast(body, value, call.args[1])
        if isinstance(call, ast.Call) and is_once
        else None
    )


def _update(body: Body, node: ast.AugAssign) -> None:
    if any(isinstance(one, ast.Call) for one in ast.walk(node.target)):
        raise body.refusal("give the index a name before `+=` and its like")
    left, right = body.operands([node.target, node.value])
    if isinstance(present(left.type), List):
        if not isinstance(node.op, ast.Add):
            raise body.refusal("of the updates of a list, only `+=` is translated")
        more = sequences.as_list(body, right)
        sequences.extend(body, mutable_list(body, node.target, sequences.item_of(more)), more)
    else:
        _store(body, node.target, operation(body, left, right, node.op))
