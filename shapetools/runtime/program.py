"""`compile` and `Program`: IR in, a function of NumPy arrays out."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from shapetools.bridge import native
from shapetools.errors import ConstraintError, ShapetoolsError, UsageError
from shapetools.ir.diagnostics import source_excerpt
from shapetools.rewrite.rules import Patterns
from shapetools.runtime.arrays import Array, extended, kind_of, receiver, sender
from shapetools.runtime.compilation import Compilation
from shapetools.runtime.externals import Paths
from shapetools.runtime.lowering import Source, input_of
from shapetools.runtime.pipeline import Pipeline
from shapetools.runtime.signature import Signature, Slot
from shapetools.runtime.stages import Target, check_options
from shapetools.system.progress import Progress

_CONSTRAINT_FAILED = 1


def compile(
    source: Source,
    target: Target = "cpu",
    entry: str = "main",
    opt_level: int = 2,
    threads: int | None = None,
    *,
    pipeline: Pipeline | None = None,
    patterns: Patterns | None = None,
    shared_libs: Paths = (),
) -> "Program":
    """Compiles the function `entry`, once for all sizes. A module that is given is not changed.

    The machine code is kept in a cache on disk, so an unchanged program is not compiled again.

    Args:
        source: A module, its text, or the path of a file.
        opt_level: 0 runs no optimizing pass, and so can serve as a reference.
        threads: The largest number of threads for one call. By default, one for each CPU.
        pipeline: Replaces `default_pipeline`. It must have been made for the same `target`.
        patterns: The patterns that passes get from `loaded_patterns()`, as in the stage "simplify".
        shared_libs: Libraries that define the functions without a body. The first one wins.

    Raises:
        PassError: A stage failed. Its message names a reproducer.
    """
    check_options(target, opt_level, threads)
    job = Compilation(input_of(source), target, entry, opt_level, pipeline, patterns, shared_libs)
    with Progress() as progress:
        return Program(job.lower(progress), target, opt_level, threads)


class Program:
    """A compiled function of NumPy arrays and numbers, as `compile` returns it.

    A call returns None, one result or a tuple, and raises `ConstraintError` if a check fails.
    Several threads may call one program at once.
    """

    def __init__(
        self, lowered: Compilation, target: Target, opt_level: int, threads: int | None = None
    ) -> None:
        loaded = lowered.machine_code(opt_level)
        signature = self._signature = loaded.signature
        self._senders = [sender(slot) for slot in signature.arguments]
        self._receivers = [receiver(slot) for slot in signature.results]
        self._memrefs = [at for at, slot in enumerate(signature.arguments) if slot.kind == "memref"]
        # Attributes are released in order, and the entry must go before its code.
        self._entry = native.CompiledEntry(
            loaded.address,
            _layouts(signature.arguments),
            _layouts(signature.results),
            target,
            min(threads or 0, sys.maxsize),
        )
        self._loaded = loaded

    def __repr__(self) -> str:
        entry, arguments, results = self._signature
        inputs, outputs = (", ".join(slot.type for slot in side) for side in (arguments, results))
        return f"<Program {entry}({inputs}) -> ({outputs})>"

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != len(self._senders):
            raise wrong_count(self._signature.entry, self._signature.arguments, len(arguments))
        arrays = [send(value) for send, value in zip(self._senders, arguments)]  # noqa: B905
        if self._memrefs:
            self._keep_tensors_apart(arrays)
        outcome = self._entry.call(arrays)
        if self._memrefs:
            self._write_back(arguments, arrays)
        if isinstance(outcome, tuple):
            raise _failure(*outcome, arrays)
        if len(outcome) == 1:
            return self._receivers[0](*outcome[0])
        pairs = zip(self._receivers, outcome, strict=True)
        return tuple(receive(*result) for receive, result in pairs) or None

    def _keep_tensors_apart(self, arrays: list[Array]) -> None:
        """A tensor must not change when a memref is written."""
        for position, array in enumerate(arrays):
            if position not in self._memrefs and any(
                np.may_share_memory(array, arrays[memref]) for memref in self._memrefs
            ):
                arrays[position] = array.copy()

    def _write_back(self, arguments: Sequence[Any], arrays: list[Array]) -> None:
        for position in self._memrefs:
            slot, given = self._signature.arguments[position], arguments[position]
            final = extended(arrays[position], slot)
            if final is given:
                continue
            final = final.astype(given.dtype, copy=False)  # `given` may be unsigned.
            if given.flags.writeable:
                given[...] = final
            elif not np.array_equal(given, final, equal_nan=kind_of(final.dtype) in "fc"):
                raise UsageError(f"{slot} is written by the program, but its array is read-only")


def check_arguments(signature: Signature, arguments: Sequence[Any]) -> None:
    """Raises the errors that a call would raise for these arguments, without compiling."""
    if len(arguments) != len(signature.arguments):
        raise wrong_count(signature.entry, signature.arguments, len(arguments))
    for slot, argument in zip(signature.arguments, arguments, strict=True):
        sender(slot)(argument)


def wrong_count(entry: str, slots: Sequence[Slot], count: int) -> UsageError:
    missing = f"; {slots[count]} is missing" if count < len(slots) else ""
    return UsageError(f"'{entry}' takes {len(slots)} argument(s), but got {count}{missing}")


def _layouts(slots: list[Slot]) -> list[tuple[int, int, bool]]:
    return [(slot.rank, slot.item_size, slot.kind == "memref") for slot in slots]


def _failure(status: int, message: bytes, place: bytes, arrays: list[Array]) -> ShapetoolsError:
    text, where = message.decode(errors="replace"), os.fsdecode(place)
    if status != _CONSTRAINT_FAILED:
        return ShapetoolsError(text)
    shapes = ", ".join(str(array.shape) for array in arrays)
    has_extents = any(array.ndim for array in arrays)
    notes = [f"note: the arguments have the shapes {shapes}"] if has_extents else []
    return ConstraintError(text, where, source_excerpt(where), notes)
