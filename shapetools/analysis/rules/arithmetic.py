"""The `arith` and `math` ops on single elements. An integer is always its signed value."""

from collections.abc import Callable
from typing import Any, NamedTuple

from shapetools.analysis.assumptions import needed_to_fit, without_wrapping
from shapetools.analysis.conditions import Truth, all_of, any_of, at_least, equal, less, negation
from shapetools.analysis.frames import Frame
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

_NARROWEST_ASSUMED = 32
"""Extents may well pass 2^15, so a narrower integer is taken to wrap."""
_LARGEST_PRODUCT = 1024


class Step(NamedTuple):
    """One application of an op."""

    name: str
    frame: Frame
    bits: int = 64
    """Of its result."""
    operand_bits: int = 64
    predicate: str = ""
    """Of a comparison."""


def apply(step: Step, *operands: Any) -> Element:
    if any(operand is None for operand in operands):
        return None
    if step.name == "arith.select":
        chosen: Element = select(*operands)
        return chosen
    first = operands[0]
    table = (
        _INTEGER if isinstance(first, Extent) else _FLOAT if isinstance(first, Ratio) else _TRUTH
    )
    if step.name in table:
        return table[step.name](step, *operands)
    if step.name in _OPAQUE and table is _INTEGER:
        return opaque(step.name, step.bits, *operands)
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
    if lhs is None or rhs is None or size_of(lhs) * size_of(rhs) > _LARGEST_PRODUCT:
        return None
    return wrapped(times(lhs, rhs), bits)


def _is_natural(*extents: Extent) -> bool:
    return all(range_of(extent)[0] >= 0 for extent in extents)


def _divide(step: Step, dividend: Extent, divisor: Extent) -> Extent:
    """Each kind of division, and its remainder."""
    name, is_unsigned = step.name, step.name.endswith("ui")
    (whole, first), (part, second) = (without_wrapping(x, step.bits) for x in (dividend, divisor))
    result = exact_quotient(whole, part) if not is_unsigned or _is_natural(whole, part) else None
    if result is not None:
        step.frame.assume(first + second if part is not ONE else ())
        return ZERO if "rem" in name or name == "mod" else wrapped(result, step.bits)
    # As in the size of a strided convolution, (n + 1) / 2.
    if _is_natural(whole, part) and all(one.holds_in_memory() for one in first + second):
        step.frame.assume(first + second)
        dividend, divisor = whole, part
    rounds_down = name in ("arith.floordivsi", "mod")
    if not (rounds_down or name == "arith.ceildivsi" or _is_natural(dividend, divisor)):
        return opaque(name, step.bits, dividend, divisor)
    result = (ceiling_quotient if "ceil" in name else quotient)(dividend, divisor)
    is_remainder = "rem" in name or name == "mod"
    return wrapped(minus(dividend, times(result, divisor)) if is_remainder else result, step.bits)


def _unsigned(extent: Extent, bits: int) -> Extent:
    return plus(extent, choice(less(extent, ZERO), extent_of(1 << bits), ZERO))


def _less(step: Step, lhs: Extent, rhs: Extent, is_unsigned: bool) -> Truth:
    def compare(lhs: Extent, rhs: Extent) -> Truth:
        if not is_unsigned:
            return less(lhs, rhs)
        left, right = at_least(lhs, ZERO), at_least(rhs, ZERO)
        if right is True:
            return all_of([left, less(lhs, rhs)])
        return less(_unsigned(lhs, step.operand_bits), _unsigned(rhs, step.operand_bits))

    truth = compare(lhs, rhs)
    if isinstance(truth, bool) or step.operand_bits < 64:
        return truth
    (left, first), (right, second) = without_wrapping(lhs), without_wrapping(rhs)
    needed = first + second
    if needed and all(assumption.holds_in_memory() for assumption in needed):
        exact = compare(left, right)
        if isinstance(exact, bool):
            step.frame.assume(needed)
            return exact
    return truth


def _compare(step: Step, lhs: Extent, rhs: Extent) -> Truth:
    predicate = step.predicate
    if predicate in ("eq", "ne"):
        truth = equal(lhs, rhs)
    else:
        pair = (lhs, rhs) if predicate[1:] in ("lt", "ge") else (rhs, lhs)
        truth = _less(step, *pair, is_unsigned=predicate[0] == "u")
    return negation(truth) if predicate[-1] == "e" else truth


def _extremum(step: Step, lhs: Extent, rhs: Extent) -> Extent:
    is_unsigned, is_max = step.name.endswith("ui"), "max" in step.name
    if is_unsigned and not _is_natural(lhs, rhs):
        return opaque(step.name, step.bits, lhs, rhs)
    for lesser, greater in ((lhs, rhs), (rhs, lhs)):
        if _less(step, greater, lesser, is_unsigned=False) is False:
            return greater if is_max else lesser
    return simplified((maximum if is_max else minimum)(lhs, rhs))


