"""Upstream's mlir-opt in this process, with Python passes and the debugging aids."""

import contextlib
import os
import sys

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError, PlacedError, ShapetoolsError, UsageError
from shapetools.ir.contexts import new_context
from shapetools.ir.crash_handler import crash_handler
from shapetools.ir.diagnostics import split_place, users_traceback
from shapetools.ir.dialects import open_dialects, own_dialects
from shapetools.ir.parser import parse_prepared, syntax_hint
from shapetools.passes.loader import load_dialects_for_patterns
from shapetools.passes.pipelines import explain, involves_python
from shapetools.passes.python_pass import failures_to
from shapetools.rewrite.monitor import current_monitor
from shapetools.system.signals import interruptible_cpp
from shapetools.upstream.guards import are_stock_passes_guarded

INTERRUPTED = 130
_BEFORE_PROPERTIES = 4
"""In later bytecode each dialect encodes its ops' properties, which only its own code can do."""


def run_opt(
    content: bytes,
    name: str,
    *,
    to_standard_output: bool = False,
    allow_unregistered: bool = False,
    is_intermediate: bool = False,
) -> bytes | None:
    """Processes `content` as the parsed flags say. Gives the output, or None on failure.

    Diagnostics go through MLIR, so that `--verify-diagnostics` sees those of Python too.
    An intermediate run takes one chunk and gives its bytecode, whatever the flags are.
    """
    monitor, was_parsed = current_monitor(), False

    def prepare(context: ir.Context, pipeline: str) -> None:
        nonlocal was_parsed
        was_parsed = True
        has_python = involves_python(pipeline)
        # The ops of one's own dialects may have verifiers in Python.
        if monitor or has_python or own_dialects:
            context.enable_multithreading(False)
        if has_python:
            load_dialects_for_patterns(context)
        # As in mlir-opt, a stock pass may build the ops of an IRDL file without declaring it.
        for dialect in own_dialects:
            context.get_dialect_descriptor(dialect)
        if are_stock_passes_guarded():
            context.enable_multithreading(False)
            context.load_all_available_dialects()
            native.hook_guards(context)
        if monitor:
            native.observe_stock_passes(context, monitor)

    try:
        with interruptible_cpp(), crash_handler(), failures_to(_report):
            succeeded, output, pipeline_error = native.run_opt(
                content,
                os.fsencode(name),
                ir.get_dialect_registry(),
                prepare,
                to_standard_output=to_standard_output,
                allow_unregistered=allow_unregistered,
                is_intermediate=is_intermediate,
                bytecode_version=_BEFORE_PROPERTIES
                if open_dialects and not is_intermediate
                else None,
            )
    except UsageError as error:  # Standard output is full, which is no wrong usage.
        raise ShapetoolsError(str(error)) from None
    if pipeline_error:
        raise UsageError(explain(pipeline_error))
    if monitor and (blamed := monitor.take_stock_error()):
        raise blamed
    if not succeeded and not was_parsed:
        _hint_at_syntax(content, name)
    return output if succeeded else None


def _hint_at_syntax(content: bytes, name: str) -> None:
    """MLIR has printed why it cannot read the input, but has not told us."""
    try:
        parse_prepared(content, name, new_context(), allow_unregistered=True)
    except ParseError as error:
        if hint := syntax_hint(str(error)):
            print(hint, file=sys.stderr)


def _report(error: BaseException, context: ir.Context) -> None:
    if not isinstance(error, PlacedError):
        # Ctrl-C or sys.exit: mlir-opt would go on with the next chunk of the file.
        interrupted = isinstance(error, KeyboardInterrupt)
        print(f"shapetools: {error}" if interrupted else users_traceback(error), file=sys.stderr)
        with contextlib.suppress(OSError, ShapetoolsError):
            sys.stdout.flush()
        os._exit(INTERRUPTED if interrupted else 1)
    place = split_place(error.place)
    location = ir.Location.file(*place, context=context) if place else ir.Location.unknown(context)
    location.emit_error(error.message)
    print(*error.notes, sep="\n", file=sys.stderr)
    if error.__cause__:
        print(users_traceback(error.__cause__), end="", file=sys.stderr)
