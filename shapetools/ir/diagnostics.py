"""Messages about places in IR and in the user's Python."""

import os
import traceback
from collections.abc import Callable
from types import TracebackType

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError
from shapetools.ir.contexts import Op
from shapetools.system.text import to_utf8

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_BINDINGS = os.path.dirname(ir.__file__) + os.sep


def emit_warning(at: Op | ir.Location, message: str) -> None:
    """Emits a warning through the context's diagnostic handlers."""
    native.emit_warning(at if isinstance(at, ir.Location) else at.location, str(message))


def emit_remark(at: Op | ir.Location, message: str) -> None:
    """Emits a remark through the context's diagnostic handlers."""
    native.emit_remark(at if isinstance(at, ir.Location) else at.location, str(message))


def split_place(place: str) -> tuple[str, int, int] | None:
    """The file, line and column in what `native.place_of` gives, if it names any."""
    file, *numbers = place.rsplit(":", 2)
    return (file, int(numbers[0]), int(numbers[1])) if len(numbers) == 2 else None


def source_excerpt(place: str) -> str:
    """The line of IR at `place` with a caret under it, if its file can be read."""
    file, line, column = split_place(place) or ("", 0, 0)
    if not os.path.isfile(file) or line < 1:
        return ""
    try:
        with open(file, "rb") as source:
            return excerpt_of(to_utf8(source.read(), file), line, column)
    except (OSError, ParseError):
        return ""


def excerpt_of(text: bytes, line: int, column: int) -> str:
    found = text.split(b"\n")[line - 1 : line]
    return f"{found[0].decode(errors='replace')}\n{'^':>{column}}" if found else ""


def origin_of(function: Callable[..., object]) -> str:
    """Where a function is defined, as "file:line"."""
    while inner := getattr(function, "__wrapped__", None) or getattr(function, "func", None):
        function = inner
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)


def users_line(frames: TracebackType | None) -> str | None:
    """The innermost "file:line" of a traceback that is not in shapetools or the bindings."""
    lines = [
        f"{frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_tb(frames)
        if not frame.f_code.co_filename.startswith((_PACKAGE, _BINDINGS))
    ]
    return lines[-1] if lines else None


def users_traceback(error: BaseException) -> str:
    """The traceback of `error` from the user's outermost frame on.

    If it has none, the bug is ours, and the whole traceback is shown.
    """
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((_PACKAGE, "<frozen ")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames or error.__traceback__))


def summary_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def release_handles(error: BaseException) -> None:
    """Drops the IR handles that `error` holds, which crash once their ops are gone."""
    seen = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        if not isinstance(link, ir.MLIRError):
            link.args = tuple(_without_handles(argument) for argument in link.args)
        traceback.clear_frames(link.__traceback__)
        link = link.__cause__ or link.__context__


def _without_handles(argument: object) -> object:
    holds_ir = type(argument).__module__.startswith("mlir.")
    return str(argument) if holds_ir or type(argument) in (list, tuple, dict, set) else argument
