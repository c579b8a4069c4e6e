"""Says with upstream's own functions what Python has to spell out."""

from dataclasses import replace
from typing import Any

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.transforms.cleanup import substitute
from shapetools.translate.tree import (
    Assign,
    Conditional,
    Constant,
    Effect,
    Expr,
    Function,
    If,
    Intrinsic,
    Load,
    Operation,
    Operator,
    P,
    Remark,
    Return,
    Scope,
    Statement,
    Variable,
    blocks_in,
    is_intrinsic,
    is_operator,
    load,
    rewrite,
    walk,
)
from shapetools.translate.types import (
    ATTRIBUTE,
    BOOL,
    NONE,
    OP,
    VALUE,
    Handle,
    Int,
    Maybe,
    Op,
    Type,
    is_a,
    numbers_of,
    present,
    spell,
)


def use_idioms(function: Function, effects: EffectTable) -> None:
    is_unedited = not effects.of_function(function).flags & Effect.EDITS
    has_adaptor = function.role == "folder" and is_unedited

    def in_expression(node: Expr) -> Expr:
        found = _emptiness(node) or _matcher(node) or _replacement(node, function) or node
        return (has_adaptor and _by_adaptor(found, function)) or found

    for statement in function.body:
        rewrite(statement, in_expression)
    while _bind_by_test(function, Usage(function), effects):
        pass
    if function.is_rule:
        _drop_needless_guards(function.body, effects, is_last=True)


def _not(test: Expr) -> Expr:
    return Operator(BOOL, P.NOT, [test], span=test.span)


def _emptiness(node: Expr) -> Expr | None:
    """`len(x) == 0` and its like."""
    if not isinstance(node, Operator) or len(node.operands) != 2:
        return None
    size, count = node.operands
    if not (isinstance(size, Operator) and size.primitive is P.LEN and isinstance(count, Constant)):
        return None
    is_empty = Operator(BOOL, P.IS_EMPTY, size.operands, span=node.span)
    relation = node.primitive, count.value
    if relation in ((P.EQ, 0), (P.LT, 1), (P.LE, 0)):
        return is_empty
    if relation in ((P.GT, 0), (P.GE, 1)):
        return _not(is_empty)
    is_linked = getattr(present(size.operands[0].type), "form", "") == "references"
    return replace(is_empty, primitive=P.IS_SINGLE) if relation == (P.EQ, 1) and is_linked else None


def _matcher(node: Expr) -> Expr | None:
    """`constant_int(x) == 0`, where upstream's matchers take the type of `x`."""
    if not isinstance(node, Operator) or node.primitive is not P.EQ:
        return None
    constant, number = node.operands
    if not isinstance(constant, Intrinsic) or not isinstance(number, Constant):
        return None
    matcher = None
    if constant.operation.name == "getConstantInt" and isinstance(number.type, Int):
        numbers = numbers_of(constant.operands[0].type)
        if numbers and numbers.is_builtin:
            matcher = {0: "m_Zero", 1: "m_One"}.get(number.value)
    elif constant.operation.name == "constant_float" and number.value == 0:
        matcher = "m_AnyZeroFloat"
    if matcher is None:
        return None
    operation = Operation(f"matchPattern(value, {matcher}())", {"value": VALUE}, BOOL, "matcher")
    return Intrinsic(BOOL, operation, constant.operands, span=node.span)


def _by_adaptor(node: Expr, function: Function) -> Expr | None:
    """A folder is given the constants of its operands."""
    if not isinstance(node, Intrinsic) or not node.operands:
        return None
    name, operand = node.operation.name, node.operands[0]
    field = operand.operation.field if isinstance(operand, Intrinsic) else None
    is_operand = (
        field
        and field.kind == "operand"
        and field.arity == "one"
        and isinstance(operand, Intrinsic)
    )
    if not (
        field
        and is_operand
        and operand.operands
        and getattr(operand.operands[0], "variable", 0) is function.root
    ):  # type: ignore[attr-defined]
        return None
    if spell(operand.operation.parameters["op"]) != spell(function.root_type):  # type: ignore[attr-defined]
        return None
    attribute = Intrinsic(
        Maybe(ATTRIBUTE), Operation(f"adaptor.get{field.accessor}()", {}, Maybe(ATTRIBUTE)), []
    )
    if name == "getConstantAttr":
        return replace(attribute, type=node.type)
    if name != "matcher" and not name.startswith("match_"):
        return None
    parameters = {**node.operation.parameters, "value": Maybe(ATTRIBUTE)}
    return replace(
        node,
        operation=replace(node.operation, parameters=parameters),
        operands=[attribute, *node.operands[1:]],
    )


