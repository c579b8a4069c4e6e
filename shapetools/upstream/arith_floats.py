"""Guards on arith's rules for floats."""

import math
from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasProducer, HasType
from shapetools.upstream.queries import bits_of, element_name, floating, integer, producer

_TO_FLOAT = ("arith.sitofp", "arith.uitofp")
_PRECISIONS = {"bf16": 8, "f16": 11, "tf32": 11, "f32": 24, "f64": 53, "f80": 64, "f128": 113}
_SCALE = "f8E8M0FNU"
"""Has only powers of two, and a NaN."""
_IS_SCALE = HasType(f"!builtin.{_SCALE}")
_IS_FINITE = (
    HasType("!builtin.f4E2M1FN") | HasType("!builtin.f6E2M3FN") | HasType("!builtin.f6E3M2FN")
)
_BITS_BEFORE_NAN = {
    "f8E4M3FN": 8,
    "f8E4M3FNUZ": 7,
    "f8E4M3B11FNUZ": 4,
    "f8E5M2FNUZ": 15,
    _SCALE: 127,
}
"""For each type that overflows to NaN, the bits of a magnitude that always fits."""


def _magnitude_bits(conversion: Any) -> int:
    return bits_of(conversion.operands[0]) - int(conversion.operation.name == "arith.sitofp")


@guard(
    "TruncFSIToFPToSIToFP<arith.truncf>",
    "TruncFUIToFPToUIToFP<arith.truncf>",
    only_if=HasProducer(*_TO_FLOAT),
)
def integer_is_rounded_twice(op: Any) -> bool:
    """Converts an integer straight to the narrow float, though the wide one rounds it first."""
    conversion = producer(op.operands[0], *_TO_FLOAT)
    wide = element_name(conversion.result)
    precision = _PRECISIONS.get(wide) or int(wide.partition("M")[2][0]) + 1
    # An `f16` has overflowed by the time that the wide type starts to round.
    overflows_first = element_name(op.result) == "f16" and precision > 16
    return _magnitude_bits(conversion) > precision and not overflows_first


@guard(
    "CmpFIntToFPConst<arith.cmpf>",
    only_if=HasProducer(*_TO_FLOAT, position=0) & HasConstantOperand(1),
)
def integer_overflows_to_nan(op: Any) -> bool:
    """Compares the integer in place of its float, though a type with no infinity makes it NaN."""
    limit = _BITS_BEFORE_NAN.get(element_name(op.lhs), math.inf)
    return _magnitude_bits(producer(op.lhs, *_TO_FLOAT)) > limit


@guard(
    "fold<arith.truncf>",
    "fold<arith.divf>",
    "fold<arith.remf>",
    only_if=_IS_FINITE & HasConstantOperand(0),
)
def float_has_no_infinity(op: Any) -> bool:
    """Aborts when it builds an infinity or a NaN of a type that has only finite numbers."""
    # A constant that is no splat gives None, and may have any number in it.
    number = floating(op.operands[len(op.operands) - 1])
    if number is None:
        return True
    return not math.isfinite(number) if op.operation.name == "arith.truncf" else number == 0


@guard(
    "fold<arith.truncf>",
    "fold<arith.sitofp>",
    "fold<arith.negf>",
    "fold<arith.subf>",
    only_if=_IS_SCALE & HasConstantOperand(0),
)
def float_has_no_sign(op: Any) -> bool:
    """Builds a negative constant of `f8E8M0FNU`, which aborts at once or when it is printed."""
    name = op.operation.name
    if name == "arith.negf":
        return True
    number = (integer if name == "arith.sitofp" else floating)(op.operands[0])
    least = floating(op.rhs) if name == "arith.subf" else 0
    is_positive = number is not None and least is not None and number > least
    return element_name(op.result) == _SCALE and not is_positive


@guard("fold<arith.extf>", only_if=_IS_SCALE & HasConstantOperand(0))
def nan_has_no_payload(op: Any) -> bool:
    """Extends the NaN of `f8E8M0FNU` to an infinity."""
    number = floating(op.operands[0])
    return number is None or not math.isfinite(number)
