"""Guards on the rules of index."""

from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasProducer
from shapetools.upstream.queries import integer


@guard("canonicalize<index.cmp>", only_if=HasProducer("index.sub") & HasConstantOperand(value=0))
def ordered_difference_wraps(op: Any) -> bool:
    """Compares `a` with `b` in place of `a - b` with 0, though the difference may wrap."""
    return not str(op.pred).endswith((" eq>", " ne>"))


@guard("fold<index.ceildivs>", only_if=HasConstantOperand(0, value=-(2**63)))
def least_dividend_is_negated(op: Any) -> bool:
    """Negates the dividend, which wraps for -2^63 and flips the sign of the quotient."""
    return (integer(op.rhs) or 0) > 1
