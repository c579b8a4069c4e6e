"""Chooses how variables are stored: views instead of copies, and 64 bits where they suffice."""

from dataclasses import replace

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.analysis.widths import narrowable
from shapetools.translate.spelling import may_be_const, spell
from shapetools.translate.traversal import children, replace_child, rewrite, walk, with_nested
from shapetools.translate.tree import (
    Assign,
    Call,
    Conditional,
    Effect,
    Expr,
    For,
    Function,
    Intrinsic,
    Load,
    P,
    Statement,
    Variable,
    is_operator,
)
from shapetools.translate.types import (
    INT64,
    Form,
    Int,
    List,
    Maybe,
    Tuple,
    Type,
    form_of,
    is_a,
    is_borrowed,
)


def narrow_integers(functions: list[Function]) -> None:
    for holder in narrowable(functions):
        holder.type = _clamped(holder.type)


def _clamped(type: Type) -> Type:
    match type:
        case Int(is_big=True):
            return Int(*(min(max(one, INT64.low), INT64.high) for one in (type.low, type.high)))
        case Maybe():
            return Maybe(_clamped(type.inner))
        case List():
            return replace(type, item=_clamped(type.item))
        case Tuple():
            return replace(type, items=tuple(map(_clamped, type.items)))
    return type


def use_views(function: Function, effects: EffectTable) -> None:
    usage = Usage(function)
    for inner in with_nested([function]):
        for parameter in inner.parameters:
            type = parameter.type
            if isinstance(type, List) and usage.is_constant(parameter) and may_be_const(type):
                is_range = spell(type.item) in ("Value", "Type")
                parameter.type = replace(type, form="range" if is_range else "array", spelling="")
    for node in usage.nodes:
        if isinstance(node, Assign) and node.value and len(node.targets) == 1:
            _keep_the_view(node.targets[0], node.value, usage, effects)
    for node in usage.nodes:
        if isinstance(node, Statement):
            _drop_copies(node, effects)


def _view_in(value: Expr, usage: Usage) -> List | None:
    """The list of the IR that it is a copy of, or of a part of which."""
    if is_operator(value, P.COPY, P.SLICE):
        return _view_in(value.operands[0], usage)
    type: Type | None = None
    if isinstance(value, Load) and usage.is_constant(value.variable):
        type = value.variable.type
    elif isinstance(value, Intrinsic):
        type = value.operation.result
    views: tuple[Form, ...] = ("array", "range")
    return type if isinstance(type, List) and type.form in views else None


def _keep_the_view(variable: Variable, value: Expr, usage: Usage, effects: EffectTable) -> None:
    view, type = _view_in(value, usage), variable.type
    if not (view and isinstance(type, List) and usage.is_constant(variable)) or variable.is_fixed:
        return
    is_range = view.form == "range" and (is_a(type.item, "Value") or is_a(type.item, "Type"))
    if spell(view.item) != spell(type.item) and not is_range:
        return
    later = [effects.of_one(node) for node in usage.while_live(variable)]
    sources = {node.variable for node in walk(value) if isinstance(node, Load)}
    is_of_a_list = any(isinstance(one.type, List) for one in sources)
    if not ((view.form == "range" or is_of_a_list) and any(x.flags & Effect.EDITS for x in later)):
        variable.type = replace(view, spelling="")


def _drop_copies(statement: Statement, effects: EffectTable) -> None:
    """A list needs no copy for a statement that does not change it."""
    head = next(children(statement), None)
    if not isinstance(head, Expr):
        return
    during = effects.of(statement if isinstance(statement, For) else head)
    is_a_view = isinstance(statement, Assign) and is_borrowed(statement.targets[0].type)
    choices = (node for node in walk(head) if isinstance(node, Conditional))
    passed_on = {one for node in choices for one in (node.then, node.otherwise)}
    changed = {
        one
        for node in walk(head)
        if isinstance(node, Call)
        for one, parameter in zip(node.operands, node.function.parameters, strict=True)
        if parameter.is_mutated
    }

    def without_copy(node: Expr) -> Expr:
        if not is_operator(node, P.COPY) or node in changed:
            return node
        (source,) = node.operands
        may_dangle = during.flags & Effect.EDITS and _may_be_a_view(source)
        is_needed = may_dangle or node in passed_on or effects.may_disturb(during, source)
        return node if is_needed and not is_a_view else source

    rewrite(head, without_copy)
    replace_child(statement, head, without_copy(head))


def _may_be_a_view(value: Expr) -> bool:
    return any(isinstance(x, Load) and form_of(x.variable.type) == "range" for x in walk(value))
