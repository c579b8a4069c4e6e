"""Where the driver gets rules in C++. The translator is a layer above, and is named from there."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from shapetools.rewrite.rules import Rule


class NativeCode(NamedTuple):
    address: int
    is_local: bool
    """It reads no more than what the root was computed from, and edits nothing."""


Provider = Callable[[Sequence[Rule]], dict[Rule, NativeCode]]
by_default: ContextVar[bool] = ContextVar("native", default=False)
_providers: list[Callable[[], Provider]] = []


def provide_with(load: Callable[[], Provider]) -> None:
    _providers.append(load)


def native_code_for(rules: Sequence[Rule]) -> dict[Rule, NativeCode]:
    return _providers[-1]()(rules)
