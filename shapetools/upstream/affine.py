"""Guards on the rules of affine."""

from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.upstream.affine_maps import (
    Counters,
    Quotients,
    Ranges,
    Remainders,
    Sums,
    Terms,
    counter_of,
)
from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasOperandCount,
    HasProducer,
    HasRepeatedOperand,
)
from shapetools.upstream.queries import (
    DYNAMIC,
    difference_overflows,
    integer,
    mixed,
    producer,
)
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size

_USING_BOUNDS = (
    *(f"SimplifyAffineOp<affine.{op}>" for op in ("apply", "load", "store", "min", "max")),
    *(f"SimplifyAffineOp<affine.{op}>" for op in ("prefetch", "vector_load", "vector_store")),
    "fold<affine.for>",
)
"""The rules that simplify a map by the bounds of the induction variables in it."""
_COMPOSING = (*_USING_BOUNDS, "fold<affine.if>", "fold<affine.parallel>")
_HAS_OPERANDS = ~HasOperandCount(0)


def _may_divide(op: Any) -> bool:
    """A quick test, since no prefilter looks at a map."""
    text = "".join(str(op.attributes[position].attr) for position in range(len(op.attributes)))
    if "div" in text or "mod" in text:
        return True
    return any(producer(operand, "affine.apply") for operand in op.operands)


@guard(*_COMPOSING, only_if=HasProducer("affine.apply") | HasConstantOperand() | HasRepeatedOperand)
def sum_is_taken_for_mod(op: Any) -> bool:
    """Rewrites `x + ((x floordiv q) * q - 1)` to `x mod q`."""
    return _may_divide(op) and Sums(op).is_faulty


@guard(*_USING_BOUNDS, only_if=_HAS_OPERANDS)
def remainder_wraps_below_its_start(op: Any) -> bool:
    """Takes the first value of `i mod q` in a loop for its least value."""
    return _may_divide(op) and Ranges(op).is_faulty


@guard(*_USING_BOUNDS, only_if=_HAS_OPERANDS)
def counter_has_no_last_value(op: Any) -> bool:
    """Drops all bounds of a loop inside an empty loop, or divides by a step of 0."""
    is_loop = op.operation.name == "affine.for"
    if not (is_loop or _may_divide(op)):
        return False
    counters = Counters(op)
    has_choice = is_loop and any(len(bounds) > 1 for bounds in counters.results)
    return counters.has_zero_step or (counters.is_faulty and has_choice)


@guard(*_COMPOSING, only_if=_HAS_OPERANDS)
def symbol_is_cancelled_in_a_quotient(op: Any) -> bool:
    """Cancels a divisor `s` against an `s` that an inner quotient has rounded or cancelled."""
    return _may_divide(op) and Quotients(op).is_faulty


@guard(*_COMPOSING, only_if=_HAS_OPERANDS)
def multiple_is_divided_to_zero(op: Any) -> bool:
    """Makes 0 of `(x - x mod s) floordiv s`, as it rightly does of that remainder by `s`."""
    return _may_divide(op) and Remainders(op).is_faulty


@guard(*_COMPOSING, only_if=_HAS_OPERANDS)
def terms_share_their_inputs(op: Any) -> bool:
    """Aborts when it orders a sum that has both `d floordiv s` and `d mod s`, or the like."""
    return _may_divide(op) and Terms(op).is_faulty


@guard("fold<affine.for>")
def affine_trip_count_overflows(op: Any) -> bool:
    """Miscounts the iterations of a loop for which `ub - lb` overflows 64 bits."""
    if not len(op.results):
        return False
    lower, upper = (
        bounds[0] if len(bounds) == 1 and isinstance(bounds[0], int) else None
        for bounds in Sums(op).results
    )
    return difference_overflows(lower, upper)


@guard("fold<affine.load>", only_if=HasProducer("memref.get_global"))
def load_is_outside_the_constant(op: Any) -> bool:
    """Aborts when it reads a constant global out of bounds, even in code that never runs."""
    (indices,) = Sums(op).results
    return any(
        isinstance(index, int) and not 0 <= index < extent
        for index, extent in zip(indices, op.operands[0].type.shape, strict=True)
    )