def _cast(step: Step, extent: Extent) -> Element:
    if step.bits == 1:
        return None
    is_unsigned = step.name.endswith("ui")
    if step.bits > step.operand_bits:
        if step.operand_bits >= _NARROWEST_ASSUMED:
            exact, needed = without_wrapping(extent, step.operand_bits)
            if not is_unsigned or _is_natural(exact):
                step.frame.assume(needed)
                return wrapped(exact, step.bits)
        if is_unsigned:
            extent = _unsigned(extent, step.operand_bits)
    return wrapped(extent, step.bits)


def _exactly(step: Step, extent: Extent) -> Ratio | None:
    """As a float, if it can hold each integer that far."""
    largest = (1 << step.bits) - 1
    if max(map(abs, range_of(extent))) > largest:
        needed = needed_to_fit(extent, largest) if step.bits > _NARROWEST_ASSUMED else None
        if needed is None:
            return None
        step.frame.assume(needed)
    return Ratio(extent)


def _to_float(step: Step, extent: Extent) -> Ratio | None:
    exact, needed = without_wrapping(extent, step.operand_bits)
    if step.operand_bits < _NARROWEST_ASSUMED or step.bits < _NARROWEST_ASSUMED:
        exact, needed = extent, []
    is_fit = step.name == "arith.sitofp" or _is_natural(exact)
    if result := _exactly(step, exact) if is_fit else None:
        step.frame.assume(needed)
    return result


def _shift_left(step: Step, extent: Extent, count: Extent) -> Extent:
    if count.constant is None or not 0 <= count.constant < step.bits:
        return opaque(step.name, step.bits, extent, count)
    return wrapped(times(extent, extent_of(1 << count.constant)), step.bits)


def _on_whole_floats(operation: Callable[[Extent, Extent], Extent]) -> Callable[..., Element]:
    def apply(step: Step, lhs: Ratio, rhs: Ratio) -> Element:
        is_small = size_of(lhs.numerator) * size_of(rhs.numerator) <= _LARGEST_PRODUCT
        if lhs.denominator == rhs.denominator == 1 and is_small:
            return _exactly(step, operation(lhs.numerator, rhs.numerator))
        return None

    return apply


def _divide_floats(step: Step, lhs: Ratio, rhs: Ratio) -> Element:
    """Rounding cannot carry it across an integer, as it is at least 1 / divisor away from one."""
    divisor = rhs.numerator.constant
    if not divisor or lhs.denominator != 1 or rhs.denominator != 1:
        return None
    return Ratio(lhs.numerator if divisor > 0 else minus(ZERO, lhs.numerator), abs(divisor))


def _truncate(step: Step, number: Ratio) -> Element:
    if step.bits == 1 or not (number.denominator == 1 or _is_natural(number.numerator)):
        return None
    return wrapped(quotient(number.numerator, extent_of(number.denominator)), step.bits)


PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
_OPAQUE = {"arith.andi", "arith.ori", "arith.xori", "arith.shrsi", "arith.shrui"}
_DIVISIONS = ("divsi", "divui", "floordivsi", "ceildivsi", "ceildivui", "remsi", "remui")
_CASTS = ("index_cast", "index_castui", "extsi", "extui", "trunci")

_INTEGER: dict[str, Callable[..., Element]] = {
    "arith.addi": lambda step, lhs, rhs: wrapped(plus(lhs, rhs), step.bits),
    "arith.subi": lambda step, lhs, rhs: wrapped(minus(lhs, rhs), step.bits),
    "arith.muli": lambda step, lhs, rhs: multiplied(lhs, rhs, step.bits),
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
    "arith.andi": lambda step, *truths: all_of(truths),
    "arith.ori": lambda step, *truths: any_of(truths),
    "arith.xori": lambda step, lhs, rhs: select(rhs, negation(lhs), lhs),
    "arith.extui": lambda step, truth: choice(truth, ONE, ZERO),
    "arith.index_castui": lambda step, truth: choice(truth, ONE, ZERO),
}
_FLOAT: dict[str, Callable[..., Element]] = {
    "arith.addf": _on_whole_floats(plus),
    "arith.subf": _on_whole_floats(minus),
    "arith.mulf": _on_whole_floats(times),
    "arith.divf": _divide_floats,
    "arith.fptosi": _truncate,
    "arith.fptoui": _truncate,
    "math.ceil": lambda step, x: Ratio(ceiling_quotient(x.numerator, extent_of(x.denominator))),
    "math.floor": lambda step, x: Ratio(quotient(x.numerator, extent_of(x.denominator))),
}
OPS = {*_INTEGER, *_TRUTH, *_FLOAT, *_OPAQUE, "arith.select"}
