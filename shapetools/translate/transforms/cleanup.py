"""Dead code elimination, and copy propagation for the temporaries that other transforms leave."""

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.spelling import spell
from shapetools.translate.traversal import assignments_in, blocks_in, children, rewrite, walk
from shapetools.translate.tree import (
    Assign,
    Effect,
    Evaluate,
    Expr,
    For,
    Function,
    If,
    Intrinsic,
    Lambda,
    Load,
    Node,
    Operator,
    P,
    Remark,
    Return,
    Scope,
    Statement,
    Variable,
    While,
    is_intrinsic,
    logical_not,
    variable_of,
)
from shapetools.translate.types import Dict, List, Maybe, is_borrowed, is_mutable, present


def clean_up(function: Function, effects: EffectTable) -> None:
    while any(step(function, Usage(function), effects) for step in (_drop_unused, _merge, _inline)):
        pass


def drop_preconditions(function: Function) -> None:
    """Shipped code takes it for granted that Python would not raise."""
    for block in blocks_in(function):
        block[:] = (
            x
            for x in block
            if not (isinstance(x, Evaluate) and is_intrinsic(x.value, "precondition"))
        )


def is_empty(block: list[Statement]) -> bool:
    return all(isinstance(one, Remark) for one in block)


def _drop_unused(function: Function, usage: Usage, effects: EffectTable) -> bool:
    has_changed = False
    for block in blocks_in(function):
        kept = [one for node in block for one in _without_unused(node, usage, effects)]
        has_changed |= kept != block
        block[:] = kept
    return has_changed


def _is_used(variable: Variable, usage: Usage) -> bool:
    return bool(usage.loads[variable]) or (variable.is_mutated and variable.is_shared)


def _without_unused(node: Statement, usage: Usage, effects: EffectTable) -> list[Statement]:
    match node:
        case Assign(value=value) if not any(_is_used(one, usage) for one in node.targets):
            return [] if isinstance(value, Lambda | None) else [Evaluate(value, span=node.span)]
        case Evaluate() if effects.of(node.value).is_pure:
            return []
        case Evaluate(value=Operator() as value) if value.primitive not in (P.AND, P.OR):
            if effects.of_one(value).is_pure:
                return [Evaluate(one, span=node.span) for one in value.operands]
        case If() if is_empty(node.then):
            if is_empty(node.otherwise):
                return [Evaluate(node.test, span=node.span)]
            return [If(logical_not(node.test), node.otherwise, span=node.span)]
        case For() if is_empty(node.body) and not any(usage.loads[one] for one in node.targets):
            return [Evaluate(node.iterable, span=node.span)]
    return [node]


def substitute(nodes: list[Statement], old: Variable, new: Variable) -> None:
    for node in walk(*nodes):
        if isinstance(node, Load) and node.variable is old:
            node.variable = new
        elif isinstance(node, Assign | For):
            node.targets = [new if one is old else one for one in node.targets]
    new.is_mutated |= old.is_mutated and not old.is_temporary
    new.is_fixed |= old.is_fixed


def _merge(function: Function, usage: Usage, effects: EffectTable) -> bool:
    """`x = temporary` at its last use: it may as well be `x` from the start."""
    for block, at, new, value in assignments_in(function):
        old = variable_of(value)
        if not (old and old.is_temporary and usage.definitions[old]):
            continue
        first, *_, last = usage.occurrences(old)
        starts = [usage.covers(one, first) for one in block[:at]]
        if last is not value or not any(starts) or not _can_be(old, new):
            continue
        between = block[starts.index(True) : at]
        overlaps = any(usage.covers(one, use) for one in between for use in usage.occurrences(new))
        is_observed = not usage.is_assigned_once(new) and usage.is_captured(new)
        if not (overlaps or is_observed or isinstance(first, For)):
            del block[at]
            substitute(between, old, new)
            new.is_mutated |= old.is_mutated
            return True
    return False


def _can_be(old: Variable, new: Variable) -> bool:
    if spell(old.type) == spell(new.type):
        return True
    if old.is_fixed or (isinstance(new.type, Maybe) and old.is_mutated):
        return False
    kinds = {type(present(one.type)) for one in (old, new)}
    return not old.is_mutated or (kinds in ({List}, {Dict}) and not is_borrowed(new.type))


def _inline(function: Function, usage: Usage, effects: EffectTable) -> bool:
    """A temporary that is read once, by the next statement, or that is only another name."""
    for block, at, variable, value in assignments_in(function):
        if not variable.is_temporary or not usage.is_constant(variable) or variable.is_fixed:
            continue
        loads = usage.loads[variable]
        is_alias = isinstance(value, Load) and not any(
            value.variable in effects.of_one(one).writes for one in usage.while_live(variable)
        )
        following = block[at + 1] if at + 1 < len(block) else None
        following = following.body[0] if isinstance(following, Scope) else following
        reader = following if len(loads) == 1 else None
        if is_alias or (reader and _may_move(value, loads[0], reader, usage, effects)):
            del block[at]
            _replace_loads(function, loads, value)
            return True
    return False


def _replace_loads(function: Function, loads: list[Load], value: Expr) -> None:
    for statement in function.body:
        rewrite(statement, lambda one: _in_place_of(one, value) if one in loads else one)


def _in_place_of(use: Expr, value: Expr) -> Expr:
    if isinstance(value, Load):
        return Load(use.type, value.variable, span=use.span)
    changes_kind = isinstance(value, Operator) and type(use.type) is not type(value.type)
    if (isinstance(value, Intrinsic) or changes_kind) and not is_mutable(value.type):
        value.type = use.type
    return value


def _may_move(
    value: Expr, use: Load, statement: Statement, usage: Usage, effects: EffectTable
) -> bool:
    head = next(children(statement), None)
    if isinstance(statement, While | Scope) or head is None or not usage.covers(head, use):
        return False
    inside = [one for one in usage.ancestors(use) if usage.covers(head, one)]
    if any(isinstance(one, Lambda) or _repeats_operands(one) for one in inside):
        return False
    if not effects.of(value).is_pure:
        is_replacement = len(inside) == 1 and is_intrinsic(head, "replace")
        return (head is use and isinstance(statement, Assign | Return | If)) or is_replacement
    would_dangle = is_mutable(value.type) and (head is not use or isinstance(value.type, Maybe))
    if isinstance(statement, For) and would_dangle:
        return False
    beside = (one for one in walk(head) if isinstance(one, Expr) and not usage.covers(one, use))
    others = effects.of(*beside)
    has_effects = others.flags & ~Effect.LOOKS_AROUND or others.writes
    return not (has_effects and effects.may_disturb(others, value))


def _repeats_operands(node: Node) -> bool:
    if not isinstance(node, Intrinsic):
        return False
    names = [hole.name for hole in node.operation.template.holes]
    return len(names) > len(set(names)) or "[&]" in node.operation.code
