"""Translates assignments to names, to items and to ops, and unpacking."""

import ast
from dataclasses import replace

from shapetools.translate.frontend import (
    deferred,
    dicts,
    edits,
    list_methods,
    operators,
    rewriter,
    sequences,
)
from shapetools.translate.frontend.body import Body, Done, NotYetKnown, Steps, static
from shapetools.translate.frontend.flow import path_of
from shapetools.translate.frontend.kinds import ClassOf
from shapetools.translate.frontend.variables import carry_over, define, forget, kept
from shapetools.translate.spelling import describe
from shapetools.translate.syntax import (
    attribute_in,
    elements_in,
    find_all,
    has_star,
    mentions,
    name_in,
    quoted_at,
)
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Aggregate,
    Assign,
    Constant,
    Evaluate,
    Expr,
    Load,
    Statement,
    Variable,
    is_load_of,
    literal,
    load,
)
from shapetools.translate.types import (
    COUNT,
    NEVER,
    Dict,
    Int,
    List,
    Op,
    Static,
    Tuple,
    present,
    python_of,
    static_in,
)


def assign(body: Body, into: list[Statement], targets: list[ast.expr], node: ast.expr) -> None:
    steps = Steps(body, into)
    if _are_pairs(targets, node):
        inner, sources = elements_in(targets[0]), elements_in(node)
        values = [body.expression(one) for one in sources]
        # Storing into one target may change what the next is given.
        if any(not isinstance(one, ast.Name) or mentions(one.id, node) for one in inner):
            for at, (target, source) in enumerate(zip(inner, sources, strict=True)):
                hint = f"next_{target.id}" if isinstance(target, ast.Name) else attribute_in(source)
                if not isinstance(values[at], Constant):
                    values[at] = steps.spilled(values[at], hint)
        for target, value in zip(inner, values, strict=True):
            store(body, into, target, value)
        return
    value = body.expression(node)
    value = steps.named(value) if len(targets) > 1 else value
    for target in targets:
        store(body, into, target, clone(value) if len(targets) > 1 else value)


def _are_pairs(targets: list[ast.expr], node: ast.expr) -> bool:
    match targets, node:
        case [ast.Tuple(elts=names) | ast.List(elts=names)], ast.Tuple() | ast.List():
            values = elements_in(node)
            return len(names) == len(values) and not has_star(names + values)
    return False


def store(body: Body, into: list[Statement], target: ast.expr, value: Expr) -> None:
    if isinstance(target, ast.Name):
        return _to_name(body, into, target, value)
    if isinstance(target, ast.Tuple | ast.List):
        return unpack(body, into, target.elts, value)
    return into.append(Evaluate(changed(body, Steps(body, into), target, value), span=body.span))


def changed(body: Body, steps: Steps, target: ast.expr, value: Expr | None) -> Expr:
    """An item or an attribute gets a value, or without one is deleted."""
    holder = target.value if isinstance(target, ast.Subscript) else target
    if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
        raise body.refusal("a slice cannot be assigned to; build a new list", target)
    member = attribute_in(holder)
    member = member if holder is target or member in ("operands", "attributes") else ""
    owner = holder.value if member and isinstance(holder, ast.Attribute) else holder
    whole = body.expression(owner)
    key = body.expression(target.slice) if isinstance(target, ast.Subscript) else None
    if value and not (path_of(whole) and (key is None or path_of(key))):
        value = steps.named(value)  # Python evaluates it first.
    if member:
        if not isinstance(present(whole.type), Op):
            raise body.refusal(f"'{member}' of {describe(whole.type)} cannot be assigned", target)
        return edits.edit(body, whole, member, key, value)
    if key is None:
        raise body.refusal("`del` is translated for an item, or an attribute of an op", target)
    if isinstance(present(whole.type), Dict):
        if value:
            return dicts.store(body, whole, key, value)
        key = steps.repeatable(key)
        body.block(body.quote("assert key in whole", key=key, whole=whole), steps.statements)
        return dicts.remove(body, whole, key)
    if value is None:
        return body.quoted("items.pop(at)", items=whole, at=key)
    return list_methods.store_item(body, whole, key, value)


def _to_name(body: Body, into: list[Statement], target: ast.Name, value: Expr) -> None:
    steps = Steps(body, into)
    if isinstance(value.type, Static):
        steps.flattened(value)
        held = value.type.value
        if isinstance(held, sequences.Cursor) and held.items.name.startswith("item$"):
            held.items.name = held.items.name.replace("item", target.id, 1)
            held.position.name = held.position.name.replace("item", target.id, 1)
        elif isinstance(held, rewriter.Point):
            held = replace(held, anchor=steps.spilled(held.anchor, "anchor"))
        elif isinstance(held, ClassOf) and not is_load_of(held.value, body.top.root):
            held = replace(held, value=steps.spilled(held.value))
        forget(body, target.id)
        body.flow.names[target.id] = Static(held)
        return
    value = steps.flattened(value)
    is_list = isinstance(kept(body, value).type, List)
    is_sized = is_list and (path_of(value) or isinstance(value, Aggregate))
    size = sequences.length(body, clone(value)).type if is_sized else None
    variable = define(body, target, value.type)
    into.append(Assign([variable], value, span=body.span))
    carry_over(body, value, variable)
    if isinstance(size, Int) and size != COUNT and value.type != List(NEVER):
        body.narrow(sequences.length(body, load(variable)), replace(size, spelling=""))


