"""The `arith` and `math` ops on single elements. An extent is the integer's signed value."""

from collections.abc import Callable
from typing import Any, NamedTuple

from shapetools.analysis.assumptions import needed_to_fit, without_wrapping
from shapetools.analysis.conditions import Truth, all_of, any_of, at_least, equal, less, negation
from shapetools.analysis.evaluator import Evaluator
from shapetools.analysis.lattice import Element, Ratio
from shapetools.analysis.operations import ceiling_quotient, choice, maximum, minimum, opaque
from shapetools.analysis.prover import simplified
from shapetools.analysis.terms import (
    ONE,
    ZERO,
    Extent,
    exact_quotient,
    extent_of,
    minus,
    plus,
    quotient,
    range_of,
    size_of,
    symbols_in,
    times,
    wrapped,
)

_MIN_ASSUMED_WIDTH = 32
"""Extents often exceed 2^15, so a narrower integer is never assumed not to overflow."""
_MAX_PRODUCT_SIZE = 1024


class ScalarOp(NamedTuple):
    """An op on single elements, with the widths of its types."""

    name: str
    evaluator: Evaluator
    bits: int = 64
    """The width of the result."""
    operand_bits: int = 64
    predicate: str = ""
    """For `arith.cmpi`."""


def apply(op: ScalarOp, *operands: Any) -> Element:
    if any(operand is None for operand in operands):
        return None
    if op.name == "arith.select":
        chosen: Element = select(*operands)
        return chosen
    first = operands[0]
    if isinstance(first, Extent):
        table = _INTEGER
    elif isinstance(first, Ratio):
        table = _FLOAT
    else:
        table = _TRUTH
    if op.name in table:
        return table[op.name](op, *operands)
    if op.name in _OPAQUE and table is _INTEGER:
        return opaque(op.name, op.bits, *operands)
    return None


def select(test: Truth, if_true: Any, if_false: Any) -> Any:
    if isinstance(test, bool) or if_true is if_false:
        return if_true if test else if_false
    if isinstance(if_true, Extent) and isinstance(if_false, Extent):
        is_related = symbols_in(test) & (symbols_in(if_true) | symbols_in(if_false))
        result = choice(test, if_true, if_false)
        return simplified(result) if is_related else result
    if isinstance(if_true, Ratio | None) or isinstance(if_false, Ratio | None):
        return None
    return any_of([all_of([test, if_true]), all_of([negation(test), if_false])])


def multiplied(lhs: Extent | None, rhs: Extent | None, bits: int = 64) -> Extent | None:
    if lhs is None or rhs is None or size_of(lhs) * size_of(rhs) > _MAX_PRODUCT_SIZE:
        return None
    return wrapped(times(lhs, rhs), bits)


def _is_natural(*extents: Extent) -> bool:
    return all(range_of(extent)[0] >= 0 for extent in extents)


def _divide(op: ScalarOp, dividend: Extent, divisor: Extent) -> Extent:
    """All the division and remainder ops."""
    name, is_unsigned = op.name, op.name.endswith("ui")
    is_remainder = "rem" in name or name == "mod"
    whole, first = without_wrapping(dividend, op.bits)
    part, second = without_wrapping(divisor, op.bits)
    result = exact_quotient(whole, part) if not is_unsigned or _is_natural(whole, part) else None
    if result is not None:
        op.evaluator.assume(first + second if part is not ONE else ())
        return ZERO if is_remainder else wrapped(result, op.bits)
    # Assume that n + 1 does not overflow in (n + 1) / 2, the size of a strided convolution.
    if _is_natural(whole, part) and all(one.holds_in_memory() for one in first + second):
        op.evaluator.assume(first + second)
        dividend, divisor = whole, part
    rounds_down = name in ("arith.floordivsi", "mod")
    if not (rounds_down or name == "arith.ceildivsi" or _is_natural(dividend, divisor)):
        return opaque(name, op.bits, dividend, divisor)
    result = (ceiling_quotient if "ceil" in name else quotient)(dividend, divisor)
    return wrapped(minus(dividend, times(result, divisor)) if is_remainder else result, op.bits)


def _unsigned(extent: Extent, bits: int) -> Extent:
    return plus(extent, choice(less(extent, ZERO), extent_of(1 << bits), ZERO))


def _less(op: ScalarOp, lhs: Extent, rhs: Extent, is_unsigned: bool) -> Truth:
    def compare(lhs: Extent, rhs: Extent) -> Truth:
        if not is_unsigned:
            return less(lhs, rhs)
        left, right = at_least(lhs, ZERO), at_least(rhs, ZERO)
        if right is True:
            return all_of([left, less(lhs, rhs)])
        return less(_unsigned(lhs, op.operand_bits), _unsigned(rhs, op.operand_bits))

    truth = compare(lhs, rhs)
    if isinstance(truth, bool) or op.operand_bits < 64:
        return truth
    (left, first), (right, second) = without_wrapping(lhs), without_wrapping(rhs)
    needed = first + second
    if needed and all(assumption.holds_in_memory() for assumption in needed):
        exact = compare(left, right)
        if isinstance(exact, bool):
            op.evaluator.assume(needed)
            return exact
    return truth


def _compare(op: ScalarOp, lhs: Extent, rhs: Extent) -> Truth:
    predicate = op.predicate
    if predicate in ("eq", "ne"):
        truth = equal(lhs, rhs)
    else:
        pair = (lhs, rhs) if predicate[1:] in ("lt", "ge") else (rhs, lhs)
        truth = _less(op, *pair, is_unsigned=predicate[0] == "u")
    return negation(truth) if predicate.endswith(("ne", "le", "ge")) else truth


