"""Guards on the rules of index."""

from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasProducer
from shapetools.upstream.queries import integer, producer

_EXTREMA = {"index.maxs": max, "index.maxu": max, "index.mins": min, "index.minu": min}
_ASSOCIATIVE = (*_EXTREMA, "index.add", "index.and", "index.mul", "index.or", "index.xor")


@guard("canonicalize<index.cmp>", only_if=HasProducer("index.sub") & HasConstantOperand(value=0))
def ordered_difference_wraps(op: Any) -> bool:
    """Compares `a` with `b` in place of `a - b` with 0, though the difference may wrap."""
    return not str(op.pred).endswith((" eq>", " ne>"))


@guard("fold<index.ceildivs>", only_if=HasConstantOperand(0, value=-(2**63)))
def least_dividend_is_negated(op: Any) -> bool:
    """Negates the dividend, which wraps for -2^63 and flips the sign of the quotient."""
    return (integer(op.rhs) or 0) > 1


def _extremum(name: str, numbers: list[int], bits: int) -> int:
    least = -(2 ** (bits - 1)) if name.endswith("s") else 0
    return int(_EXTREMA[name]((number - least) % 2**bits + least for number in numbers))


@guard(
    *(f"canonicalize<{name}>" for name in _ASSOCIATIVE),
    only_if=HasConstantOperand(1)
    & HasProducer(*_ASSOCIATIVE, position=0, where=HasConstantOperand(1)),
)
def constants_do_not_merge(op: Any) -> bool:
    """Leaves a new op behind each time that two constants do not fold, and so never converges."""
    name = op.operation.name
    if (inner := producer(op.lhs, name)) is None:
        return False
    first, second = integer(inner.rhs), integer(op.rhs)
    if first is None or second is None:
        return True
    if name not in _EXTREMA:
        return False
    # An op of index is folded only if its result is the same at both widths.
    wide, narrow = (_extremum(name, [first, second], bits) for bits in (64, 32))
    return (wide - narrow) % 2**32 != 0
