"""Maps Python's names to variables. Assignments that can reach the same use share one."""

import ast
import functools
from dataclasses import replace

from shapetools.translate.frontend.body import AlreadyRefused, Body, NotYetKnown
from shapetools.translate.frontend.constants import constant
from shapetools.translate.frontend.expectations import suggest
from shapetools.translate.frontend.flow import Refused, path_of, path_of_name
from shapetools.translate.spelling import describe, spell
from shapetools.translate.syntax import find_all, stored_names
from shapetools.translate.tree import (
    Constant,
    Expr,
    Load,
    Operator,
    P,
    Variable,
    base_variable,
    is_operator,
)
from shapetools.translate.types import (
    NEVER,
    NONE,
    Dict,
    Incompatible,
    List,
    Static,
    Tuple,
    Type,
    known,
    list_type,
    may_be_none,
    present,
    python_of,
    stored,
)


def read(body: Body, name: str) -> Expr:
    binding = body.flow.names[name]
    if binding is Refused:
        raise AlreadyRefused
    if isinstance(binding, Static):
        return constant(body, binding.value)
    assert isinstance(binding, frozenset)
    variable = _united(body, name, {_representative(body, one) for one in binding})
    type = body.flow.facts.get(path_of_name(name), variable.type)
    if type is NONE:
        return Constant(NONE, span=body.span)
    if variable.is_mutated and isinstance(present(type), List | Dict | Tuple):
        type = variable.type if may_be_none(type) else present(variable.type)
    if type is NEVER:
        raise NotYetKnown
    return Load(type, variable, span=body.span)


def _representative(body: Body, variable: Variable) -> Variable:
    while ("united with", variable) in body.unit.remembered:
        variable = body.unit.remembered["united with", variable]
    return variable


def _united(body: Body, name: str, variables: set[Variable]) -> Variable:
    if len(variables) == 1:
        return variables.pop()
    if body.top.root in variables:
        raise body.refusal(f"'{name}' is the matched op; give the other value a new name")
    parameters = [one for scope in _scopes(body) for one in scope.function.parameters]
    # Widening depends on the order, so a tie is not left to the addresses in a set.
    defined = [one for one in body.unit.remembered.values() if isinstance(one, Variable)]
    ordered = [one for one in dict.fromkeys([*parameters, *defined]) if one in variables]
    first, *rest = sorted(ordered, key=lambda one: (one not in parameters, describe(one.type)))
    for other in rest:
        grow(body, first, other.type)
    for other in rest:
        first.is_mutated |= other.is_mutated
        body.unit.remembered["united with", other] = first
    body.unit.has_converged = False
    return first


def _scopes(body: Body) -> list[Body]:
    return [body, *(_scopes(body.outer) if body.outer else [])]


def shown(name: str) -> str:
    return "a temporary" if name.startswith("_") and "$" in name else f"'{name.partition('$')[0]}'"


def grow(body: Body, variable: Variable, type: Type) -> None:
    try:
        spell(type)
        body.grow(variable, type)
    except Incompatible:
        held = "" if variable.type is NEVER else f"both {describe(variable.type)} and "
        raise body.refusal(
            f"{shown(variable.name)} holds {held}{describe(type)}, which no one C++ type can;"
            " use two names"
        ) from None


def define(body: Body, target: ast.Name, type: Type) -> Variable:
    """The variable of this assignment, which the name now stands for."""
    name = target.id
    is_captured = name in captured_names(body.source.tree)
    parameters = (one for one in body.top.parameters if is_captured and one.name == name)
    is_own = body.outer is not None and name not in body.volatile
    key = (body.top, name) if is_captured and not is_own else (body.top, name, body.place(target))
    is_temporary = name.startswith("_") and "$" in name
    made = body.unit.remembered.setdefault(key, Variable(name, is_temporary=is_temporary))
    variable = _representative(body, made if is_own else next(parameters, made))
    if variable is body.top.root:
        raise body.refusal(f"'{name}' is the matched op; give the other value a new name")
    variable.is_shared = name in body.volatile
    grow(body, variable, type)
    bind(body, name, variable, stored(type))
    return variable


def bind(body: Body, name: str, variable: Variable, type: Type) -> None:
    forget(body, name)
    body.flow.names[name] = frozenset([variable])
    body.narrow(Load(type, variable), type)


