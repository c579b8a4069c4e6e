"""`@shape_rule` and `@runtime_check`: what the symbolic shape analysis is told of an op."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from shapetools.bridge import native
from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import reference_context
from shapetools.ir.dialects import additions, has_own_code
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.roots import Root, check_roots

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


class ShapeRule(NamedTuple):
    callback: Callback
    covers_arguments: bool


shape_rules: dict[str, ShapeRule] = {}
runtime_checks: dict[str, Callback] = {}


def shape_rule(
    *ops: Root | Sequence[Root], arguments: bool = False
) -> Callable[[FunctionT], FunctionT]:
    """Makes `function(op, shapes)` the rule for these ops, which are classes or names.

    It is given a `ShapeInference`, and returns a list with the shape of each result: a list of
    extents, integers and None for what it does not know, or just None. It holds for the whole
    process, in place of any earlier rule.

    Args:
        arguments: The list also describes the arguments of each of the op's regions, as in a loop.
    """
    names = _names_of(ops)

    def register(function: FunctionT) -> FunctionT:
        rule = ShapeRule(Callback(function, "shape rule", ("op", "shapes")), arguments)
        shape_rules.update(dict.fromkeys(names, rule))
        additions.extend(names)
        return function

    return register


def runtime_check(*ops: Root | Sequence[Root]) -> Callable[[FunctionT], FunctionT]:
    """Makes these ops checks: once one has run, its condition is a fact.

    `function(op)` returns the `i1`, or the tensor of one, that the op asserts, or None if this op
    asserts nothing.
    """
    names = _names_of(ops)

    def register(function: FunctionT) -> FunctionT:
        runtime_checks.update(dict.fromkeys(names, Callback(function, "runtime check", ("op",))))
        additions.extend(names)
        return function

    return register


def _names_of(ops: Sequence[Root | Sequence[Root]]) -> list[str]:
    if any(callable(op) and not isinstance(op, type) for op in ops):
        raise UsageError('name the op in the decorator, as in @shape_rule("nn.relu")')
    roots = check_roots(ops)
    names = [root for root in roots or () if isinstance(root, str)]
    if roots is None or len(names) < len(roots):
        raise UsageError("a rule is for op classes and op names, not for a trait or for any op")
    for name in names:
        _check_name(name)
    return names


def _check_name(name: str) -> None:
    """A mistyped name would silently match nothing. An unknown dialect may be unregistered."""
    dialect, dot, _ = name.partition(".")
    if not dot:
        raise UsageError(f"an op's name begins with its dialect, as 'nn.{name}' does")
    if has_own_code(dialect):
        known = native.registered_ops(reference_context())
        if name not in known:
            raise UsageError(f"there is no op '{name}'{suggestion(name, known)}")
