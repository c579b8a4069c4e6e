"""Removes what is never used, and the temporaries that other transforms have left."""

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.tree import (
    Assign,
    Constant,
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
    blocks_in,
    children,
    rewrite,
    walk,
)
from shapetools.translate.types import BOOL, Dict, List, Maybe, is_mutable, present, spell


def clean_up(function: Function, effects: EffectTable) -> None:
    while any(step(function, Usage(function), effects) for step in (_drop_unused, _merge, _inline)):
        pass


def is_empty(block: list[Statement]) -> bool:
    return all(isinstance(one, Remark) for one in block)


def _drop_unused(function: Function, usage: Usage, effects: EffectTable) -> bool:
    has_changed = False
    for block in blocks_in(function):
        kept = [one for node in block for one in _without_unused(node, usage, effects)]
        has_changed |= kept != block
        block[:] = kept
    return has_changed


def _without_unused(node: Statement, usage: Usage, effects: EffectTable) -> list[Statement]:
    match node:
        case Assign() if not any(
            usage.loads[one] or (one.is_mutated and one.is_shared) for one in node.targets
        ):
            is_needed = node.value and not isinstance(node.value, Lambda)
            return [Evaluate(node.value, span=node.span)] if node.value and is_needed else []
        case Evaluate() if effects.of(node.value).is_pure:
            return []
        case Evaluate(value=Operator() as value) if effects.of_one(
            value
        ).is_pure and value.primitive not in (P.AND, P.OR):
            return [Evaluate(one, span=node.span) for one in value.operands]
        case If() if is_empty(node.then):
            if is_empty(node.otherwise):
                return [Evaluate(node.test, span=node.span)]
            return [If(Operator(BOOL, P.NOT, [node.test]), node.otherwise, span=node.span)]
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
    for block in blocks_in(function):
        for at, node in enumerate(block):
            if not (
                isinstance(node, Assign) and len(node.targets) == 1 and isinstance(node.value, Load)
            ):
                continue
            old, (new,) = node.value.variable, node.targets
            first, *_, last = usage.occurrences(old) if usage.definitions[old] else [node.value] * 2
            starts = [usage.covers(one, first) for one in block[:at]]
            if (
                not old.is_temporary
                or last is not node.value
                or not any(starts)
                or not _can_be(old, new)
            ):
                continue
            between = block[starts.index(True) : at]
            is_clear = not any(
                usage.covers(one, use) for one in between for use in usage.occurrences(new)
            )
            is_bound = any(
                isinstance(one, For) or len(getattr(one, "targets", ())) > 1
                for one in usage.definitions[old]
            )
            if (
                is_clear
                and (usage.is_assigned_once(new) or not usage.is_captured(new))
                and not (is_bound and isinstance(first, For))
            ):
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
    return not old.is_mutated or (
        kinds in ({List}, {Dict}) and getattr(new.type, "form", "vector") == "vector"
    )


def _inline(function: Function, usage: Usage, effects: EffectTable) -> bool:
    """A temporary that is read once, by the next statement, or that is only another name."""
    for block in blocks_in(function):
        for at, node in enumerate(block):
            if not (isinstance(node, Assign) and node.value and len(node.targets) == 1):
                continue
            (variable,), value = node.targets, node.value
            if not variable.is_temporary or not usage.is_constant(variable) or variable.is_fixed:
                continue
            loads = usage.loads[variable]
            is_alias = isinstance(value, Load) and not any(
                value.variable in effects.of_one(one).writes for one in usage.while_live(variable)
            )
            following = block[at + 1] if at + 1 < len(block) else None
            following = following.body[0] if isinstance(following, Scope) else following
            if is_alias or (
                len(loads) == 1
                and following
                and _may_move(value, loads[0], following, usage, effects)
            ):
                del block[at]
                for statement in function.body:
                    rewrite(
                        statement, lambda one: _in_place_of(one, value) if one in loads else one
                    )
                return True
    return False


def _in_place_of(use: Expr, value: Expr) -> Expr:
    if isinstance(value, Load):
        return Load(use.type, value.variable, span=use.span)
    if (
        isinstance(value, Intrinsic | Operator)
        and not is_mutable(value.type)
        and not isinstance(value, Constant)
    ):
        value.type = (
            use.type
            if type(use.type) is not type(value.type) or isinstance(value, Intrinsic)
            else value.type
        )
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
    own = effects.of(value)
    if not own.is_pure:
        is_replacement = (
            len(inside) == 1 and getattr(getattr(head, "operation", 0), "name", "") == "replace"
        )
        return (head is use and isinstance(statement, Assign | Return | If)) or is_replacement
    if (
        isinstance(statement, For)
        and is_mutable(value.type)
        and (head is not use or isinstance(value.type, Maybe))
    ):
        return False
    earlier: list[Node] = [
        one
        for one in walk(head)
        if usage.end[one] <= usage.start[use] or not usage.covers(one, use)
    ]
    others = effects.of(
        *(one for one in earlier if isinstance(one, Expr) and not usage.covers(one, use))
    )
    return not (others.flags & ~Effect.LOOKS_AROUND or others.writes) or not effects.may_disturb(
        others, value
    )


def _repeats_operands(node: Node) -> bool:
    if not isinstance(node, Intrinsic):
        return False
    names = [hole.name for hole in node.operation.template.holes]
    return len(names) > len(set(names)) or "[&]" in node.operation.code
