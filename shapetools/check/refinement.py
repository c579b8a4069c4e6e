"""The refinement check: wherever the original program is defined, the rewritten one must agree."""

import cmath
import copy
import itertools
import math
from typing import Any, NamedTuple

from mlir import ir

from shapetools.check.faults import Fault, FaultKind
from shapetools.check.inputs import inputs_for
from shapetools.check.programs import ENTRY
from shapetools.semantics.interpreter import Termination, execute, find_function
from shapetools.semantics.json_values import Json, to_json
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
"""Floats agree within this many units in the last place, of the greater of the value and 1."""
_TRIES_PER_CALL = 4


class Comparison(NamedTuple):
    fault: Fault | None
    was_executed: bool


_Outcome = list[Any] | Termination


def signature_of(module: ir.Module) -> ir.FunctionType:
    attributes = find_function(module, ENTRY).attributes
    if "function_type" not in attributes:
        raise NotImplementedError(f"@{ENTRY} is no function")
    return attributes["function_type"].value


def check_refinement(before: ir.Module, after: ir.Module, calls: int) -> Comparison:
    """Compares on `calls` inputs for which the original is defined, or on as many as are found."""
    compared = 0
    try:
        type = signature_of(before)
        if signature_of(after) != type:
            return Comparison(None, False)
        inputs = inputs_for(str(before), list(type.inputs))
        for arguments in itertools.islice(inputs, _TRIES_PER_CALL * calls):
            try:
                old = _call(before, arguments, speculates=False)
                if old is Termination.UNDEFINED:
                    continue
                new = _call(after, arguments, speculates=True)
                if fault := _compare(old, new, arguments, type):
                    return Comparison(fault, True)
            except TooCostly:
                continue
            compared += 1
            if compared == calls:
                break
    except NotImplementedError:  # An op or a type has no semantics.
        pass
    except (TooCostly, UndefinedBehaviour):  # No input could be made for an argument's type.
        pass
    return Comparison(None, compared > 0)


def _call(module: ir.Module, arguments: list[Any], speculates: bool) -> _Outcome:
    """The results, followed by the final contents of each buffer argument."""
    copies = list(map(copy.copy, arguments))
    results = execute(module, ENTRY, copies, speculates=speculates)
    if isinstance(results, Termination):
        return results
    buffers = [one for one in copies if isinstance(one, Buffer)]
    return [
        POISON if isinstance(one, Buffer) and one.is_freed else one for one in results + buffers
    ]


def _compare(
    old: _Outcome, new: _Outcome, arguments: list[Any], type: ir.FunctionType
) -> Fault | None:
    given = zip(type.inputs, arguments, strict=True)
    types = [*type.results, *(one for one, value in given if isinstance(value, Buffer))]

    def fault(kind: FaultKind, message: str) -> Fault:
        input = _as_json(arguments, list(type.inputs))
        return Fault(kind, message, input, _as_json(old, types), _as_json(new, types))

    if isinstance(old, Termination):
        return None if new is old else fault("wrong-failure", "a failure has vanished")
    if new is Termination.FAILED:
        # A poison result may stand for an error.
        return None if POISON in old else fault("wrong-failure", "a failure has appeared")
    if new is Termination.UNDEFINED:
        return fault("wrong-value", "a defined program has become undefined")
    if not all(map(_refines, old, new, types)):
        return fault("wrong-value", "a result differs")
    return None


def _as_json(outcome: _Outcome, types: list[ir.Type]) -> Json:
    return outcome.value if isinstance(outcome, Termination) else list(map(to_json, outcome, types))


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
