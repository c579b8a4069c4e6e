"""Contexts, and the ops that arguments stand for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.source.dialects import cached_for_these_dialects

Op: TypeAlias = ir.Operation | ir.OpView


def new_context() -> ir.Context:
    """A single-threaded context with every dialect, which prints warnings and remarks."""
    context = ir.Context()
    context.enable_multithreading(False)
    native.print_unhandled_diagnostics(context)
    return context


@cached_for_these_dialects
def reference_context() -> ir.Context:
    """A context in which to look up names that the user's own may not have loaded."""
    return new_context()


@contextmanager
def single_threaded(context: ir.Context) -> Iterator[None]:
    suspend = native.is_multithreaded(context) and native.may_reconfigure_contexts()
    if suspend:
        context.enable_multithreading(False)
    try:
        yield
    finally:
        if suspend:
            context.enable_multithreading(True)


def operation_of(target: ir.Module | Op) -> ir.Operation:
    if not isinstance(target, ir.Module | ir.Operation | ir.OpView):
        hint = "; call shapetools.parse first" if isinstance(target, str) else ""
        raise UsageError(f"expected a module or an op, but got {type(target).__name__}{hint}")
    return target.operation