Stores = list[tuple[ast.expr, Expr]]


def targets_for(body: Body, nodes: list[ast.expr], type: Tuple) -> tuple[list[Variable], Stores]:
    """The variables that take a tuple apart, and the stores that are left to do."""
    variables, stores = [], Stores()
    for node, item in zip(nodes, type.items, strict=True):
        if item is NEVER:
            raise NotYetKnown
        if isinstance(node, ast.Name) and not (isinstance(item, Tuple) and item.spelling == "auto"):
            variables.append(define(body, node, item))
        else:
            variable = body.temporary("items" if isinstance(item, Tuple) else "", item)
            variable.type = item if isinstance(item, Tuple) else variable.type
            variables.append(variable)
            stores.append((node, Load(item, variable, span=body.span)))
    return variables, stores


def unpack(body: Body, into: list[Statement], nodes: list[ast.expr], value: Expr) -> None:
    steps, type = Steps(body, into), present(value.type)
    stars = [at for at, one in enumerate(nodes) if isinstance(one, ast.Starred)]
    if isinstance(table := static_in(type), deferred.Choice | tuple | list) and not stars:
        steps.flattened(value)
        for at, node in enumerate(nodes):
            store(body, into, node, body.quoted(f"table[{at}]", table=static(table)))
        return
    if isinstance(type, Tuple) and type.python is not range and not stars:
        if len(type.items) != len(nodes):
            raise body.refusal(f"there are {len(nodes)} names for {len(type.items)} values")
        value = steps.flattened(value)
        if isinstance(value, Aggregate):
            parts = [one if _is_temporary(one) else steps.spilled(one) for one in value.items]
            stores = list(zip(nodes, parts, strict=True))
        else:
            variables, stores = targets_for(body, nodes, type)
            into.append(Assign(variables, value, span=body.span))
        for node, part in stores:
            store_part(body, into, node, part)
        return
    items = sequences.as_list(body, value)
    if python_of(present(items.type)) == "iterator":
        items = sequences.copy_of(body, items)
    is_reassigned = (path := path_of(items)) and path.names & set(map(name_in, nodes))
    items = steps.spilled(items) if is_reassigned else steps.repeatable(items)
    count = len(nodes) - len(stars)
    text = f"assert len(items) {'>=' if stars else '=='} {count}, 'expected {count} item(s)'"
    body.block(body.quote(text, items=items), into)
    for at, node in enumerate(nodes):
        if isinstance(node, ast.Starred):
            stop = literal(at + 1 - len(nodes) or None)
            rest = sequences.sliced(body, clone(items), literal(at or None), stop, literal(None))
            rest.type = List(sequences.item_of(rest))
            store(body, into, node.value, rest)
        else:
            position = at - len(nodes) if stars and at > stars[0] else at
            store(body, into, node, sequences.item_at(body, clone(items), literal(position)))


def _is_temporary(value: Expr) -> bool:
    return isinstance(value, Load) and value.variable.is_temporary


def store_part(body: Body, into: list[Statement], node: ast.expr, part: Expr) -> None:
    """A tuple of `zip` or `enumerate` holds references, so one that is kept is rebuilt."""
    type = part.type
    if isinstance(type, Tuple) and type.spelling and not isinstance(node, ast.Tuple | ast.List):
        names = ", ".join(f"_part{at or ''}" for at in range(len(type.items)))
        done = quoted_at(Done(part), node)
        body.block(body.quote(f"{names} = whole\ntarget = {names}", whole=done, target=node), into)
    else:
        store(body, into, node, part)


def update(body: Body, into: list[Statement], node: ast.AugAssign) -> None:
    """`+=` and its like."""
    target = _evaluated_once(body, into, node.target)
    left, right = body.expression(target), body.expression(node.value)
    type = present(left.type)
    if isinstance(type, List) and type.python != "tuple":
        if not isinstance(node.op, ast.Add):
            raise body.refusal("of the updates of a list, only `+=` is translated")
        into.append(Evaluate(list_methods.extend(body, left, right), span=body.span))
    elif isinstance(type, Dict):
        if not isinstance(node.op, ast.BitOr):
            raise body.refusal("of the updates of a dict or a set, only `|=` is translated")
        into.append(Evaluate(body.quoted("x.update(y)", x=left, y=right), span=body.span))
    else:
        store(body, into, target, operators.binary(body, left, node.op, right))


def _evaluated_once(body: Body, into: list[Statement], target: ast.expr) -> ast.expr:
    """The same target, with a name for each index that calls something."""
    if not isinstance(target, ast.Subscript):
        return target
    whole, index = _evaluated_once(body, into, target.value), target.slice
    if find_all(ast.Call, index):
        steps = Steps(body, into)
        index = quoted_at(Done(steps.named(body.expression(index), "index")), index)
    return ast.copy_location(ast.Subscript(whole, index, target.ctx), target)
