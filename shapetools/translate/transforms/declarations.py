"""Gives each variable a C++ scope: the innermost block that holds all its uses."""

from shapetools.translate.analysis.usage import Usage
from shapetools.translate.spelling import spell
from shapetools.translate.transforms.cleanup import substitute
from shapetools.translate.traversal import blocks_in
from shapetools.translate.tree import (
    Assign,
    Constant,
    Evaluate,
    Expr,
    For,
    Function,
    Intrinsic,
    Lambda,
    Load,
    Node,
    Statement,
    Variable,
    While,
    cpp,
    having,
    is_comment,
    is_intrinsic,
    load,
    targets_of,
)
from shapetools.translate.types import NONE

_WITHOUT_A_DEFAULT = {"APFloat": "APFloat(0.0)", "Location": "builder.getUnknownLoc()"}


def declare(function: Function) -> None:
    """Fills in `function.declaring`, and adds the declarations that are missing."""
    while _share_a_name(function, Usage(function)):
        pass
    usage, blocks = Usage(function), blocks_in(function)
    declaring = function.declaring
    added: list[tuple[list[Statement], Statement, Assign]] = []
    for variable in _locals(function, usage):
        block, first = _scope_of(variable, usage, blocks)
        if isinstance(first, Assign) and variable in first.targets:
            declaring.add(first)
        else:
            start = _WITHOUT_A_DEFAULT.get(spell(variable.type))
            value = cpp(start, variable.type) if start else None
            added.append((block, first, Assign([variable], value)))
    for block, first, declaration in added:
        at = block.index(first)
        while at and is_comment(block[at - 1]):
            at -= 1
        block.insert(at, declaration)
        declaring.add(declaration)
    for block in blocks:
        block[:] = [one if one in declaring else _shortened(one) for one in block]


def _is_local(variable: Variable, function: Function, usage: Usage) -> bool:
    """Whether an assignment declares it, and not a function or a loop."""
    definitions = usage.definitions[variable]
    is_bound = any(isinstance(one, For | Lambda) or _is_counter(one, usage) for one in definitions)
    return bool(definitions) and not is_bound and variable not in function.parameters


def _is_counter(node: Node, usage: Usage) -> bool:
    parent = usage.parent[node]
    return isinstance(parent, While) and node in parent.start


def _locals(function: Function, usage: Usage) -> list[Variable]:
    return [one for one in list(usage.definitions) if _is_local(one, function, usage)]


def _scope_of(
    variable: Variable, usage: Usage, blocks: list[list[Statement]]
) -> tuple[list[Statement], Statement]:
    """With the statement of that block that uses it first.

    What a loop carries from one turn to the next has been assigned before the loop too.
    """
    first, *_, last = usage.occurrences(variable) * 2
    candidates = [
        block
        for block in filter(None, blocks)
        if usage.start[block[0]] <= usage.start[first] and usage.start[last] < usage.end[block[-1]]
    ]
    block = max(candidates, key=lambda one: usage.start[one[0]])
    return block, next(one for one in block if usage.covers(one, first))


def _share_a_name(function: Function, usage: Usage) -> bool:
    """`x = f(x)` needs no second variable, if the type stays."""
    blocks, listed = blocks_in(function), _locals(function, usage)
    for later in listed:
        for earlier in (*function.parameters, *listed):
            if earlier is later or earlier.name != later.name or earlier.is_temporary:
                continue
            is_assignable = all(_is_assignable(one, function, usage) for one in (earlier, later))
            if spell(earlier.type) != spell(later.type) or not is_assignable:
                continue
            is_parameter = earlier in function.parameters
            scope = function.body if is_parameter else _scope_of(earlier, usage, blocks)[0]
            if _takes_over(later, earlier, scope, is_parameter, usage):
                substitute(function.body, later, earlier)
                return True
    return False


def _takes_over(
    later: Variable, earlier: Variable, scope: list[Statement], is_parameter: bool, usage: Usage
) -> bool:
    """Whether `later` lives in the scope of `earlier`, and only once that is dead."""
    uses, own = usage.occurrences(earlier), usage.occurrences(later)
    if not isinstance(definition := own[0], Assign) or not definition.value:
        return False
    is_earlier = is_parameter or usage.start[uses[0]] < usage.start[definition]
    is_over = all(usage.start[one] < usage.end[definition] for one in uses)
    is_in_scope = usage.start[own[-1]] < usage.end[scope[-1]]
    loops = (one for one in usage.ancestors(definition) if isinstance(one, For | While))
    inner_loops = (loop for loop in loops if not usage.covers(loop, scope[0]))
    is_read_again = any(usage.covers(loop, one) for loop in inner_loops for one in uses)
    return is_earlier and is_over and is_in_scope and not is_read_again


def _is_assignable(variable: Variable, function: Function, usage: Usage) -> bool:
    is_unpacked = any(len(targets_of(one)) > 1 for one in usage.definitions[variable])
    is_pinned = variable.is_mutated or variable is function.root
    is_by_reference = variable in function.parameters and is_pinned
    is_closure = spell(variable.type) == "auto" or spell(variable.type).endswith("&")
    return not (is_unpacked or is_by_reference or is_closure or usage.is_captured(variable))


def _shortened(node: Statement) -> Statement:
    """`x += y` for `x = x + y`."""
    match node:
        case Assign(targets=[variable], value=Intrinsic() as value):
            target: Expr = load(variable)
        case Evaluate(value=Intrinsic(operands=[target, Intrinsic() as value]) as store):
            if store.operation.name != "store":
                return node
        case _:
            return node
    if not is_intrinsic(value, "binary") or spell(target.type) not in ("int64_t", "DynamicAPInt"):
        return node
    (left, right), symbol = value.operands, value.operation.code.split()[1]
    if symbol not in "+-*" or not _is_same(left, target):
        return node
    is_step = symbol != "*" and isinstance(right, Constant) and right.value == 1
    update = cpp(f"{symbol * 2}x" if is_step else f"x {symbol}= y", NONE, x=target, y=right)
    return Evaluate(having(update, name="update", mutates="x"), span=node.span)


def _is_same(first: Expr, second: Expr) -> bool:
    match first, second:
        case Load(), Load():
            return first.variable is second.variable
        case Constant(), Constant():
            return bool(first.value == second.value)
        case Intrinsic(), Intrinsic() if not first.operation.mutates:
            is_same_code = first.operation.code == second.operation.code
            return is_same_code and all(map(_is_same, first.operands, second.operands))
    return False
