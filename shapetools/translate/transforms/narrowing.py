"""Turns `isa` followed by `cast` into one `dyn_cast`, whose result the later uses read."""

import re

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.spelling import spell
from shapetools.translate.transforms.cleanup import substitute
from shapetools.translate.traversal import assignments_in, blocks_in, replace_child, rewrite
from shapetools.translate.tree import (
    Assign,
    Call,
    Conditional,
    Effect,
    Expr,
    Function,
    If,
    Intrinsic,
    Lambda,
    Load,
    Node,
    Operation,
    Operator,
    P,
    Remark,
    Statement,
    Variable,
    is_intrinsic,
    is_operator,
    load,
    variable_of,
)
from shapetools.translate.types import BOOL, NONE, VALUE, Handle, Maybe, Op, Type, is_a, present


def narrow_variables(function: Function, effects: EffectTable) -> None:
    while _bind_by_test(function, Usage(function), effects):
        pass
    while _name_a_cast(function, Usage(function)):
        pass


def _name_a_cast(function: Function, usage: Usage) -> bool:
    """`auto y = dyn_cast<T>(x)`, for an `isa<T>(x)` that a `cast<T>(x)` would follow."""
    for block in blocks_in(function):
        for at, node in enumerate(block):
            for test in usage.inside(node.test) if isinstance(node, If) else ():
                if isinstance(test, Operator) and (uses := _uses_after(test, block, node, usage)):
                    block.insert(at, _cast_for(test, uses, is_first=_is_first(test, node, usage)))
                    return True
    return False


def _uses_after(
    test: Operator, block: list[Statement], node: Statement, usage: Usage
) -> list[Load]:
    """Those that need the class which it tests for."""
    variable = variable_of(test.operands[0])
    if test.primitive is not P.IS_INSTANCE or len(test.tested) != 1 or not variable:
        return []
    if any(isinstance(one, Lambda) and usage.covers(node, one) for one in usage.ancestors(test)):
        return []
    if not isinstance(present(variable.type), Op | Handle) or not usage.is_constant(variable):
        return []
    (wanted,) = test.tested
    if spell(wanted) == "IntegerAttr":  # It may be a BoolAttr, which takes a function of ours.
        return []
    rest = range(usage.end[test], usage.end[block[-1]])
    later = (one for one in usage.loads[variable] if usage.start[one] in rest)
    return [x for x in later if _is_of(x.type, wanted) and _needs_cast(x, usage.parent[x])]


def _needs_cast(use: Load, user: Node | None) -> bool:
    wanted: Type | None = None
    if isinstance(user, Intrinsic):
        wanted = list(user.operation.parameters.values())[user.operands.index(use)]
    elif isinstance(user, Call) and use in user.operands:
        wanted = user.function.parameters[user.operands.index(use)].type
    elif is_operator(user, P.APPEND, P.CONVERT) or isinstance(user, Assign):
        wanted = use.type
    wanted, have = wanted and present(wanted), present(use.variable.type)
    if isinstance(wanted, Handle):
        return isinstance(have, Handle) and not is_a(have, wanted.cls)
    return isinstance(wanted, Op) and spell(wanted) not in ("Operation *", spell(have))


def _is_first(test: Expr, node: Statement, usage: Usage) -> bool:
    before = usage.nodes[usage.start[node] : usage.start[test]]
    return not any(isinstance(one, Load) for one in before)


def _cast_for(test: Operator, uses: list[Load], is_first: bool) -> Assign:
    (subject,), (wanted,) = test.operands, test.tested
    assert isinstance(subject, Load)
    name = re.sub(r"Argument$", "Arg", spell(wanted).rpartition(":")[2]).replace("OpTy", "sameOp")
    cast = Variable(f"{name}$", Maybe(wanted), is_temporary=True)
    source = subject if is_first else load(subject.variable)  # It may still be null up there.
    for use in uses:
        use.variable = cast
    test.primitive, test.tested, test.operands = P.PRESENT, (), [load(cast)]
    return Assign([cast], Operator(cast.type, P.DYN_CAST, [source]), span=test.span)


def _bind_by_test(function: Function, usage: Usage, effects: EffectTable) -> bool:
    """A variable that is only used once a test of it has passed can have the type that passes."""
    for block, at, variable, value in assignments_in(function):
        if not usage.is_assigned_once(variable) or not usage.loads[variable]:
            continue
        first, *later = usage.loads[variable]
        if not is_operator(test := usage.parent[first], P.IS_INSTANCE, P.PRESENT):
            continue
        wanted = _type_that_passes(test, variable)
        if wanted is None or not all(_is_of(one.type, wanted) for one in later):
            continue
        is_next = _is_tested_next(block[at + 1 :], test, value, usage, effects)
        if is_next and _match_in_place(function, block, at, test, wanted):
            return True
        is_castable = isinstance(present(variable.type), Op | Handle)
        if test.primitive is P.IS_INSTANCE and later and is_castable:
            variable.type = test.operands[0].type = Maybe(wanted)
            cast = Operator(variable.type, P.DYN_CAST, [value], span=value.span)
            replace_child(block[at], value, cast)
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
        if not isinstance(statement, Assign | Remark | If) or between.flags & ~Effect.LOOKS_AROUND:
            return False
        if effects.may_disturb(between, value):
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
    if isinstance(value, Conditional) and value.otherwise.type is NONE:
        output = variable_of(value.then)
        if not output or not output.is_fixed or test.primitive is not P.PRESENT:
            return False
        match, variable.type = value.test, output.type
        substitute(function.body, output, variable)
        del block[at]
    elif is_intrinsic(value, "getConstantAttr") and spell(wanted) != "IntegerAttr":
        variable.type, variable.is_fixed, node.value = wanted, True, None
        code = "matchPattern(value, m_Constant(&attr))"
        operation = Operation(code, {"value": VALUE, "attr": None}, BOOL, mutates="attr")
        match = Intrinsic(BOOL, operation, [value.operands[0], load(variable)], span=value.span)
    else:
        return False
    for statement in block:
        rewrite(statement, lambda one: match if one is test else one)
    return True
