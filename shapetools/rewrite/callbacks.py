"""A user's function that a driver calls."""

from collections.abc import Callable
from types import FunctionType

from shapetools.errors import UsageError
from shapetools.ir.diagnostics import origin_of

_COUNTS = {1: "one argument", 2: "two arguments", 3: "three arguments", 4: "four arguments"}


class Callback:
    """A user's function that a driver calls, with the kind, name and origin that messages show."""

    def __init__(
        self, function: Callable[..., object], kind: str, parameters: tuple[str, ...] | None = None
    ) -> None:
        self.function = function
        self.kind = kind
        self.name: str = getattr(function, "__name__", type(function).__name__)
        self.origin = origin_of(function)
        self._check_signature(parameters)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name} at {self.origin}>"

    def _check_signature(self, parameters: tuple[str, ...] | None) -> None:
        function = self.function
        if not isinstance(function, FunctionType):
            if not callable(function):
                raise UsageError(f"a {self.kind} is a function, not {function!r}")
            return
        import inspect

        if parameters is not None:
            signature = inspect.signature(function)
            try:
                signature.bind(*parameters)
            except TypeError:
                count = _COUNTS[len(parameters)]
                raise self.mistake(f"it must take {count}, ({', '.join(parameters)})") from None
        if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
            raise self.mistake("it must be a plain function that returns")

    def mistake(self, message: object) -> UsageError:
        return UsageError(f"{self.kind} '{self.name}' at {self.origin}: {message}")
