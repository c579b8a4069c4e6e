"""`@cpp`, which gives a declaration the body that calls into the bridge."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError

if TYPE_CHECKING:
    from typing import overload
else:

    def overload(function):
        """`@cpp` has joined the overloads already."""
        return function


__all__ = ["from_header", "overload"]

F = TypeVar("F", bound=Callable[..., Any])
declared: dict[str, list["_Overload"]] = {}
"""By the qualified name of the helper."""


class Decorator(Protocol):
    def __call__(
        self,
        code: str,
        check: str = "",
        *,
        checked: str = "",
        outputs: str = "",
        builds: str = "",
        edits: str = "",
        unfinished: bool = False,
    ) -> Callable[[F], F]:
        """Declares a helper. `rows.py` reads the arguments from the source.

        Args:
            code: The C++ expression. It may use the parameters, `builder`, `loc` and `context`.
            check: Calls from bridge/helpers/checks.inc, which refuse what upstream would assert on.
            checked: The expression to run in this process, if `code` cannot be checked up front.
            outputs: Declares variables that `code` sets, and that the helper returns. If the helper
                may return None, `code` tells whether it has succeeded.
            builds: The names of the ops that it may build, or the parameter with their class.
            edits: The parameter that it changes. For an op, `code` tells whether it has.
            unfinished: It takes ops and values that do not verify yet, as a loop without a body.
        """


def from_header(headers: str) -> Decorator:
    """The `@cpp` for the helpers that C++ finds in these headers."""
    return cast(Decorator, lambda *_, **__: _bind)


class _Overload:
    def __init__(self, function: Callable[..., Any], position: int) -> None:
        self.function = function
        self.number = native.find_helper(function.__qualname__, position)
        self.skipped = int(function.__name__ == "__new__")
        self.count = function.__code__.co_argcount

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    def all_arguments(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Raises TypeError."""
        if len(arguments) == self.count and not keywords:
            return arguments
        bound = self.signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        return bound.args


def _bind(function: Callable[..., Any]) -> Callable[..., Any]:
    overloads = declared.setdefault(function.__qualname__, [])
    overloads.append(_Overload(function, len(overloads)))
    if overloads[-1].number is None:  # It has a body of its own.
        return function

    @functools.wraps(overloads[0].function)
    def helper(*arguments: Any, **keywords: Any) -> Any:
        nearest = -2, ""
        for one in overloads:
            try:
                given = one.all_arguments(arguments, keywords)
            except TypeError as error:
                nearest = max(nearest, (-1, str(error)))
                continue
            misfit, result = native.call_helper(one.number, given[one.skipped :])
            if misfit is None:
                return result
            if misfit > nearest[0]:
                nearest = misfit, _misfit(one, misfit + one.skipped, given)
        raise UsageError(f"{function.__qualname__.removesuffix('.__new__')}: {nearest[1]}")

    return helper


def _misfit(overload: _Overload, position: int, given: tuple[Any, ...]) -> str:
    name = overload.function.__code__.co_varnames[position]
    wanted = overload.function.__annotations__.get(name, "an instance")
    problem = f"'{name}' must be {wanted}, but is {_described(given[position])}"
    if type(given[position]) is int and "Count" in wanted:
        return f"{problem}; a Count is from 0 up to 2**32"
    return problem


def _described(value: Any, depth: int = 0) -> str:
    if isinstance(value, ir.OpView | ir.Operation):
        return f"a '{value.operation.name}'"
    if isinstance(value, ir.Value):
        return f"a value of type {value.type}"
    if isinstance(value, list | tuple):
        shown = [_described(one, depth + 1) for one in value[: 4 if depth < 2 else 0]]
        return f"[{', '.join(shown + ['...'] * (len(value) > len(shown)))}]"
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return "a number that needs more than 64 bits"
    if hasattr(value.__class__, "_box") and not hasattr(value, "_box"):
        return f"an empty {type(value).__name__}"
    text = value.__name__ if isinstance(value, type) else str(value)
    return text if len(text) <= 60 else f"a {type(value).__name__}"
