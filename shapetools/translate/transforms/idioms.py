"""Says with upstream's own functions what Python has to spell out."""

from dataclasses import replace

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.creation import plain_constant
from shapetools.translate.transforms.narrowing import narrow_variables
from shapetools.translate.tree import (
    Aggregate,
    Assign,
    Constant,
    Effect,
    Evaluate,
    Expr,
    For,
    Function,
    If,
    Intrinsic,
    Load,
    Operation,
    Operator,
    P,
    Return,
    Scope,
    Statement,
    blocks_in,
    cpp,
    having,
    is_intrinsic,
    is_operator,
    rewrite,
    walk,
)
from shapetools.translate.types import (
    ATTRIBUTE,
    BOOL,
    NONE,
    OP,
    VALUE,
    Int,
    List,
    Maybe,
    Tuple,
    known,
    numbers_of,
    present,
    spell,
)


def use_idioms(function: Function, effects: EffectTable) -> None:
    is_unedited = not effects.of_function(function).flags & Effect.EDITS
    has_adaptor = function.role == "folder" and is_unedited

    def in_expression(node: Expr) -> Expr:
        found = _emptiness(node) or _matcher(node) or _replacement(node, function) or node
        if has_adaptor:
            found = _by_adaptor(found, function) or _all_constants(found, function) or found
        return found

    _use_plain_constants(function, Usage(function))
    for statement in function.body:
        rewrite(statement, in_expression)
    narrow_variables(function, effects)
    for statement in function.body:
        rewrite(statement, lambda node: _constant_test(node) or node)
    for block in blocks_in(function):
        block[:] = (_appending(one) or one for one in block)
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
    match node:
        case Intrinsic(operands=[Intrinsic(operation=accessor, operands=[Load() as op]), *rest]):
            field, owner = accessor.field, accessor.parameters.get("op")
        case _:
            return None
    if not (
        field and (field.kind, field.arity) == ("operand", "one") and op.variable is function.root
    ):
        return None
    if owner is None or spell(owner) != spell(function.root_type):
        return None
    operation = Operation(f"adaptor.get{field.accessor}()", {}, Maybe(ATTRIBUTE), field=field)
    if node.operation.name == "getConstantAttr":
        return Intrinsic(node.type, operation, [])
    if node.operation.name != "matcher" and not node.operation.name.startswith("match_"):
        return None
    found = having(node, parameters={**node.operation.parameters, "value": Maybe(ATTRIBUTE)})
    return replace(found, operands=[Intrinsic(operation.result, operation, []), *rest])


def _all_constants(node: Expr, function: Function) -> Expr | None:
    """`[constants.lhs, constants.rhs]`."""
    only = function.root_type.only
    if not (only and isinstance(node, Aggregate) and isinstance(node.type, List) and node.items):
        return None
    fields = [
        one.operation.field for one in node.items if isinstance(one, Intrinsic) and not one.operands
    ]
    if len(fields) < len(node.items) or fields != only.of_kind("operand"):
        return None
    view = cpp("adaptor.getOperands()", List(Maybe(ATTRIBUTE), "array"))
    return Operator(node.type, P.COPY, [view], span=node.span)


def _constant_test(node: Expr) -> Expr | None:
    match node:
        case Operator(primitive=P.PRESENT, operands=[Intrinsic() as tested]) if is_intrinsic(
            tested, "getConstantAttr"
        ):
            operation = Operation("matchPattern(value, m_Constant())", {"value": VALUE}, BOOL)
            return Intrinsic(BOOL, operation, tested.operands, span=node.span)
    return None


def _appending(node: Statement) -> Statement | None:
    """A loop that appends each item."""
    match node:
        case For(
            targets=[item],
            body=[
                Evaluate(
                    value=Operator(primitive=P.APPEND, operands=[Load() as whole, Load() as added])
                )
            ],
        ):
            is_plain = (
                isinstance(whole.type, List)
                and not isinstance(item.type, Tuple)
                and "$" in item.name
            )
            if added.variable is item and is_plain and not is_operator(node.iterable, P.RANGE):
                return Evaluate(Operator(NONE, P.EXTEND, [whole, node.iterable]), span=node.span)
    return None


def _use_plain_constants(function: Function, usage: Usage) -> None:
    """A 0 or a 1 that only arith's ops take has a type for which the builder has the attribute."""
    for node in usage.nodes:
        if not (isinstance(node, Intrinsic) and node.operation.code.startswith("createConstant(")):
            continue
        holder, number = usage.parent[node], known(node.operands[1].type)
        uses = usage.loads[holder.targets[0]] if isinstance(holder, Assign) else []
        users = [usage.parent[one] for one in uses]
        if (
            number in (0, 1)
            and users
            and all(isinstance(x, Intrinsic) and _takes_signless(x) for x in users)
        ):
            node.operation, node.operands = (
                plain_constant(node.operation.built[0], number),
                node.operands[:1],
            )


def _takes_signless(user: Intrinsic) -> bool:
    names = [op.name for op in user.operation.built]
    return bool(names) and all(
        name.startswith(("arith.", "math.")) and name != "arith.select" for name in names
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
