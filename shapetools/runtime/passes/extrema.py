"""Starts TOSA's maxima and minima of floats from an infinity.

Upstream starts from a finite number, so that the maximum of [-inf, -inf] comes out finite.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from mlir import ir

from shapetools.ir.edits import ops_in
from shapetools.rewrite.queries import constant_float

_EXTREMA = {"tosa.argmax", "tosa.max_pool2d", "tosa.reduce_max", "tosa.reduce_min"}
_MARK = "shapetools.extremum"
_GREATEST = {
    "f16": (2 - 2**-10) * 2.0**15,
    "bf16": (2 - 2**-7) * 2.0**127,
    "f32": (2 - 2**-23) * 2.0**127,
    "f64": (2 - 2**-52) * 2.0**1023,
}


@contextmanager
def starting_from_infinity(module: ir.Operation) -> Iterator[None]:
    """Wraps the lowering. The start values are found by the location that they get from the op."""
    extrema = ops_in(module, _EXTREMA)
    for op in extrema:
        op.operation.location = ir.Location.name(_MARK, op.location)
    yield
    if not extrema:
        return
    for op in ops_in(module):
        if not (op.location.is_a_name() and op.location.name_str == _MARK):
            continue
        op.operation.location = op.location.child_loc
        if op.operation.name == "arith.constant" and str(op.result.type) in _GREATEST:
            number = constant_float(op.result)
            if number is not None and abs(number) == _GREATEST[str(op.result.type)]:
                infinity = math.copysign(math.inf, number)
                op.attributes["value"] = ir.FloatAttr.get(op.result.type, infinity)