def _extremum(op: ScalarOp, lhs: Extent, rhs: Extent) -> Extent:
    is_unsigned, is_max = op.name.endswith("ui"), "max" in op.name
    if is_unsigned and not _is_natural(lhs, rhs):
        return opaque(op.name, op.bits, lhs, rhs)
    for lesser, greater in ((lhs, rhs), (rhs, lhs)):
        if _less(op, greater, lesser, is_unsigned=False) is False:
            return greater if is_max else lesser
    return simplified((maximum if is_max else minimum)(lhs, rhs))


def _cast(op: ScalarOp, extent: Extent) -> Element:
    if op.bits == 1:
        return None
    is_unsigned = op.name.endswith("ui")
    if op.bits > op.operand_bits:
        if op.operand_bits >= _MIN_ASSUMED_WIDTH:
            exact, needed = without_wrapping(extent, op.operand_bits)
            if not is_unsigned or _is_natural(exact):
                op.evaluator.assume(needed)
                return wrapped(exact, op.bits)
        if is_unsigned:
            extent = _unsigned(extent, op.operand_bits)
    return wrapped(extent, op.bits)


def _exactly(op: ScalarOp, extent: Extent) -> Ratio | None:
    """`extent` as a float, if the float's significand holds it exactly. This may assume so."""
    largest = (1 << op.bits) - 1
    if max(map(abs, range_of(extent))) > largest:
        needed = needed_to_fit(extent, largest) if op.bits > _MIN_ASSUMED_WIDTH else None
        if needed is None:
            return None
        op.evaluator.assume(needed)
    return Ratio(extent)


def _to_float(op: ScalarOp, extent: Extent) -> Ratio | None:
    exact, needed = without_wrapping(extent, op.operand_bits)
    if op.operand_bits < _MIN_ASSUMED_WIDTH or op.bits < _MIN_ASSUMED_WIDTH:
        exact, needed = extent, []
    is_fit = op.name == "arith.sitofp" or _is_natural(exact)
    if result := _exactly(op, exact) if is_fit else None:
        op.evaluator.assume(needed)
    return result


def _shift_left(op: ScalarOp, extent: Extent, count: Extent) -> Extent:
    if count.constant is None or not 0 <= count.constant < op.bits:
        return opaque(op.name, op.bits, extent, count)
    return wrapped(times(extent, extent_of(1 << count.constant)), op.bits)


def _on_whole_floats(operation: Callable[[Extent, Extent], Extent]) -> Callable[..., Element]:
    def apply(op: ScalarOp, lhs: Ratio, rhs: Ratio) -> Element:
        is_small = size_of(lhs.numerator) * size_of(rhs.numerator) <= _MAX_PRODUCT_SIZE
        if lhs.denominator == rhs.denominator == 1 and is_small:
            return _exactly(op, operation(lhs.numerator, rhs.numerator))
        return None

    return apply


def _divide_floats(op: ScalarOp, lhs: Ratio, rhs: Ratio) -> Element:
    """Rounding does not change the quotient's floor or ceiling.

    A quotient that is not an integer is at least 1 / divisor away from the nearest integer.
    """
    divisor = rhs.numerator.constant
    if not divisor or lhs.denominator != 1 or rhs.denominator != 1:
        return None
    return Ratio(lhs.numerator if divisor > 0 else minus(ZERO, lhs.numerator), abs(divisor))


def _truncate(op: ScalarOp, number: Ratio) -> Element:
    if op.bits == 1 or not (number.denominator == 1 or _is_natural(number.numerator)):
        return None
    return wrapped(quotient(number.numerator, extent_of(number.denominator)), op.bits)


PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
_OPAQUE = {"arith.andi", "arith.ori", "arith.xori", "arith.shrsi", "arith.shrui"}
_DIVISIONS = ("divsi", "divui", "floordivsi", "ceildivsi", "ceildivui", "remsi", "remui")
_CASTS = ("index_cast", "index_castui", "extsi", "extui", "trunci")

_INTEGER: dict[str, Callable[..., Element]] = {
    "arith.addi": lambda op, lhs, rhs: wrapped(plus(lhs, rhs), op.bits),
    "arith.subi": lambda op, lhs, rhs: wrapped(minus(lhs, rhs), op.bits),
    "arith.muli": lambda op, lhs, rhs: multiplied(lhs, rhs, op.bits),
    "arith.shli": _shift_left,
    "arith.cmpi": _compare,
    "arith.sitofp": _to_float,
    "arith.uitofp": _to_float,
    "mod": _divide,
    **{f"arith.{name}": _divide for name in _DIVISIONS},
    **{f"arith.{name}": _extremum for name in ("minsi", "maxsi", "minui", "maxui")},
    **{f"arith.{name}": _cast for name in _CASTS},
}
_TRUTH: dict[str, Callable[..., Element]] = {
    "arith.andi": lambda op, *truths: all_of(truths),
    "arith.ori": lambda op, *truths: any_of(truths),
    "arith.xori": lambda op, lhs, rhs: select(rhs, negation(lhs), lhs),
    "arith.extui": lambda op, truth: choice(truth, ONE, ZERO),
    "arith.index_castui": lambda op, truth: choice(truth, ONE, ZERO),
}
_FLOAT: dict[str, Callable[..., Element]] = {
    "arith.addf": _on_whole_floats(plus),
    "arith.subf": _on_whole_floats(minus),
    "arith.mulf": _on_whole_floats(times),
    "arith.divf": _divide_floats,
    "arith.fptosi": _truncate,
    "arith.fptoui": _truncate,
    "math.ceil": lambda op, x: Ratio(ceiling_quotient(x.numerator, extent_of(x.denominator))),
    "math.floor": lambda op, x: Ratio(quotient(x.numerator, extent_of(x.denominator))),
}
OPS = {*_INTEGER, *_TRUTH, *_FLOAT, *_OPAQUE, "arith.select"}
