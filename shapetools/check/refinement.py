"""Whether a rewritten program does what the original did, wherever that is defined."""

import cmath
import copy
import itertools
import math
from typing import Any, NamedTuple

from mlir import ir

from shapetools.check.inputs import inputs_for
from shapetools.check.programs import ENTRY, UNREADABLE
from shapetools.semantics.interpreter import Ending, execute, find_function
from shapetools.semantics.json_values import to_json
from shapetools.semantics.values import (
    POISON,
    Buffer,
    Tensor,
    TooCostly,
    UndefinedBehaviour,
    element_type,
    precision_of,
)

_ULPS = 64
"""Floats agree within so many units in the last place, of the greater of the value and 1."""
_TRIES_FOR_EACH = 4


class Fault(NamedTuple):
    kind: str
    message: str
    input: Any = None
    expected: Any = None
    actual: Any = None


class Judgement(NamedTuple):
    fault: Fault | None
    was_executed: bool


def signature_of(module: ir.Module) -> ir.FunctionType:
    return find_function(module, ENTRY).attributes["function_type"].value


def judge(before: ir.Module, after: ir.Module, calls: int) -> Judgement:
    """On so many inputs for which the original is defined, or as many as are found."""
    compared = 0
    try:
        type = signature_of(before)
        if signature_of(after) != type:
            return Judgement(None, False)
        inputs = inputs_for(str(before), list(type.inputs))
        for arguments in itertools.islice(inputs, _TRIES_FOR_EACH * calls):
            try:
                old = _call(before, arguments, speculates=False)
                if old is Ending.UNDEFINED:
                    continue
                new = _call(after, arguments, speculates=True)
                if fault := _compare(old, new, arguments, type):
                    return Judgement(fault, True)
            except TooCostly:
                continue
            compared += 1
            if compared == calls:
                break
    except (NotImplementedError, TooCostly, UndefinedBehaviour, *UNREADABLE):
        pass
    return Judgement(None, compared > 0)


def _call(module: ir.Module, arguments: list[Any], speculates: bool) -> list[Any] | Ending:
    """The results, and after them what each buffer among the arguments then holds."""
    copies = list(map(copy.copy, arguments))
    results = execute(module, ENTRY, copies, speculates=speculates)
    if isinstance(results, Ending):
        return results
    buffers = [one for one in copies if isinstance(one, Buffer)]
    return [POISON if getattr(one, "is_freed", False) else one for one in results + buffers]


def _compare(old: Any, new: Any, arguments: list[Any], type: ir.FunctionType) -> Fault | None:
    given = zip(type.inputs, arguments, strict=True)
    types = [*type.results, *(one for one, value in given if isinstance(value, Buffer))]
    if old is Ending.FAILED or new is Ending.FAILED:
        # A poison result may stand for an error.
        if old is new or (new is Ending.FAILED and POISON in old):
            return None
        kind = "wrong-failure"
        message = "a failure has vanished" if old is Ending.FAILED else "a failure has appeared"
    elif new is Ending.UNDEFINED:
        kind, message = "wrong-value", "a defined program has become undefined"
    elif all(map(_refines, old, new, types)):
        return None
    else:
        kind, message = "wrong-value", "a result differs"
    shown = (_as_json(outcome, types) for outcome in (old, new))
    return Fault(kind, message, _as_json(arguments, list(type.inputs)), *shown)


def _as_json(values: Any, types: list[ir.Type]) -> Any:
    return values.value if isinstance(values, Ending) else list(map(to_json, values, types))


def _refines(old: Any, new: Any, type: ir.Type) -> bool:
    if old is POISON:
        return True
    if isinstance(old, Tensor):
        if not isinstance(new, Tensor) or old.shape != new.shape:
            return False
        are_splats = len(old.stored) == len(new.stored) == 1 and old.count
        pairs = (old.stored, new.stored) if are_splats else (old.elements, new.elements)
        return all(map(_refines, *pairs, itertools.repeat(element_type(type))))
    if isinstance(old, complex) and isinstance(new, complex):
        # A part that is small beside the other may be all rounding error.
        scale = max(1, abs(old.real), abs(old.imag)) if cmath.isfinite(old) else 1
        pairs = (old.real, new.real), (old.imag, new.imag)
        return all(_refines(x / scale, y / scale, type.element_type) for x, y in pairs)
    if not isinstance(type, ir.FloatType) or new is POISON or not math.isfinite(old):
        return bool(old == new or (old != old and new != new))  # NaN equals NaN.
    return bool(abs(old - new) <= max(abs(old), 1) * min(_ULPS * 2.0 ** -precision_of(type), 0.02))
