"""Translates comprehensions, and the built-in functions that iterate. Most become loops."""

import ast

from shapetools.translate.frontend import list_methods, members, operators, sequences
from shapetools.translate.frontend.arguments import bind_arguments
from shapetools.translate.frontend.body import Body, Done, NotYetKnown, Steps, retyped, static
from shapetools.translate.frontend.names import static_value
from shapetools.translate.frontend.sequences import Cursor, as_list, item_of
from shapetools.translate.spelling import spell
from shapetools.translate.syntax import (
    COMPREHENSIONS,
    elements_in,
    find_all,
    has_star,
    is_none,
    name_in,
    quoted_at,
    substituted,
)
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Assign,
    Expr,
    For,
    Intrinsic,
    Load,
    Operation,
    Operator,
    P,
    Sequence,
    Variable,
    is_operator,
    literal,
    load,
)
from shapetools.translate.types import (
    BOOL,
    COUNT,
    NEVER,
    Int,
    List,
    ListClass,
    Tuple,
    form_of,
    owned,
    present,
    static_in,
)

Loops = tuple[list[ast.comprehension], ast.expr]
"""The `for` clauses of a comprehension, and what it gives each time."""


def is_comprehension(body: Body, node: ast.expr) -> bool:
    is_call = isinstance(node, ast.Call) and static_value(body, node.func) in (map, filter)
    return is_call or isinstance(node, ast.ListComp | ast.GeneratorExp)


def loops_of(body: Body, node: ast.expr) -> Loops:
    if isinstance(node, ast.Call) and is_comprehension(body, node):
        node = _as_generator(body, node)
    elif not isinstance(node, ast.ListComp | ast.GeneratorExp):
        node = body.quote_expression("(_item for _item in items)", items=node)
    assert isinstance(node, ast.ListComp | ast.GeneratorExp)
    return node.generators, node.elt


def _as_generator(body: Body, call: ast.Call) -> ast.expr:
    if len(call.args) < 2 or call.keywords:
        raise body.refusal("this takes a function and a list")
    function, *lists = call.args
    holes = {f"x{at}": one for at, one in enumerate(lists)}
    if static_value(body, call.func) is filter:
        test = "_item" if is_none(function) else "f(_item)"
        return body.quote_expression(f"(_item for _item in x0 if {test})", f=function, **holes)
    names = ", ".join(f"_item{at or ''}" for at in range(len(lists)))
    source = f"zip({', '.join(holes)})" if len(lists) > 1 else "x0"
    return body.quote_expression(f"(f({names}) for {names} in {source})", f=function, **holes)


def nested(
    body: Body, generators: list[ast.comprehension], inner: list[ast.stmt]
) -> list[ast.stmt]:
    for generator in reversed(generators):
        if generator.ifs:
            test = generator.ifs[0]
            if generator.ifs[1:]:
                test = quoted_at(ast.BoolOp(ast.And(), generator.ifs), test)
            inner = [quoted_at(ast.If(test, inner, []), body.node)]
        inner = [quoted_at(ast.For(generator.target, generator.iter, inner, []), body.node)]
    return inner


def looped(body: Body, generators: list[ast.comprehension], text: str, **holes: object) -> Expr:
    """`text` is what comes before the loops, one line for inside them, and their result."""
    *before, inside, result = body.quote(text, **holes)
    statements = [*before, *nested(body, generators, [inside])]
    steps = Steps(body)
    if not body.block(statements, steps.statements):
        raise NotYetKnown
    assert isinstance(result, ast.Expr)
    return steps.giving(body.expression(result.value))


def comprehension(body: Body, node: ast.expr, python: ListClass = "list") -> Expr:
    if isinstance(node, ast.DictComp):
        text = "_items = {}\n_items[key] = value\n_items"
        return looped(body, node.generators, text, key=node.key, value=node.value)
    if isinstance(node, ast.SetComp):
        with body.in_any_order():
            text = "_items = set()\n_items.add(item)\n_items"
            return looped(body, node.generators, text, item=node.elt)
    generators, item = loops_of(body, node)
    if python == "list" and (types := _types_of_values(body, generators, item)):
        return types
    found = looped(body, generators, "_items = []\n_items.append(item)\n_items", item=item)
    assert isinstance(found.type, List) and isinstance(found, Sequence)
    loop, is_one_each = found.statements[-1], len(generators) == 1 and not generators[0].ifs
    if is_one_each and isinstance(loop, For) and sequences.is_measurable(loop.iterable):
        size = sequences.length(body, clone(loop.iterable)).type
        if isinstance(size, Int) and size.high < COUNT.high:
            body.narrow(sequences.length(body, clone(found.value)), Int(size.low, size.high))
    return retyped(found, List(found.type.item, python=python, spelling=found.type.spelling))


