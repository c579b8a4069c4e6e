"""Python's names, which last for the whole function, as C++ variables, which have a scope."""

import ast
from typing import Any

from shapetools.translate.body import Body, NotYetKnown
from shapetools.translate.code import PREFIX, Expr
from shapetools.translate.coercion import coerce, declaration, narrowed, parts_of
from shapetools.translate.flow import Binding, Flow, Variable
from shapetools.translate.types import (
    NEVER,
    Handle,
    Incompatible,
    List,
    Static,
    Tuple,
    Type,
    describe,
    join,
    owned,
    present,
    spell,
    storable,
)


def read(body: Body, name: str) -> Expr:
    binding = body.flow.names[name]
    if (variable := binding.variable) is None:
        return Expr("", binding.type)
    if not body.is_in_scope(variable):
        if binding.left_at is None:
            raise body.refusal(f"'{name}' is not known here; assign it before the block")
        hoisted = body.function.hoisted.setdefault(binding.left_at, [])
        if name not in hoisted:
            hoisted.append(name)
            body.unit.has_converged = False
    if binding.view == "stale":
        raise body.refusal(
            f"'{name}' follows the IR, which may have changed; copy it with list(...)"
        )
    if not variable.is_read:
        variable.is_read = True
        body.unit.has_converged = False
    stored = Expr(variable.name, variable.declared, spelling=variable.spelling, hint=name)
    stored = stored._replace(origin="container") if variable.is_container else stored
    if variable.is_reference:
        stored = stored._replace(code=f"&{variable.name}", precedence=PREFIX)
    return stored if binding.type is NEVER else narrowed(body, stored, binding.type)


def variable_for(body: Body, name: str, node: ast.AST, type: Type) -> Variable:
    """A new one in the innermost scope."""
    variable = body.function.variables.setdefault((name, node), Variable())
    _grow(body, variable, name, type)
    variable.name = body.new_name(name, variable)
    return variable


def declare_hoisted(body: Body, statement: ast.stmt) -> None:
    for name in body.function.hoisted.get(statement, ()):
        if body.variable_called(name) is None:
            variable = variable_for(body, name, statement, NEVER)
            body.declare(name, variable)
            body.lines.append(declaration(body, variable.name, variable.type, None))


def note_end_of_scope(body: Body, flow: Flow | None, statement: ast.stmt) -> None:
    for name, binding in flow.names.items() if flow else ():
        is_new = binding.left_at is None or binding.left_at in ast.walk(statement)
        if flow and binding.variable and is_new and not body.is_in_scope(binding.variable):
            flow.names[name] = binding._replace(left_at=statement)


def assign(body: Body, target: ast.Name, value: Expr) -> None:
    name = target.id
    if name == body.function.root:
        raise body.refusal(f"'{name}' is the matched op; give the other value a new name", target)
    forget(body, name)
    if isinstance(value.type, Static):
        body.flow.names[name] = Binding(None, value.type)
        return
    variable = body.variable_called(name)
    body.flow.changed_lists |= {variable} if variable else set()
    if variable and body.is_innermost(variable) and not _can_hold(variable, value.type):
        variable = None
    if variable:
        _grow(body, variable, name, value.type)
        if variable.is_mutated and variable in body.function.parameters.values():
            raise body.refusal(f"the list '{name}' is both changed and assigned; use two names")
        if variable.is_reference:
            raise body.refusal(f"'{name}' is a loop variable; give the other value a new name")
        start = f"{variable.name} = "
        stored = coerce(body, value, variable.type).code
        body.lines.append(_shortened(variable.name, stored, value) or f"{start}{stored};")
    else:
        variable = variable_for(body, name, target, value.type)
        body.declare(name, variable)
        if _is_temporary(body, value) and spell(value.type) == spell(variable.type):
            body.rename(value.code, variable.name)
        elif variable.is_read or variable.is_mutated:
            body.lines.append(declaration(body, variable.name, variable.type, value))
        elif value.has_effect:
            body.lines.append(f"(void){value.within(PREFIX)};")
    bind(body, name, variable, value)


def _is_temporary(body: Body, value: Expr) -> bool:
    """A list that has just been put together for this very assignment."""
    return value.is_fresh and isinstance(value.type, List) and body.is_temporary(value.code)


def bind(body: Body, name: str, variable: Variable, value: Expr) -> None:
    is_shared = isinstance(present(value.type), List) and not value.is_fresh
    view: Any = {"ValueRange": "of values", "references": "of ops"}.get(
        getattr(value.type, "view", ""), ""
    )
    body.keep(value, variable)
    body.flow.names[name] = Binding(
        variable, storable(value.type), is_shared, bool(value.parts), view if value.origin else ""
    )


