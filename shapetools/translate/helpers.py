"""A call of the user's own function, which becomes a static function for all its callers."""

import ast
import inspect
from types import FunctionType

from shapetools.translate import builders, return_lowering, rewriting
from shapetools.translate.arguments import bind_arguments, evaluated
from shapetools.translate.body import Body, Function, NotYetKnown
from shapetools.translate.code import Expr
from shapetools.translate.coercion import coerce
from shapetools.translate.constants import constant
from shapetools.translate.flow import Change, Progress
from shapetools.translate.sources import Untranslatable, mentions
from shapetools.translate.types import (
    NEVER,
    NONE,
    Incompatible,
    List,
    Static,
    Tuple,
    describe,
    owned,
    present,
    spell,
)
from shapetools.translate.variables import mutable_list, share

_OF_STD = ("apply", "exchange", "forward", "get", "invoke", "max", "min", "move", "next", "swap")


def declines(function: FunctionType) -> bool:
    return "decline" in function.__code__.co_names


def call_helper(
    body: Body, callee: FunctionType, call: ast.Call, is_returned: bool = False
) -> Expr:
    parameters = inspect.signature(callee, follow_wrapped=False).parameters
    if any(one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD) for one in parameters.values()):
        raise body.refusal(f"'{callee.__name__}' takes *args or **keywords; give it a list")
    required = sum(
        one.default is one.empty and one.kind is not one.KEYWORD_ONLY for one in parameters.values()
    )
    bound = bind_arguments(body, call, list(parameters), required)
    given = evaluated(body, bound)
    for name, parameter in parameters.items():
        if name not in given:
            if parameter.default is parameter.empty or isinstance(parameter.default, list):
                raise body.refusal(f"give '{callee.__name__}' its argument '{name}'")
            given[name] = constant(body, parameter.default)
    statics = {name: one.type for name, one in given.items() if isinstance(one.type, Static)}
    root = ""
    if is_returned:
        root = next((name for name, one in given.items() if return_lowering.is_root(body, one)), "")
        if not root:
            raise body.refusal(f"'{callee.__name__}' declines, so it must be given the matched op")
        return_lowering.require_no_change(body, "may decline")
    try:
        function = body.unit.helper(callee, statics, body.function.role if root else "helper", root)
        _grow_parameters(body, function, given)
        body.unit.translate(function)
    except Untranslatable as error:
        error.notes.append(f"{body.refusal('').place}: note: '{callee.__name__}' is called here")
        raise
    if function not in body.function.callees:
        body.function.callees.append(function)

    arguments = _passed_on(body, function)
    has_effect = _note_progress(body, function, call) if not root else False
    for name, variable in function.parameters.items():
        if variable.is_mutated:
            has_effect = True
            arguments.append(_by_reference(body, function, name, bound, given))
        else:
            value = (None if has_effect else given[name].uncopied) or given[name]
            is_default = name not in bound or value.code in ("true", "false")
            label = f"/*{variable.name}=*/" if is_default else ""
            arguments.append(label + coerce(body, value, variable.declared).code)
    # It may have put one list into another, or given it back.
    nests = any(
        one.is_mutated and "SmallVector" in spell(one.type)[1:].partition("<")[2]
        for one in function.parameters.values()
    )
    for name, node in bound.items():
        is_changed = name in function.parameters and function.parameters[name].is_mutated
        if function.result_is_shared or (nests and not is_changed):
            share(body, node)
    if function.result.type is NEVER and not root:
        raise NotYetKnown
    # Unqualified, a function of that name beside the class of an argument might be chosen.
    is_taken = function.symbol in body.unit.catalog.taken_names or function.symbol in _OF_STD
    symbol = f"::{function.symbol}" if is_taken else function.symbol
    code, type = f"{symbol}({', '.join(arguments)})", function.result.type
    return Expr(
        code,
        type,
        has_effect=has_effect or type is NONE,
        is_fresh=not function.result_is_shared,
        origin="container" if function.result.is_container else "",
    )


def _grow_parameters(body: Body, function: Function, given: dict[str, Expr]) -> None:
    for name, variable in function.parameters.items():
        try:
            body.grow(variable, owned(body.keep(given[name], variable).type))
        except Incompatible:
            raise body.refusal(
                f"'{name}' is {describe(given[name].type)} here and {describe(variable.type)} in"
                " another call, which no one C++ function can take; write two helpers"
            ) from None


def _passed_on(body: Body, function: Function) -> list[str]:
    if function.root:
        return ["rewriter", *(body.need(one) for one in function.needs & {"typeConverter"})]
    if "rewriter" in function.needs:
        if body.flow.point_has_moved and "loc" in function.needs:
            builders.prepare_to_build(body)
        passed = [body.rewriter]
    else:
        passed = [body.builder] if "builder" in function.needs else []
    if "deferred" in function.needs:
        body.flow.removals = None
    return passed + [
        body.need(one) for one in ("loc", "typeConverter", "deferred") if one in function.needs
    ]


def _note_progress(body: Body, function: Function, call: ast.Call) -> bool:
    progress, before = function.progress or Progress(), body.flow.progress
    if progress.is_clean:
        return False
    if "changed" in body.function.needs and progress.change is Change.PERHAPS:
        raise body.refusal(
            "it is not known whether this changes anything, and so whether the pattern"
            " applied; decline first where it would not"
        )
    if progress.change is Change.YES:
        rewriting.changes(body, is_edit=False)
    body.advance(progress)
    body.flow.point_has_moved |= function.moves_the_point
    if function.is_clean_if_nothing:
        body.flow.if_nothing = ast.unparse(call), before
    return True


def _by_reference(
    body: Body, function: Function, name: str, bound: dict[str, ast.expr], given: dict[str, Expr]
) -> str:
    """The helper changes this list, so both must have one type."""
    variable, node, value = function.parameters[name], bound[name], given[name]
    wanted = present(variable.type)
    assert isinstance(wanted, List)
    if value.is_fresh and not isinstance(node, ast.Name):
        return body.spill(coerce(body, value, wanted)).code
    others = [
        one
        for key, one in bound.items()
        if key != name
        and isinstance(present(given[key].type), List | Tuple)
        and not given[key].is_fresh
    ]
    if isinstance(node, ast.Name) and mentions(node.id, *others):
        raise body.refusal(f"'{node.id}' is passed twice, and changed; copy it with list(...)")
    return mutable_list(body, node, wanted.item).code
