"""Contexts, and the ops that arguments stand for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.dialects import cached_for_these_dialects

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


def is_foreign(target: object) -> bool:
    """Whether it is a module or an op of another project's bindings, such as JAX's."""
    is_ours = isinstance(target, ir.Module | ir.Operation | ir.OpView)
    return not is_ours and hasattr(getattr(target, "operation", None), "get_asm")


def operation_of(target: ir.Module | Op) -> ir.Operation:
    if is_foreign(target):
        raise UsageError("this IR is another project's; shapetools.parse makes a copy of it")
    if not isinstance(target, ir.Module | ir.Operation | ir.OpView):
        is_readable = isinstance(target, str) or hasattr(target, "mlir_module")
        hint = "; call shapetools.parse first" if is_readable else ""
        raise UsageError(f"expected a module or an op, but got {type(target).__name__}{hint}")
    return target.operation
