"""Loops over lists, for `for` statements and for comprehensions."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from shapetools.translate import integers
from shapetools.translate.arguments import bind_arguments, builtin_called
from shapetools.translate.body import Body
from shapetools.translate.code import ATOM, PREFIX, Expr, compound
from shapetools.translate.coercion import coerce, exact
from shapetools.translate.flow import Flow, Variable, merge
from shapetools.translate.sequences import as_list
from shapetools.translate.sources import stored_names
from shapetools.translate.types import COUNT, INT64, NEVER, Int, List, Tuple, owned, spell
from shapetools.translate.variables import bind, forget, unpack, variable_for

_MAKES_A_LAMBDA = (ast.GeneratorExp, ast.ListComp, ast.With, ast.JoinedStr, ast.Lambda)


class Iteration(NamedTuple):
    code: str
    item: Expr
    """Its type and its spelling. Those of `zip` and `enumerate` have parts."""
    of_references: bool = False
    is_nonempty: bool = False
    sources: Sequence[Variable] = ()
    steps: tuple[Expr, Expr, int] | None = None
    """Of a `range`."""

    @property
    def is_empty(self) -> bool:
        return NEVER in (self.item.type, *(part.type for part in self.item.parts or ()))

    @property
    def range(self) -> str:
        return f"llvm::make_pointer_range({self.code})" if self.of_references else self.code


def iteration(body: Body, node: ast.expr, is_adapted: bool = False) -> Iteration:
    """An adaptor does not keep a temporary alive."""
    name = builtin_called(body, node)
    if isinstance(node, ast.Call) and name in _ADAPTORS:
        return _ADAPTORS[name](body, node)
    value = as_list(body, body.operand(node))
    assert isinstance(value.type, List)
    if (is_adapted and not value.type.view) or value.parts is not None:
        value = body.named(coerce(body, value, owned(value.type)))
    assert isinstance(value.type, List)
    binding = body.flow.names.get(node.id) if isinstance(node, ast.Name) else None
    return Iteration(
        value.code,
        Expr("", value.type.item),
        value.type.view == "references",
        bool(binding and binding.is_nonempty),
        [binding.variable] if binding and binding.variable else [],
    )


def _plain(body: Body, node: ast.expr) -> Iteration:
    found = iteration(body, node, is_adapted=True)
    if found.item.parts is not None:
        raise body.refusal("this nests one zip or enumerate in another; loop over a range", node)
    return found


def _range(body: Body, node: ast.Call) -> Iteration:
    bind_arguments(body, node, ["start", "stop", "step"], required=1)
    given = [coerce(body, integers.number(body, one), INT64) for one in body.operands(node.args)]
    start, stop = given[:2] if len(given) > 1 else (integers.literal(0), given[0])
    step = integers.known(given[2]) if len(given) > 2 else 1
    if not step:
        raise body.refusal("the step of a range must be a constant other than 0", node)
    first, last = integers.bounds(start), integers.bounds(stop)
    low, high = (first.low, last.high - 1) if step > 0 else (last.low + 1, first.high)
    if first.high > last.low and step == 1:
        start = body.named(start, "start")
    end = stop.code if first.high <= last.low else f"std::max<int64_t>({start.code}, {stop.code})"
    code = f"llvm::seq<int64_t>({start.code}, {end})" if step == 1 else ""
    return Iteration(code, Expr("", Int(min(low, high), high)), steps=(start, stop, step))


def _reversed(body: Body, node: ast.Call) -> Iteration:
    (inner,) = bind_arguments(body, node, ["sequence"]).values()
    found = _plain(body, inner)
    code = f"llvm::reverse({_as_range(body, found)})"
    return found._replace(code=code, of_references=False, steps=None)


def _enumerate(body: Body, node: ast.Call) -> Iteration:
    if len(node.args) != 1 or node.keywords:
        raise body.refusal("enumerate takes one list here; add the start to the position", node)
    found = _plain(body, node.args[0])
    parts = Expr("", Int(0, COUNT.high - 1), spelling="size_t"), found.item
    return _zipped(f"llvm::enumerate({_as_range(body, found)})", parts, [found])


def _zip(body: Body, node: ast.Call) -> Iteration:
    flags = {one.arg: getattr(one.value, "value", None) for one in node.keywords}
    if len(node.args) < 2 or flags not in ({}, {"strict": True}, {"strict": False}):
        raise body.refusal("zip takes two lists or more here, and strict=True or False", node)
    found = [_plain(body, one) for one in node.args]
    listed = ", ".join(_as_range(body, one) for one in found)
    name = "zip_equal" if flags.get("strict") else "zip"
    return _zipped(f"llvm::{name}({listed})", tuple(one.item for one in found), found)


def _zipped(code: str, parts: tuple[Expr, ...], inner: list[Iteration]) -> Iteration:
    item = Expr("", Tuple(tuple(owned(part.type) for part in parts)), parts=parts)
    sources = [source for one in inner for source in one.sources]
    return Iteration(code, item, False, all(one.is_nonempty for one in inner), sources)


def _as_range(body: Body, found: Iteration) -> str:
    if not found.code:
        raise body.refusal("a range with a step can only be looped over; write list(range(...))")
    return found.range


_ADAPTORS = {"range": _range, "reversed": _reversed, "enumerate": _enumerate, "zip": _zip}


def bind_item(body: Body, target: ast.expr, over: Iteration, inside: Sequence[ast.AST]) -> str:
    """Gives the declaration for a loop's header. It may add lines to the start of the body."""
    item, assigned = over.item, stored_names(*inside)
    for name in stored_names(target):
        forget(body, name)
        # It hides any variable of that name, and so cannot assign to it.
        body.flow.names.pop(name, None)
        body.declare(name, None)
    if item.parts is None:
        if isinstance(target, ast.Name) and not (
            target.id in assigned
            and (over.of_references or over.steps or isinstance(item.type, List))
        ):
            variable = _item_variable(body, target, item)
            variable.is_reference = over.of_references
            unused = "" if variable.is_read or over.steps else "[[maybe_unused]] "
            return unused + _declarator(variable.name, spell(variable.type), over.of_references)
        name = body.new_name("item")
        code = f"&{name}" if over.of_references else name
        unpack(
            body,
            target,
            item._replace(code=code, precedence=PREFIX if over.of_references else ATOM),
        )
        return _declarator(name, spell(item.type), over.of_references)

    targets = getattr(target, "elts", [])
    # C++17 cannot capture a structured binding, and one that is assigned would change the list.
    has_lambda = any(isinstance(one, _MAKES_A_LAMBDA) for node in inside for one in ast.walk(node))
    is_plain = len(targets) == len(item.parts) and all(isinstance(one, ast.Name) for one in targets)
    if is_plain and not has_lambda and not set(assigned) & set(stored_names(target)):
        names = []
        for one, part in zip(targets, item.parts, strict=True):
            variable = _item_variable(body, one, part)
            variable.spelling = part.spelling or ("auto" if spell(part.type) == "Value" else "")
            names.append(variable.name)
    else:
        names = [body.new_name("item") for _ in item.parts]
        parts = (part._replace(code=name) for name, part in zip(names, item.parts, strict=True))
        unpack(body, target, item._replace(parts=tuple(parts)))
    return f"auto [{', '.join(names)}]"


