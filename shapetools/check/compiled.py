"""Compares two programs on a user's arrays, by compiling them if they are large."""

import functools
import math
import re
from collections.abc import Collection, Mapping
from typing import Any

import ml_dtypes
import numpy as np
from mlir import ir

from shapetools.check.cases import Case, Input
from shapetools.check.comparison import CAREFUL, Comparison, compare
from shapetools.check.faults import Fault, without_location
from shapetools.check.programs import ENTRY, printed
from shapetools.errors import ConstraintError, ShapetoolsError
from shapetools.runtime.arrays import Array, kind_of, sender
from shapetools.runtime.exchange import from_npz
from shapetools.runtime.program import Program, compile
from shapetools.runtime.signature import find_entry, signature_of
from shapetools.semantics.json_values import Json
from shapetools.semantics.values import MAX_EAGER

_MAX_SHOWN = 64


def arguments_for(module: ir.Module, arrays: list[Array]) -> list[Array]:
    """Raises a `ShapetoolsError` unless the arrays of an .npz file fit the program."""
    signature = signature_of(find_entry(module.operation, ENTRY))
    arguments = from_npz(arrays, signature)
    for array, slot in zip(arguments, signature.arguments, strict=True):
        sender(slot)(array)
    return arguments


def compare_on_input(
    input: Input,
    before: ir.Module,
    after: ir.Module,
    case: Case,
    roots: Mapping[str, Collection[int]],
) -> Comparison | None:
    """None if the input does not fit. The interpreter only samples a large tensor."""
    try:
        arguments = arguments_for(before, input.arrays)
    except ShapetoolsError:
        return None

    def interpreted() -> Comparison:
        return compare(before, after, case.text, CAREFUL._replace(calls=0), roots, [arguments])

    shapes = re.findall(r"<((?:\d+x)+)", case.text)
    sizes = [math.prod(map(int, one.split("x")[:-1])) for one in set(shapes)]
    is_small = max([0, *sizes, *(one.size for one in arguments)]) <= MAX_EAGER
    if is_small and not (found := interpreted()).obstacle:
        return found
    compiled = _compare_compiled(printed(before), printed(after), arguments)
    if not compiled.obstacle:
        return compiled._replace(observed=frozenset(roots))
    found = interpreted()
    return compiled if found.obstacle else found


def _compare_compiled(before: str, after: str, arguments: list[Array]) -> Comparison:
    """Compiled code cannot tell what is undefined, so the arguments must be valid ones."""
    try:
        old, again, new = (_results(text, arguments) for text in (before, before, after))
    except ShapetoolsError as error:
        return Comparison(obstacle=f"it cannot be compiled: {without_location(str(error))}")
    shown: Json = [_shown(one) for one in arguments]
    if old is None:
        return Comparison(obstacle="the original fails on this input")
    if again is None or any(map(_first_difference, old, again)):
        return Comparison(obstacle="the original gives other results each time")
    expected: Json = [_shown(one) for one in old]
    if new is None:
        return Comparison(
            Fault("wrong-failure", "a failure has appeared", shown, expected, "error")
        )
    if len(new) != len(old):
        return Comparison(obstacle="the change of the signature has no semantics")
    for number, (first, second) in enumerate(zip(old, new, strict=True)):
        if difference := _first_difference(first, second):
            message = f"result {number} differs in compiled code: {difference}"
            actual: Json = [_shown(one) for one in new]
            return Comparison(Fault("wrong-value", message, shown, expected, actual))
    is_defined = any(kind_of(one.dtype) not in "fc" or np.isfinite(one).any() for one in old)
    return Comparison(obstacle="" if is_defined else "no result had a finite value")


@functools.lru_cache(maxsize=8)
def _program(text: str) -> Program:
    return compile(text, opt_level=0, threads=1)


def _results(text: str, arguments: list[Array]) -> list[Array] | None:
    """With what the arguments that are buffers hold afterwards. None if a check fails."""
    program, copies = _program(text), [one.copy() for one in arguments]
    try:
        made = program(*copies)
    except ConstraintError:
        return None
    results = made if isinstance(made, tuple) else [] if made is None else [made]
    return [*map(np.asarray, results), *(copies[at] for at in program._memrefs)]


def _first_difference(old: Array, new: Array) -> str:
    if old.shape != new.shape:
        return f"its shape is {list(new.shape)}, not {list(old.shape)}"
    if kind_of(old.dtype) in "fc":
        # Either program may add in another order, so the error is relative to a typical element.
        tolerance = float(ml_dtypes.finfo(old.dtype).eps) ** 0.5  # type: ignore[no-untyped-call]
        old, new = (one.astype(complex if one.dtype.kind == "c" else float) for one in (old, new))
        sizes = np.abs(old[np.isfinite(old)])
        typical = np.median(sizes[sizes > 0]) if sizes.any() else 0
        agrees = np.isclose(new, old, tolerance, tolerance * typical, equal_nan=True)
    else:
        agrees = old == new
    if np.all(agrees):
        return ""
    index = np.unravel_index(np.argmin(agrees), old.shape)
    return f"at {list(map(int, index))} it is {new[index]:.7g}, not {old[index]:.7g}"


def _shown(array: Array) -> Any:
    if array.size > _MAX_SHOWN or array.dtype.kind == "c":
        return {"shape": list(array.shape)}
    return (array.astype(float) if kind_of(array.dtype) == "f" else array).tolist()
