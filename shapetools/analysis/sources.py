"""What a symbol of the analysis stands for, and how it is printed."""

from collections.abc import Callable
from typing import NamedTuple


class Source(NamedTuple):
    """An extent or an element of one SSA value.

    If two symbols are proved equal, the one whose source compares less replaces the other. The
    order of the fields therefore says which symbols are preferred.
    """

    is_local: bool
    """False for an argument of a function."""
    depth: int
    """The nesting depth of the `Evaluator` that made the symbol."""
    is_element: bool
    place: int
    """The position of a function's argument, or else `number`."""
    position: int | None
    """The axis, or the index of the element. None for a scalar."""
    number: int
    """The number that the tracker has given the value."""


Naming = Callable[[Source], str]
"""Gives the name of a source's SSA value."""


def default_name(source: Source) -> str:
    return f"%v{source.number}" if source.is_local else f"%arg{source.place}"


def print_source(source: Source, name: Naming) -> str:
    """`%x.1` is extent 1 of `%x`, and `%x[1]` is element 1 of `%x`."""
    if source.position is None:
        return name(source)
    if source.is_element:
        return f"{name(source)}[{source.position}]"
    return f"{name(source)}.{source.position}"