def _replacement(node: Expr, function: Function) -> Expr | None:
    """`replaceOpWithNewOp` builds at the location of the op that it replaces."""
    if not isinstance(node, Intrinsic) or node.operation.name != "replace":
        return None
    op, made = node.operands
    if (
        not isinstance(made, Intrinsic)
        or not made.operation.creates
        or "loc" in made.operation.parameters
    ):
        return None
    if getattr(op, "variable", None) is not function.root:
        return None
    cls, listed = made.operation.creates
    operation = replace(
        made.operation,
        code=f"rewriter.replaceOpWithNewOp<{cls}>({', '.join(filter(None, ['replaced', listed]))})",
        parameters={"replaced": OP, **made.operation.parameters},
        result=NONE,
        effect=made.operation.effect | Effect.ANNOUNCES,
        creates=None,
    )
    return Intrinsic(NONE, operation, [op, *made.operands], span=node.span)


def _bind_by_test(function: Function, usage: Usage, effects: EffectTable) -> bool:
    """A variable that is only used once a test of it has passed can have the type that passes."""
    for block in blocks_in(function):
        for at, node in enumerate(block):
            if not (isinstance(node, Assign) and node.value and len(node.targets) == 1):
                continue
            (variable,), value = node.targets, node.value
            tests = [usage.parent[one] for one in usage.loads[variable][:1]]
            if not usage.is_assigned_once(variable) or not is_operator(
                next(iter(tests), None), P.IS_INSTANCE, P.PRESENT
            ):
                continue
            test: Any = tests[0]
            wanted = _type_that_passes(test, variable)
            if wanted is None or not all(
                _is_of(one.type, wanted) for one in usage.loads[variable][1:]
            ):
                continue
            if _is_tested_next(block[at + 1 :], test, value, usage, effects) and _match_in_place(
                function, block, at, test, wanted
            ):
                return True
            if (
                test.primitive is P.IS_INSTANCE
                and usage.loads[variable][1:]
                and isinstance(present(variable.type), Op | Handle)
            ):
                variable.type = test.operands[0].type = Maybe(wanted)
                node.value = Operator(variable.type, P.DYN_CAST, [value], span=value.span)
                test.primitive, test.tested = P.PRESENT, ()
                return True
    return False


def _type_that_passes(test: Operator, variable: Variable) -> Type | None:
    if test.primitive is P.PRESENT:
        return present(variable.type)
    return test.tested[0] if len(test.tested) == 1 else None


def _is_of(type: Type, wanted: Type) -> bool:
    if isinstance(wanted, Op):
        return isinstance(type, Op) and spell(type) == spell(wanted)
    return is_a(type, wanted.cls) if isinstance(wanted, Handle) else not isinstance(type, Maybe)


def _is_tested_next(
    rest: list[Statement], test: Expr, value: Expr, usage: Usage, effects: EffectTable
) -> bool:
    for statement in rest:
        if isinstance(statement, If) and usage.covers(statement.test, test):
            return not effects.of(statement.test).flags & ~Effect.LOOKS_AROUND
        between = effects.of(statement)
        if (
            not isinstance(statement, Assign | Remark | If)
            or between.flags & ~Effect.LOOKS_AROUND
            or effects.may_disturb(between, value)
        ):
            return False
    return False


def _match_in_place(
    function: Function, block: list[Statement], at: int, test: Operator, wanted: Type
) -> bool:
    """`APInt x; if (!matchPattern(v, m_ConstantInt(&x)))`, with no optional in between."""
    node = block[at]
    assert isinstance(node, Assign)
    (variable,), value = node.targets, node.value
    match: Expr
    if (
        isinstance(value, Conditional)
        and isinstance(value.then, Load)
        and value.otherwise.type is NONE
    ):
        output = value.then.variable
        if not output.is_fixed or test.primitive is not P.PRESENT:
            return False
        match, variable.type = value.test, output.type
        substitute(function.body, output, variable)
        del block[at]
    elif (
        isinstance(value, Intrinsic)
        and is_intrinsic(value, "getConstantAttr")
        and wanted != Handle("IntegerAttr")
    ):
        variable.type, variable.is_fixed, node.value = wanted, True, None
        operation = Operation(
            "matchPattern(value, m_Constant(&attr))",
            {"value": VALUE, "attr": None},
            BOOL,
            mutates="attr",
        )
        match = Intrinsic(BOOL, operation, [value.operands[0], load(variable)], span=value.span)
    else:
        return False
    for statement in block:
        rewrite(statement, lambda one: match if one is test else one)
    return True


def _drop_needless_guards(block: list[Statement], effects: EffectTable, is_last: bool) -> None:
    """The insertion point need not be restored if nothing is built there afterwards."""
    for at, node in reversed(list(enumerate(block))):
        if isinstance(node, If):
            for branch in (node.then, node.otherwise):
                _drop_needless_guards(
                    branch, effects, is_last or isinstance(branch[-1:] and branch[-1], Return)
                )
        elif (
            isinstance(node, Scope)
            and is_last
            and not any(isinstance(x, Scope) for x in walk(*node.body))
        ):
            block[at : at + 1] = node.body
            continue
        is_last &= isinstance(node, Scope) or not effects.of(node).flags & Effect.BUILDS