def _item_variable(body: Body, target: ast.Name, item: Expr) -> Variable:
    variable = variable_for(body, target.id, target, item.type)
    body.declare(target.id, variable)
    bind(body, target.id, variable, item)
    return variable


def _declarator(name: str, type: str, is_reference: bool) -> str:
    if is_reference:
        return f"{type.removesuffix('*')}&{name}"
    return f"const {type} &{name}" if type.startswith(("Small", "std::")) else f"{type} {name}"


def repeat(body: Body, once: Callable[[], bool]) -> tuple[list[str], Flow, Flow | None, list[Flow]]:
    """Translates a body until what holds on entry also holds when it comes round.

    Gives its lines, and the flows at its start, at its end, and at each `break`.
    """
    entry = body.flow
    while True:
        body.flow = entry.copy()
        body.loops.append(([], []))
        with body.nested() as lines:
            end = body.flow if once() else None
        breaks, continues = body.loops.pop()
        for flow in continues:
            end = merge(end, flow)
        again = merge(entry, end, widening=True) or entry
        if again == entry:
            return lines, entry, end, breaks
        entry = again


def for_each(
    body: Body,
    target: ast.expr,
    source: ast.expr,
    inside: Sequence[ast.AST],
    once: Callable[[], bool],
) -> None:
    """`once` translates the body, and says whether its end is reached."""
    over = iteration(body, source)
    if over.is_empty:
        return
    declared, mutations = "", body.mutations
    # The bounds of a range are worked out once, before the loop has changed anything.
    end_name = body.new_name("e") if over.steps and over.steps[1].spelling != "int" else ""

    def bound_once() -> bool:
        nonlocal declared
        declared = bind_item(body, target, over, inside)
        return once()

    outer = body.flow.changed_lists
    body.flow.changed_lists -= set(over.sources)
    lines, entry, end, breaks = repeat(body, bound_once)
    # An item that is a reference does not even last until the `break`.
    ends = [end, *breaks] if declared.startswith(("const ", "auto [")) else [end]
    if any(flow and flow.changed_lists.intersection(over.sources) for flow in ends):
        raise body.refusal("the loop changes this list; loop over a copy, or write `while`", source)
    after = end if over.is_nonempty and end else entry
    for flow in breaks:
        after = merge(after, flow) or after
    hidden = stored_names(target)
    kept = {
        name: one for name, one in after.names.items() if name in entry.names and name not in hidden
    }
    body.flow = after.copy()
    body.flow.names = kept
    body.flow.changed_lists |= outer

    if over.steps:
        if body.unit.for_jit:
            lines.insert(0, "keepGoing();")
        header = _counting(declared.rpartition(" ")[2], end_name, *over.steps)
        body.release(end_name)
    elif over.of_references and body.mutations != mutations:
        # The loop may change the very list.
        name = declared.rpartition("&")[2]
        pointer = body.new_name(f"{name}_pointer")
        lines.insert(0, f"{declared} = *{pointer};")
        header = f"auto *{pointer} : llvm::to_vector({over.range})"
    else:
        header = f"{declared} : {over.code}"
    body.lines.append(compound(f"for ({header})", lines))


def _counting(name: str, end_name: str, start: Expr, stop: Expr, step: int) -> str:
    first = f"int64_t {name} = {start.code}"
    if end_name:
        first += f", {end_name} = {stop.code}"
    advance = {1: f"++{name}", -1: f"--{name}"}.get(step, f"{name} += {step}")
    return f"{first}; {name} {'<' if step > 0 else '>'} {end_name or stop.code}; {advance}"


def predicate(
    body: Body, target: ast.expr, over: Iteration, inside: ast.expr, test: Callable[[], Expr]
) -> str:
    """A lambda for an algorithm."""
    before = body.flow
    body.flow = before.copy()
    with body.nested() as lines:
        declared = bind_item(body, target, over._replace(steps=None), [inside])
        if declared.startswith("auto ["):
            name = body.new_name("items")
            lines.insert(0, f"{declared} = {name};")
            declared = f"auto {name}"
        lines.append(f"return {exact(body, test()).code};")
    body.flow = before
    return "\n".join([f"[&]({declared}) {{", *lines, "}"])
