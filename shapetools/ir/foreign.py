"""Modules of another project's bindings, such as JAX's. They live in another copy of MLIR."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.ir.contexts import is_foreign
from shapetools.ir.parser import parse
from shapetools.ir.syntax import GENERIC

P = ParamSpec("P")
T = TypeVar("T")


def on_any_module(function: Callable[P, T]) -> Callable[P, T]:
    """Lets a function that edits its first argument take another project's module too.

    It is given a copy, which is written back if it returns.
    """

    @functools.wraps(function)
    def edit(*arguments: P.args, **keywords: P.kwargs) -> T:
        if not arguments or not is_foreign(arguments[0]):
            return function(*arguments, **keywords)
        original: Any = arguments[0].operation  # type: ignore[attr-defined]
        if original.name != "builtin.module":
            raise UsageError(f"of another project's IR, pass the module, not a '{original.name}'")
        copy = parse(original)
        result = function(copy, *arguments[1:], **keywords)  # type: ignore[arg-type]
        _write_back(GENERIC.apply_to(copy.operation), original)
        return result

    return edit


def _write_back(generic: bytes, original: Any) -> None:
    context = original.context
    # The result may have a dialect that this project does not register, as it had no need to.
    allowed, context.allow_unregistered_dialects = context.allow_unregistered_dialects, True
    try:
        new = type(original).parse(generic.decode(), context=context)
    except Exception as error:
        if type(error).__name__ != "MLIRError":  # Each project has such a class of its own.
            raise
        raise ShapetoolsError(f"the module's own project refuses the result: {error}") from None
    finally:
        context.allow_unregistered_dialects = allowed
    body = original.regions[0].blocks[0]
    for op in list(body.operations)[::-1]:
        op.operation.erase()
    for op in list(new.regions[0].blocks[0].operations):
        body.append(op.operation.detach_from_parent())
    for name in [_name_at(original, at) for at in range(len(original.attributes))]:
        del original.attributes[name]
    for name in [_name_at(new, at) for at in range(len(new.attributes))]:
        original.attributes[name] = new.attributes[name]


def _name_at(op: Any, position: int) -> str:
    """What iterating over attributes gives differs between versions of the bindings."""
    return str(op.attributes[position].name)
