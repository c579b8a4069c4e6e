"""Calls a Python pass, and gets its failure out past the pass manager."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import PassError, PlacedError, ShapetoolsError, UsageError
from shapetools.ir.diagnostics import (
    release_handles,
    source_excerpt,
    summary_of,
    users_line,
    users_traceback,
)
from shapetools.rewrite.pass_cache import pass_cache
from shapetools.system.scopes import assigned

Receiver = Callable[[BaseException, ir.Context], None]
_receiver: ContextVar[Receiver | None] = ContextVar("receiver", default=None)


def failures_to(receiver: Receiver) -> AbstractContextManager[None]:
    """Without a receiver, as in a plain PassManager, a failure becomes an error diagnostic."""
    return assigned(_receiver, receiver)


class PythonPass(NamedTuple):
    name: str
    origin: str
    function: Callable[..., object]

    def instance(self, options: Mapping[str, object]) -> Callable[[ir.Operation], bool]:
        cache: dict[Hashable, object] = {}
        return lambda op: self._run(op, options, cache)

    def _run(
        self, op: ir.Operation, options: Mapping[str, object], cache: dict[Hashable, object]
    ) -> bool:
        receiver, location, op_name = _receiver.get(), op.location, op.name
        try:
            with assigned(_receiver, None), assigned(pass_cache, cache), op.context, location:
                try:
                    self.function(op, **options)
                finally:
                    # What the function has raised since is only its consequence.
                    if mistake := native.take_mistake_of_pass():
                        raise UsageError(mistake)
            return True
        except BaseException as raised:
            error = self._describe(raised, op_name, native.place_of(location))
        if receiver:
            receiver(error, location.context)
        else:
            cause = error.__cause__ or (None if isinstance(error, PlacedError) else error)
            location.emit_error(f"{error}\n{users_traceback(cause) if cause else ''}".rstrip())
        return False

    def _describe(self, raised: BaseException, op_name: str, place: str) -> BaseException:
        subject = f"pass '{self.name}' on '{op_name}'"
        line = users_line(raised.__traceback__)
        if isinstance(raised, KeyboardInterrupt) and not raised.args:
            raised.args = (f"interrupted in {subject} at {place} ({line or self.origin})",)
        if isinstance(raised, PlacedError) or not isinstance(raised, Exception):
            return raised
        is_deliberate = isinstance(raised, ShapetoolsError)
        message = str(raised) if is_deliberate else f"raised {summary_of(raised)}"
        notes = [f"{self.origin}: note: pass '{self.name}' is defined here"]
        if line:
            notes.append(f"{line}: note: it went wrong here")
        error = PassError(f"{subject}: {message}", place, source_excerpt(place), notes)
        release_handles(raised)
        error.__cause__ = None if is_deliberate else raised
        return error