@guard(
    "fold<affine.delinearize_index>",
    "fold<affine.linearize_index>",
    "CancelDelinearizeOfLinearizeDisjointExactTail<affine.delinearize_index>",
    "CancelLinearizeOfDelinearizePortion<affine.linearize_index>",
    "DropLinearizeLeadingZero<affine.linearize_index>",
    "DropLinearizeUnitComponentsIfDisjointOrZero<affine.linearize_index>",
    "DropUnitExtentBasis<affine.delinearize_index>",
    "SplitDelinearizeSpanningLastLinearizeArg<affine.delinearize_index>",
    only_if=MAY_HAVE_UNUSABLE_SIZE,
)
def basis_cannot_be_static(op: Any) -> bool:
    """Reads poison as an integer, or makes a size of -2^63 static, where it means dynamic."""
    return has_unusable_size(op)


@guard(
    "fold<affine.delinearize_index>",
    "CancelLinearizeOfDelinearizePortion<affine.linearize_index>",
    only_if=HasConstantOperand(value=range(DYNAMIC, 1)) | HasProducer("affine.delinearize_index"),
)
def basis_is_not_positive(op: Any) -> bool:
    """Gives a `delinearize_index` a static size below 1, and then divides by it."""
    return any(size is not None and size < 1 for size in mixed(op.static_basis, op.dynamic_basis))


@guard(
    "SplitDelinearizeSpanningLastLinearizeArg<affine.delinearize_index>",
    only_if=HasProducer("affine.linearize_index", position=0),
)
def linearization_has_no_basis(op: Any) -> bool:
    """Aborts when it reads the last size of a `linearize_index` that has none."""
    return not len(producer(op.linear_index, "affine.linearize_index").static_basis)


def _basis_of(op: Any) -> list[tuple[int, ir.Value | None]]:
    """Each static size with its value, if any. A value cannot be compared with a number."""
    dynamic = iter(op.dynamic_basis)
    return [(size, next(dynamic) if size == DYNAMIC else None) for size in op.static_basis]


def _may_be_negative(index: Any) -> bool:
    if producer(index, "affine.delinearize_index"):
        return bool(index.result_number == 0)
    least = counter.lower if (counter := counter_of(index)) else integer(index)
    return least is None or least < 0


@guard(
    "CancelDelinearizeOfLinearizeDisjointExactTail<affine.delinearize_index>",
    only_if=HasProducer("affine.linearize_index", position=0),
)
def outermost_index_may_be_negative(op: Any) -> bool:
    """Drops an outermost index that may be negative, or gives it as an inner one."""
    source = producer(op.linear_index, "affine.linearize_index")
    basis, count, own = _basis_of(source), len(source.multi_index), _basis_of(op)
    is_cancelled = 0 < count == len(basis) < len(op.results) and own[-count:] == basis
    is_dropped = count > len(own) == len(op.results) and basis[-len(own) :] == own
    return (is_cancelled or is_dropped) and _may_be_negative(source.multi_index[0])


def _padded_basis_of(op: Any, count: int) -> list[Any]:
    """One size for each of `count` indices. A missing outer bound is None."""
    basis = _basis_of(op)
    return [None] * (count - len(basis)) + basis


@guard(
    "CancelLinearizeOfDelinearizePortion<affine.linearize_index>",
    only_if=HasProducer("affine.delinearize_index", position=0),
)
def outer_bound_does_not_hold_earlier(op: Any) -> bool:
    """Moves the outer bound up to the `delinearize_index`, where it is not defined or not true."""
    indices = list(op.multi_index)
    source = producer(indices[0], "affine.delinearize_index")
    parts = list(source.results)
    bound, *inner = _padded_basis_of(op, len(indices))
    known, *known_inner = _padded_basis_of(source, len(parts))
    if bound is None or bound == known or len(parts) < 2 or indices[:2] != parts[:2]:
        return False
    if bound[1] is not None and not native.value_dominates(bound[1], source):
        return True
    # A `delinearize_index` that is cancelled as a whole is left as it is.
    if indices[: len(parts)] == parts and inner[: len(known_inner)] == known_inner:
        return False
    return "disjoint" not in op.attributes or op.operation.block != source.operation.block
