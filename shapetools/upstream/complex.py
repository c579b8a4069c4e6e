"""Guards on the rules of complex."""

import math
from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasProducer
from shapetools.upstream.queries import flags_of, producer

_BY_CONSTANT = HasProducer("complex.constant", position=1)


def _allows(op: Any, *flags: str) -> bool:
    own = flags_of(op, "fastmath")
    return "fast" in own or own.issuperset(flags)


def _parts(constant: ir.Value) -> list[float]:
    return [part.value for part in producer(constant, "complex.constant").attributes["value"]]


@guard("fold<complex.add>", "fold<complex.sub>", only_if=_BY_CONSTANT)
def zero_changes_a_sign(op: Any) -> bool:
    """Drops the addition of +0 or the subtraction of -0, so that a negative zero stays negative."""
    parts, neutral = _parts(op.rhs), -1 if op.operation.name == "complex.add" else 1
    is_neutral = all(math.copysign(1, part) == neutral for part in parts)
    return parts == [0, 0] and not is_neutral and not _allows(op, "nsz")


@guard("fold<complex.mul>", "fold<complex.div>", only_if=_BY_CONSTANT)
def one_changes_a_sign(op: Any) -> bool:
    """Drops a factor or a divisor of 1 + 0i, whose zero can change the sign of a zero."""
    return _parts(op.rhs) == [1, 0] and not _allows(op, "nsz", "nnan")


@guard("fold<complex.add>", "fold<complex.sub>", only_if=HasProducer("complex.add", "complex.sub"))
def rounded_terms_cancel(op: Any) -> bool:
    """Makes `a` of `(a + b) - b` and of `(a - b) + b`, though the first result is rounded."""
    if op.operation.name == "complex.sub":
        inverse, pairs = "complex.add", [(op.lhs, op.rhs)]
    else:
        inverse, pairs = "complex.sub", [(op.lhs, op.rhs), (op.rhs, op.lhs)]
    return not _allows(op, "reassoc") and any(
        (inner := producer(first, inverse)) and inner.rhs == second for first, second in pairs
    )


@guard("fold<complex.log>", only_if=HasProducer("complex.exp"))
def logarithm_wraps_the_angle(op: Any) -> bool:
    """Makes `z` of `log(exp(z))`, though the logarithm's imaginary part is in (-pi, pi]."""
    return True


@guard("fold<complex.exp>", only_if=HasProducer("complex.log"))
def logarithm_spreads_a_nan(op: Any) -> bool:
    """Makes `z` of `exp(log(z))`, though a NaN or an infinity in one part reaches the other."""
    return not _allows(op, "nnan", "ninf")


@guard("MergeComplexBitcast<complex.bitcast>", only_if=HasProducer("complex.bitcast"))
def bitcast_has_two_complex_sides(op: Any) -> bool:
    """Merges two bitcasts into one between two complex types, which does not verify."""
    source, result = producer(op.operand, "complex.bitcast").operand.type, op.result.type
    return source != result and all(isinstance(one, ir.ComplexType) for one in (source, result))
