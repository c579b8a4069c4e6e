"""Translates calls of the user's functions, with one specialization for all callers that fit."""

import ast
import inspect
from collections.abc import Sequence as Many
from dataclasses import replace
from types import FunctionType
from typing import TypeGuard

from shapetools.translate.frontend.arguments import bind_arguments, evaluated, in_source_order
from shapetools.translate.frontend.body import AlreadyRefused, Body, Done, Local, NotYetKnown, Steps
from shapetools.translate.frontend.constants import constant
from shapetools.translate.frontend.expectations import suggest
from shapetools.translate.frontend.variables import forget_contents, grow, kept, mutated
from shapetools.translate.lattice import join
from shapetools.translate.sources import Source
from shapetools.translate.spelling import describe
from shapetools.translate.syntax import parameter_names, quoted_at
from shapetools.translate.tree import (
    Call,
    Effect,
    Expr,
    Function,
    Load,
    Variable,
    base_variable,
    is_load_of,
)
from shapetools.translate.types import (
    LOGICAL_RESULT,
    NEVER,
    Closure,
    Incompatible,
    List,
    Maybe,
    Op,
    Static,
    Tuple,
    Type,
    is_template_parameter,
    known_op,
    owned,
    present,
)


def declines(function: object) -> TypeGuard[FunctionType]:
    return isinstance(function, FunctionType) and "decline" in function.__code__.co_names


def passed(type: Type, is_to_template: bool = True) -> Type:
    """A helper that is given an op of the root's class is a template too."""
    if isinstance(type, Maybe):
        return Maybe(passed(type.inner, is_to_template))
    if isinstance(held := owned(type), List):
        return replace(held, item=passed(held.item, is_to_template=False))
    if isinstance(held, Tuple):
        return replace(held, items=tuple(passed(one, is_to_template=False) for one in held.items))
    is_plain = isinstance(held, Op) and not (is_to_template and is_template_parameter(held))
    return replace(held, is_like_root=False) if isinstance(held, Op) and is_plain else held


def call_helper(
    body: Body, callee: FunctionType, call: ast.Call, is_returned: bool = False
) -> Expr:
    """One that `is_returned` declines for its caller."""
    parameters = inspect.signature(callee, follow_wrapped=False).parameters
    if any(one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD) for one in parameters.values()):
        raise body.refusal(f"'{callee.__name__}' takes *args or **keywords; give it a list")
    positional = (one for one in parameters.values() if one.kind is not one.KEYWORD_ONLY)
    required = sum(one.default is one.empty for one in positional)
    given = evaluated(body, bind_arguments(body, call, list(parameters), required))
    steps = Steps(body)
    for name, parameter in parameters.items():
        if name not in given:
            is_shared = isinstance(parameter.default, list | dict | set)
            if is_shared or parameter.default is parameter.empty:
                raise body.refusal(f"give '{callee.__name__}' its argument '{name}'")
            given[name] = constant(body, parameter.default)
    in_source_order(steps, given, list(parameters))
    statics = {name: one.type for name, one in given.items() if isinstance(one.type, Static)}
    for name, type in statics.items():
        steps.flattened(given.pop(name))
        if isinstance(type.value, Local):
            raise body.refusal(f"{describe(type)} cannot be passed on; use it in this function")
    root = ""
    if is_returned:
        roots = (name for name, one in given.items() if is_load_of(one, body.function.root))
        if not (root := next(roots, "")):
            raise body.refusal(f"'{callee.__name__}' declines, so it must be given the matched op")
    operands = [kept(body, given[name]) for name in parameters if name in given]
    function = _specialization(body, callee, statics, root, operands)
    _grow_parameters(body, function, operands)
    before = len(body.unit.refusals)
    body.translate(function)
    if body.unit.refusals[before:]:
        body.unit.refused.add(function)
    for error in body.unit.refusals[before:]:
        error.notes.append(f"{body.refusal('').place}: note: '{callee.__name__}' is called here")
    if function in body.unit.refused and body.unit.goes_past_refusals:
        raise AlreadyRefused
    return steps.giving(_called(body, steps, function, operands, None))


