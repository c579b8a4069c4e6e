"""`@shape_rule` and `@runtime_check`: how a user describes an op to the shape analysis."""

import warnings
from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple, TypeVar

from shapetools.bridge import native
from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import reference_context
from shapetools.ir.dialects import additions, has_own_code, open_dialects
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

    `shapes` is a `ShapeInference`. The function returns a list with the shape of each result. A
    shape is a list of extents and integers, with None for an unknown extent, or is None itself.
    The rule holds for the whole process, and replaces any earlier rule for these ops.

    Args:
        arguments: The list also describes the arguments of each of the op's regions, as in a loop.
    """
    names = _names_of(ops)

    def register(function: FunctionT) -> FunctionT:
        rule = ShapeRule(Callback(function, "shape rule", ("op", "shapes")), arguments)
        shape_rules.update(dict.fromkeys(names, rule))
        _warn_if_undescribed(_given_by_name(ops), rule.callback, stacklevel=3)
        additions.extend(names)
        return function

    return register


def runtime_check(*ops: Root | Sequence[Root]) -> Callable[[FunctionT], FunctionT]:
    """Marks these ops as run-time checks: after such an op, its condition is a fact.

    `function(op)` returns the `i1`, or the tensor of one, that the op asserts, or None if this op
    asserts nothing.
    """
    names = _names_of(ops)

    def register(function: FunctionT) -> FunctionT:
        check = Callback(function, "runtime check", ("op",))
        runtime_checks.update(dict.fromkeys(names, check))
        _warn_if_undescribed(_given_by_name(ops), check, stacklevel=3)
        additions.extend(names)
        return function

    return register


def warn_of_rules_for_unknown_ops(dialect: str, described: Container[str]) -> None:
    """For a dialect that has just been loaded, with classes for the ops `described`."""
    callbacks = [(name, rule.callback) for name, rule in shape_rules.items()]
    for name, callback in [*callbacks, *runtime_checks.items()]:
        if name.startswith(f"{dialect}.") and name not in described:
            _warn_if_undescribed([name], callback, stacklevel=4)


def _warn_if_undescribed(names: Sequence[str], callback: Callback, stacklevel: int) -> None:
    """No error, since a dialect that only Python describes may also have unregistered ops."""
    for name in names:
        dialect = name.partition(".")[0]
        if dialect not in open_dialects:
            continue
        known = native.registered_ops(reference_context())
        own = [op for op in known if op.startswith(f"{dialect}.")]
        # A dialect without any class, such as mhlo, is meant to have only unregistered ops.
        if own and name not in own:
            problem = f"the dialect '{dialect}' has no op '{name}'{suggestion(name, own)}"
            warnings.warn(str(callback.mistake(problem)), stacklevel=stacklevel)


def _given_by_name(ops: Sequence[Root | Sequence[Root]]) -> list[str]:
    groups = (item if isinstance(item, list | tuple) else [item] for item in ops)
    return [op for group in groups for op in group if isinstance(op, str)]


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