def unpack(body: Body, target: ast.expr, value: Expr) -> None:
    if isinstance(target, ast.Name):
        return assign(body, target, value)
    if not isinstance(target, ast.Tuple | ast.List):
        raise body.refusal("only names can be unpacked into here", target)
    if any(isinstance(one, ast.Starred) for one in target.elts):
        return _unpack_with_rest(body, target.elts, value)
    if isinstance(value.type, Static | Handle):
        value = body.unit.as_list(body, value)
    count = len(target.elts)
    if value.type is NEVER or value.type == List(NEVER):
        parts = [Expr("{}", NEVER)] * count
    elif isinstance(value.type, Tuple) or value.parts is not None:
        parts = parts_of(body, value)
    elif isinstance(present(value.type), List):
        whole = body.named(coerce(body, value, storable(present(value.type))))
        assert isinstance(whole.type, List)
        body.lines.append(f'assert({whole.dot}size() == {count} && "expected {count} items");')
        parts = [Expr(f"{whole.within(PREFIX + 1)}[{at}]", whole.type.item) for at in range(count)]
    else:
        raise body.refusal(f"{describe(value.type)} cannot be unpacked", target)
    if len(parts) != count:
        raise body.refusal(f"there are {count} names for {len(parts)} values", target)
    for one, part in zip(target.elts, parts, strict=True):
        unpack(body, one, part)
    return None


def _unpack_with_rest(body: Body, targets: list[ast.expr], value: Expr) -> None:
    if value.type is NEVER or value.type == List(NEVER):
        raise NotYetKnown
    listed = body.unit.as_list(body, value)
    whole = body.spill(coerce(body, listed, owned(listed.type)))
    assert isinstance(whole.type, List)
    star = next(at for at, one in enumerate(targets) if isinstance(one, ast.Starred))
    after = len(targets) - star - 1
    for at, target in enumerate(targets):
        if isinstance(target, ast.Starred):
            bounds = f"{star}, {-after}" if after else str(star)
            code = f"sliceOf<{spell(whole.type.item)}>({whole.code}, {bounds})"
            unpack(body, target.value, Expr(code, whole.type, is_fresh=True))
        else:
            code = f"elementAt({whole.code}, {at if at < star else at - len(targets)})"
            unpack(body, target, Expr(code, whole.type.item))


def share(body: Body, node: ast.expr) -> None:
    """What `node` stands for gets a second name."""
    for one in _results_of(node):
        if isinstance(one, ast.Name) and (binding := body.flow.names.get(one.id)):
            body.flow.names[one.id] = binding._replace(is_shared=True)


def mutable_list(body: Body, node: ast.expr, item: Type = NEVER) -> Expr:
    """The list variable `node`, which is about to be changed and to hold such an item."""
    binding = body.flow.names.get(node.id) if isinstance(node, ast.Name) else None
    if not isinstance(node, ast.Name) or binding is None or binding.variable is None:
        raise body.refusal("only a list in a local variable can be changed; build a new list", node)
    variable, name = binding.variable, node.id
    if binding.is_shared or variable.is_container:
        raise body.refusal(
            f"'{name}' may have another name too, which Python would change with it;"
            " copy it with list(...)",
            node,
        )
    body.flow.changed_lists |= {variable}
    if not variable.is_mutated:
        variable.is_mutated = True
        body.unit.has_converged = False
    _grow(body, variable, name, List(owned(item)))
    body.mutations, body.effects = body.mutations + 1, body.effects + 1
    forget(body, name)
    body.flow.names[name] = binding._replace(type=present(variable.type), is_nonempty=False)
    return read(body, name)


def forget(body: Body, name: str) -> None:
    flow = body.flow
    flow.facts = {text: type for text, type in flow.facts.items() if name not in text}
    if flow.if_nothing and flow.if_nothing[0] == name:
        flow.if_nothing = None


def _results_of(node: ast.expr) -> list[Any]:
    if isinstance(node, ast.NamedExpr):
        return [node.target, *_results_of(node.value)]
    if isinstance(node, ast.IfExp):
        return [*_results_of(node.body), *_results_of(node.orelse)]
    inner = getattr(node, "elts", None) or getattr(node, "values", None)
    return [one for part in inner for one in _results_of(part)] if inner else [node]


def _can_hold(variable: Variable, type: Type) -> bool:
    try:
        join(variable.type, type)
    except Incompatible:
        return False
    return True


def _grow(body: Body, variable: Variable, name: str, type: Type) -> None:
    try:
        spell(type)
        body.grow(variable, type)
    except Incompatible:
        held = "" if variable.type is NEVER else f"both {describe(variable.type)} and "
        raise body.refusal(
            f"'{name}' holds {held}{describe(type)}, which no one C++ type can; use two names"
        ) from None


def _shortened(name: str, code: str, value: Expr) -> str | None:
    """`x += y` for `x = x + y`, if `y` is all the rest."""
    left, _, rest = code.partition(" ")
    symbol, _, right = rest.partition(" ")
    is_whole = left == name and symbol in "+-*" and right and " " not in right
    return f"{name} {symbol}= {right};" if is_whole and value.code == code else None