def call_method(body: Body, method: FunctionType, owner: Expr, call: ast.Call) -> Expr:
    arguments = [quoted_at(Done(owner), call), *call.args]
    return call_helper(body, method, quoted_at(ast.Call(call.func, arguments, call.keywords), call))


def _specialization(
    body: Body, callee: FunctionType, statics: dict[str, Static], root: str, operands: list[Expr]
) -> Function:
    role = body.function.role if root else "helper"
    generic = tuple(
        is_template_parameter(one.type) and known_op(present(one.type)).kinds for one in operands
    )
    known = body.unit.helpers.setdefault((callee, role, root, generic, *statics.items()), [])
    if found := next((one for one in known if _fit(one, operands)), None):
        return found
    if len(known) > 8:
        raise body.refusal(f"'{callee.__name__}' is called with ever new types; write two helpers")
    source = Source(callee)
    variables = {x: Variable(x) for x in parameter_names(source.tree) if x not in statics}
    function = Function(source.tree.name, source, role, list(variables.values()))
    function.root, function.docstring = variables.get(root), source.docstring
    known.append(function)
    body.unit.statics[function], body.unit.has_converged = statics, False
    return function


def _grow_parameters(body: Body, function: Function, operands: Many[Expr]) -> None:
    for variable, operand in zip(function.parameters, operands, strict=True):
        grow(body, variable, passed(operand.type))
        suggest(body, operand, variable.type)


def call_closure(body: Body, closure: Expr, call: ast.Call) -> Expr:
    assert isinstance(closure.type, Closure)
    function, steps = closure.type.function, Steps(body)
    names = [one.name for one in function.parameters]
    given = evaluated(body, bind_arguments(body, call, names))
    in_source_order(steps, given, names)
    for one in given.values():
        if isinstance(one.type, Static):
            raise body.refusal(f"a nested function cannot take {describe(one.type)}; move it out")
    operands = [kept(body, given[name]) for name in names]
    if not _fit(function, operands) and function not in body.unit.inlined:
        body.unit.inlined.add(function)
        body.unit.has_converged = False
    _grow_parameters(body, function, operands)
    return steps.giving(_called(body, steps, function, operands, closure))


def _called(
    body: Body, steps: Steps, function: Function, operands: list[Expr], closure: Expr | None
) -> Expr:
    for at, variable in enumerate(function.parameters):
        if variable.is_mutated:
            operands[at] = _by_reference(body, steps, variable, operands[at])
    is_editing = closure is not None or function in body.unit.editing
    body.note(Effect.BUILDS)
    if is_editing and (closure is None or body.top in body.unit.editing or not body.top.is_rule):
        body.note(Effect.EDITS)
    forget_contents(body)
    type = LOGICAL_RESULT if function.root else function.result.type
    if type is NEVER:
        raise AlreadyRefused if body.unit.goes_past_refusals else NotYetKnown
    return Call(type, function, operands, closure, span=body.span)


def _by_reference(body: Body, steps: Steps, parameter: Variable, operand: Expr) -> Expr:
    """The callee changes this list, so both must have one type."""
    if base_variable(operand) is None:
        operand = steps.spilled(operand)
        assert isinstance(operand, Load)
        operand.variable.type, operand.variable.is_mutated = parameter.type, True
        return operand
    wanted = parameter.type if isinstance(operand, Load) else present(parameter.type)
    operand = mutated(body, operand, wanted)
    variable = base_variable(operand)
    assert variable
    grow(body, parameter, variable.type if isinstance(operand, Load) else operand.type)
    return operand


def _fit(function: Function, operands: list[Expr]) -> bool:
    try:
        for variable, operand in zip(function.parameters, operands, strict=True):
            join(variable.type, passed(operand.type))
    except Incompatible:
        return False
    return True