def _types_of_values(
    body: Body, generators: list[ast.comprehension], item: ast.expr
) -> Expr | None:
    """`[value.type for value in values]`."""
    match generators, item:
        case [ast.comprehension(ast.Name(name), source, [])], ast.Attribute(subject, "type"):
            if name_in(subject) != name or not isinstance(source, ast.Name | ast.Attribute):
                return None
            values = body.expression(source)
            if form_of(values.type) in ("vector", "range") and spell(item_of(values)) == "Value":
                return members.types_of(body, values)
    return None


def listed(body: Body, node: ast.expr, python: ListClass = "list") -> Expr:
    """`list(node)`."""
    if is_comprehension(body, node):
        return comprehension(body, node, python)
    value = body.expression(node)
    if isinstance(cursor := static_in(value.type), Cursor):
        steps = Steps(body)
        steps.flattened(value)
        value = steps.giving(body.quoted("[_rest for _rest in items]", items=cursor))
    return sequences.copy_of(body, value, python)


def unrolled(body: Body, call: ast.Call) -> ast.expr | None:
    """`all(... for x in (a, b))` as a chain of `and`, so that each test narrows its own subject."""
    match call.args:
        case [ast.GeneratorExp(test, [ast.comprehension(ast.Name(name), source, ifs=[])])]:
            callee, items = static_value(body, call.func), elements_in(source)
            are_plain = all(isinstance(one, ast.Name | ast.Attribute) for one in items)
            scopes = (ast.Lambda, ast.NamedExpr, *COMPREHENSIONS)
            has_scope = any(isinstance(one, scopes) for one in ast.walk(test))
            if callee in (all, any) and 1 < len(items) <= 4 and are_plain and not has_scope:
                tests = [substituted(test, {name: one}) for one in items]
                return quoted_at(ast.BoolOp(ast.And() if callee is all else ast.Or(), tests), call)
    return None


def quantified(body: Body, node: ast.expr, is_all: bool) -> Expr:
    """`all` or `any`."""
    if find_all(ast.NamedExpr, node):
        raise body.refusal("`:=` inside `any` or `all` is not translated; write a `for` statement")
    (first, *rest), test = loops_of(body, node)
    if rest:
        inner = quoted_at(ast.GeneratorExp(test, rest), body.node)
        test = body.quote_expression(f"{'all' if is_all else 'any'}(inner)", inner=inner)
    for guard in reversed(first.ifs):
        text = "not guard or test" if is_all else "guard and test"
        test = body.quote_expression(text, guard=guard, test=test)
    with body.in_any_order():
        items = as_list(body, body.expression(first.iter))
    if item_of(items) is NEVER:
        return Steps(body).after(items, body.operator(P.CONVERT, BOOL, literal(is_all)))
    text = "def f(_item):\n  target = _item\n  return bool(test)"
    (function,) = body.quote(text, target=first.target, test=test)
    assert isinstance(function, ast.FunctionDef)
    if isinstance(first.target, ast.Name):
        function.args.args[0].arg, function.body = first.target.id, function.body[1:]
    item = item_of(items)
    is_lazy = form_of(present(items.type)) == "lazy"
    item = item if is_lazy and isinstance(item, Tuple) else owned(item)
    holds = body.closure(function, [item], BOOL)
    return body.operator(P.ALL if is_all else P.ANY, BOOL, items, holds)


def total(body: Body, call: ast.Call, is_sum: bool) -> Expr:
    bound = bind_arguments(body, call, ["iterable", "start"], required=1)
    generators, item = loops_of(body, bound["iterable"])
    name, symbol = ("_sum", "+") if is_sum else ("_product", "*")
    text = f"{name} = start\n{name} = {name} {symbol} item\n{name}"
    start = bound.get("start", literal(int(not is_sum)))
    with body.in_any_order():
        return looped(body, generators, text, start=start, item=item)


def extremum(body: Body, call: ast.Call, is_min: bool) -> Expr:
    keywords = {one.arg: one.value for one in call.keywords}
    if not call.args or set(keywords) - {"key", "default"}:
        raise body.refusal("this takes values or a list, and `key=` or `default=`")
    steps, key = Steps(body), keywords.get("key")
    if len(call.args) > 1 and not has_star(call.args):
        best, *rest = (body.expression(one) for one in call.args)
        for other in rest:
            best = _better(body, steps, best, other, key, is_min)
        return steps.giving(best)
    display = quoted_at(ast.List(call.args, ast.Load()), call)
    source = call.args[0] if len(call.args) == 1 else display
    with body.in_any_order(key is None):
        items = listed(body, source)
    if is_operator(items, P.COPY):
        items = items.operands[0]
    items = steps.repeatable(items)
    if item_of(items) is NEVER and "default" in keywords:
        return steps.giving(body.expression(keywords["default"]))
    if item_of(items) is NEVER:
        raise NotYetKnown
    less = list_methods.ordering(body, items, key)
    found = body.operator(P.MIN_OF if is_min else P.MAX_OF, owned(item_of(items)), items, *less)
    if "default" in keywords:
        default = steps.named(body.expression(keywords["default"]))
        text = "found if len(items) else default"
        found = body.quoted(text, found=found, items=items, default=default)
    return steps.giving(found)