def forget(body: Body, name: str) -> None:
    body.flow.forget(lambda path: name in path.names)


def forget_contents(body: Body) -> None:
    """After a call, which may have changed any list that is ever changed."""
    bindings = body.flow.names.items()
    changed = {
        name
        for name, binding in bindings
        if isinstance(binding, frozenset)
        and any(_representative(body, one).is_mutated for one in binding)
    }
    body.flow.forget(lambda path: len(path.structure) > 1 and path.names & changed)


@functools.lru_cache(256)
def captured_names(function: ast.FunctionDef) -> frozenset[str]:
    """Those that a nested function may read after they have been assigned again."""
    values = (one.value for one in find_all(ast.Assign, function))
    lambdas = (one for one in values if isinstance(one, ast.Lambda))
    nested: list[ast.AST] = [*find_all(ast.FunctionDef, function)[1:], *lambdas]
    return frozenset(name for node in nested for name in free_names(node))


def free_names(node: ast.AST) -> set[str]:
    own = {*stored_names(node), *(one.arg for one in find_all(ast.arg, node))}
    shared = {name for one in find_all(ast.Nonlocal, node) for name in one.names}
    return {one.id for one in find_all(ast.Name, node)} - own | shared


def kept(body: Body, value: Expr) -> Expr:
    """For a value that is stored, or looked at other than once from start to end."""
    if python_of(present(value.type)) == "iterator":
        raise body.refusal("an iterator is always true, and good for one loop; write list(...)")
    return value


def mutated(body: Body, target: Expr, type: Type = NEVER) -> Expr:
    """The list or dict `target`, which is about to be changed and to hold what `type` holds."""
    variable = base_variable(target)
    if variable is None:
        raise body.refusal("only a list in a local variable can be changed; build a new list")
    if python_of(present(target.type)) not in (None, "list"):
        raise body.refusal("this may be no list in Python; copy it with list(...)")
    if not variable.is_mutated:
        variable.is_mutated, body.unit.has_converged = True, False
    if type is NEVER and isinstance(inner := present(target.type), List):
        type = List(inner.item)
    grow(body, variable, _around(target, type))
    body.flow.forget(lambda path: len(path.structure) > 1 and variable.name in path.names)
    if fact := body.flow.facts.get(path_of_name(variable.name)):
        grown = variable.type if may_be_none(fact) else present(variable.type)
        body.flow.facts[path_of_name(variable.name)] = grown
    return _with_current_type(target)


def _around(target: Expr, type: Type) -> Type:
    """The type of the variable in which `target` has that type."""
    if not isinstance(target, Operator):
        return type
    whole, index = target.operands
    outer = present(whole.type)
    if isinstance(outer, Tuple):
        at = (known(index.type) or 0) % len(outer.items)
        items = *outer.items[:at], type, *outer.items[at + 1 :]
        return _around(whole, replace(outer, items=items))
    if isinstance(outer, Dict):
        return _around(whole, replace(outer, value=type))
    assert isinstance(outer, List)
    return _around(whole, List(type, python=outer.python))


def _with_current_type(target: Expr) -> Expr:
    if isinstance(target, Load):
        is_unsure = may_be_none(target.type)
        target.type = target.variable.type if is_unsure else present(target.variable.type)
        return target
    assert is_operator(target, P.INDEX)
    outer = present(_with_current_type(target.operands[0]).type)
    if isinstance(outer, Tuple):
        target.type = outer.items[known(target.operands[1].type) or 0]
    else:
        target.type = outer.value if isinstance(outer, Dict) else list_type(outer).item
    return target


def carry_over(body: Body, value: Expr, variable: Variable) -> None:
    """What is known of the parts of `value` holds of those of the variable, which it has become."""
    suggest(body, value, variable.type)
    old, new = path_of(value), path_of_name(variable.name)
    if old is None or not isinstance(value.type, List):
        return
    if variable.name in old.names | body.volatile:
        return
    for path, type in list(body.flow.facts.items()):
        if path.structure[1:2] == (old.structure,):
            structure = (path.structure[0], new.structure, *path.structure[2:])
            body.flow.facts[path._replace(structure=structure, names=path.names | new.names)] = type
