"""Peephole rewrites to upstream's idioms, such as `empty()`, matchers and `replaceOpWithNewOp`."""

from dataclasses import replace

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.creation import creation, plain_constant
from shapetools.translate.spelling import spell
from shapetools.translate.transforms.narrowing import narrow_variables
from shapetools.translate.traversal import blocks_in, rewrite, walk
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
    Node,
    Operation,
    Operator,
    P,
    Return,
    Scope,
    Statement,
    cpp,
    having,
    is_intrinsic,
    is_load_of,
    is_operator,
    logical_not,
    variable_of,
)
from shapetools.translate.types import (
    ATTRIBUTE,
    BOOL,
    INT64,
    NONE,
    OP,
    VALUE,
    Int,
    List,
    Maybe,
    Tuple,
    form_of,
    known,
    numbers_of,
    present,
)


def use_idioms(function: Function, effects: EffectTable) -> None:
    is_unedited = not effects.of_function(function).flags & Effect.EDITS
    has_adaptor = function.role == "folder" and is_unedited

    def in_expression(node: Expr) -> Expr:
        found = (
            _index_constant(node)
            or _emptiness(node)
            or _matcher(node)
            or _replacement(node, function)
            or node
        )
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


def _emptiness(node: Expr) -> Expr | None:
    """`len(x) == 0` and its like."""
    if not isinstance(node, Operator) or len(node.operands) != 2:
        return None
    size, count = node.operands
    if not (is_operator(size, P.LEN) and isinstance(count, Constant)):
        return None
    is_empty = Operator(BOOL, P.IS_EMPTY, size.operands, span=node.span)
    relation = node.primitive, count.value
    if relation in ((P.EQ, 0), (P.LT, 1), (P.LE, 0)):
        return is_empty
    if relation in ((P.GT, 0), (P.GE, 1)):
        return replace(logical_not(is_empty), span=node.span)
    is_linked = form_of(present(size.operands[0].type)) == "references"
    return replace(is_empty, primitive=P.IS_SINGLE) if relation == (P.EQ, 1) and is_linked else None


def _matcher(node: Expr) -> Expr | None:
    """`constant_int(x) == 0`, where upstream's matchers take the type of `x`."""
    if not is_operator(node, P.EQ):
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
    if not field or (field.kind, field.arity) != ("operand", "one"):
        return None
    if (
        op.variable is not function.root
        or owner is None
        or spell(owner) != spell(function.root_type)
    ):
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
    fields = [x.operation.field for x in node.items if isinstance(x, Intrinsic) and not x.operands]
    if len(fields) < len(node.items) or fields != only.of_kind("operand"):
        return None
    view = cpp("adaptor.getOperands()", List(Maybe(ATTRIBUTE), "array"))
    return Operator(node.type, P.COPY, [view], span=node.span)


def _constant_test(node: Expr) -> Expr | None:
    if is_operator(node, P.PRESENT) and is_intrinsic(tested := node.operands[0], "getConstantAttr"):
        operation = Operation("matchPattern(value, m_Constant())", {"value": VALUE}, BOOL)
        return Intrinsic(BOOL, operation, tested.operands, span=node.span)
    return None


def _index_constant(node: Expr) -> Expr | None:
    match node:
        case Intrinsic(operands=[Expr(type=Int())]) if (
            node.operation.name == "get_value_or_create_constant_index_op"
        ):
            operation = creation(
                node.operation.built[0], "arith::ConstantIndexOp", "value", {"value": INT64}
            )
            return replace(node, operation=operation)
    return None


def _appending(node: Statement) -> Statement | None:
    """A loop that appends each item."""
    match node:
        case For(targets=[item], body=[Evaluate(value=Operator(primitive=P.APPEND) as append)]):
            whole, added = append.operands
            is_list = isinstance(whole, Load) and isinstance(whole.type, List)
            is_plain = is_list and not isinstance(item.type, Tuple) and "$" in item.name
            if is_load_of(added, item) and is_plain and not is_operator(node.iterable, P.RANGE):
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
        if number in (0, 1) and users and all(map(_takes_signless, users)):
            node.operation = plain_constant(node.operation.built[0], number)
            node.operands = node.operands[:1]


def _takes_signless(user: Node | None) -> bool:
    names = {op.name for op in user.operation.built} if isinstance(user, Intrinsic) else set()
    is_arithmetic = all(name.startswith(("arith.", "math.")) for name in names)
    return bool(names) and is_arithmetic and "arith.select" not in names


def _replacement(node: Expr, function: Function) -> Expr | None:
    """`replaceOpWithNewOp` builds at the location of the op that it replaces."""
    if not is_intrinsic(node, "replace"):
        return None
    op, made = node.operands
    if not isinstance(made, Intrinsic) or not made.operation.creates:
        return None
    if "loc" in made.operation.parameters or variable_of(op) is not function.root:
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
                returns = bool(branch) and isinstance(branch[-1], Return)
                _drop_needless_guards(branch, effects, is_last or returns)
        elif isinstance(node, Scope) and is_last and not _has_scope(node.body):
            block[at : at + 1] = node.body
            continue
        is_last &= isinstance(node, Scope) or not effects.of(node).flags & Effect.BUILDS


def _has_scope(block: list[Statement]) -> bool:
    return any(isinstance(node, Scope) for node in walk(*block))