def _better(
    body: Body, steps: Steps, best: Expr, other: Expr, key: ast.expr | None, is_min: bool
) -> Expr:
    """Of two that are equal, it is the first."""
    if key is None and all(isinstance(present(one.type), Int) for one in (best, other)):
        return operators.arithmetic(body, best, P.MIN if is_min else P.MAX, other)
    best, other = steps.repeatable(best), steps.repeatable(other)
    x, y = ("key(best)", "key(other)") if key else ("best", "other")
    text = f"other if {y} {'<' if is_min else '>'} {x} else best"
    return body.quoted(text, best=best, other=other, key=key)


def in_order(body: Body, call: ast.Call) -> Expr:
    """`sorted`."""
    bound = bind_arguments(body, call, ["iterable", "key", "reverse"], required=1)
    with body.in_any_order("key" not in bound):
        items = listed(body, bound.pop("iterable"))
    options = ", ".join(f"{name}={name}" for name in bound)
    return body.quoted(f"_sorted = items\n_sorted.sort({options})\n_sorted", items=items, **bound)


def iterator(body: Body, node: ast.expr) -> Expr:
    """`iter`."""
    steps = Steps(body)
    is_listed = is_comprehension(body, node)
    items = listed(body, node) if is_listed else as_list(body, body.expression(node))
    items = steps.flattened(items)
    name = items.variable.stem if isinstance(items, Load) else "item"
    held, position = _lasting_temporary(body, name), _lasting_temporary(body, f"{name}_pos")
    if form_of(present(items.type)) in ("lazy", "references"):
        items = sequences.copy_of(body, items)
    body.grow(held, present(items.type))
    position.type = COUNT
    steps.statements += [Assign([held], items), Assign([position], literal(0))]
    return steps.giving(static(Cursor(held, position)))


def _lasting_temporary(body: Body, hint: str) -> Variable:
    """The same one in each round."""
    made = Variable(f"{hint}${body.place()}", is_temporary=True)
    found: Variable = body.unit.remembered.setdefault((body.top, hint, body.place()), made)
    return found


def advanced(body: Body, cursor: Cursor) -> Expr:
    """The next item, which must be there."""
    operation = Operation("position++", {"position": None}, COUNT, mutates="position")
    position = Intrinsic(COUNT, operation, [load(cursor.position)], span=body.span)
    return sequences.item_at(body, load(cursor.items), position)


def has_more(body: Body, cursor: Cursor) -> Expr:
    size = sequences.length(body, load(cursor.items))
    return Operator(BOOL, P.LT, [load(cursor.position), size], span=body.span)


def following(body: Body, call: ast.Call) -> Expr:
    """`next`."""
    bound = bind_arguments(body, call, ["iterator", "default"], required=1)
    source, steps = bound["iterator"], Steps(body)
    if isinstance(source, ast.Call) and static_value(body, source.func) is iter and source.args:
        source = source.args[0]
    elif isinstance(cursor := static_value(body, source), Cursor):
        if "default" not in bound:
            return advanced(body, cursor)
        default = steps.named(body.expression(bound["default"]))
        holes = {"more": has_more(body, cursor), "item": advanced(body, cursor)}
        return steps.giving(body.quoted("item if more else default", default=default, **holes))
    if not isinstance(source, COMPREHENSIONS) and not is_comprehension(body, source):
        items = steps.repeatable(as_list(body, body.expression(source)))
        if not isinstance(item_of(items), Tuple) and isinstance(items.type, List):
            items = retyped(items, List(items.type.item, items.type.form, "container"))
            text = "items[0] if len(items) else default" if "default" in bound else "items[0]"
            return steps.giving(body.quoted(text, items=items, default=bound.get("default")))
        source = quoted_at(Done(items), call)
    generators, item = loops_of(body, source)
    if len(generators) > 1:
        generators, item = loops_of(body, body.quote_expression("list(items)", items=source))
    text = "_found = default\nif True:\n  _found = item\n  break\n_found"
    found = looped(body, generators, text, default=bound.get("default", literal(None)), item=item)
    if "default" not in bound:
        found = body.operator(P.CONVERT, present(found.type), found)
    return steps.giving(found)
