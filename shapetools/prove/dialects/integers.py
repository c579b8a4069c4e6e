"""The integer ops of arith, index and math, and constants."""

import functools
import operator
from collections.abc import Callable
from dataclasses import replace

from shapetools.bridge import native
from shapetools.prove import terms
from shapetools.prove.encodings import ELEMENTWISE, Run, elementwise, encoding, source_of
from shapetools.prove.terms import TRUE, Term, equal, some, term, wrap
from shapetools.prove.values import (
    Number,
    Tensor,
    Value,
    boolean,
    from_bits,
    merged,
    offset_of,
    picked,
    placeholder,
    poisoned,
)
from shapetools.semantics.dialects.arith import PREDICATES
from shapetools.semantics.ops import Op
from shapetools.semantics.types import ShapedType, element_of
from shapetools.semantics.values import NoSemantics

_MAX_ELEMENTS = 1024
Formula = Callable[..., Term]


def _viewed(op: Op, operands: tuple[Number, ...], is_signed: bool) -> list[Term]:
    return [wrap(one.term, op.operand_types[0].width, is_signed) for one in operands]


def _poison_in(operands: tuple[Number, ...]) -> Term:
    return some(one.poison for one in operands)


def _integer(formula: Formula, is_signed: bool, run: Run, op: Op, *operands: Number) -> Number:
    poison, result = _poison_in(operands), formula(*_viewed(op, operands, is_signed))
    for flag in sorted(op.flags("overflowFlags")):
        exact = formula(*_viewed(op, operands, flag == "nsw"))
        half = 1 << op.type.width >> 1
        limits = (-half, half - 1) if flag == "nsw" else (0, 2 * half - 1)
        poison |= ~terms.within(exact, *limits)
        if exact.operator == "*":  # Over the integers, that spares the solver a modulus.
            result = terms.narrowed(exact, *limits)
    return Number(result, poison)


def _shift(shift: Formula, is_signed: bool, run: Run, op: Op, number: Number, by: Number) -> Number:
    width, (natural,) = op.type.width, _viewed(op, (by,), False)
    bits = terms.narrowed(natural, 0, width - 1)
    result = _integer(lambda x: shift(x, bits), is_signed, run, op, number)
    is_poison = by.poison | (natural >= width)
    if op.get("isExact"):
        is_poison |= ~equal(wrap(terms.shift_left(result.term, bits) - number.term, width), 0)
    return Number(result.term, result.poison | is_poison)


def _division(divide: Formula, is_signed: bool, run: Run, op: Op, *operands: Number) -> Number:
    (first, second), (lhs, rhs) = operands, _viewed(op, operands, is_signed)
    run.traps_unless(~second.poison & second.holds)
    if is_signed and divide is not terms.remainder:
        run.traps_unless(first.poison | ~(equal(lhs, op.type.least) & equal(rhs, -1)))
    is_inexact = ~equal(terms.remainder(lhs, rhs), 0) if op.get("isExact") else terms.FALSE
    return Number(divide(lhs, rhs), first.poison | is_inexact)


def _trailing_zeros(run: Run, op: Op, number: Number) -> Number:
    below = terms.bitwise("and", -1 - number.term, number.term - 1)
    return Number(terms.bit_count(wrap(below, op.type.width, False)), number.poison)


_OPS: dict[str, tuple[Callable[..., Number], Formula, bool]] = {
    "addi": (_integer, operator.add, True),
    "subi": (_integer, operator.sub, True),
    "muli": (_integer, operator.mul, True),
    "andi": (_integer, functools.partial(terms.bitwise, "and"), True),
    "ori": (_integer, functools.partial(terms.bitwise, "or"), True),
    "xori": (_integer, functools.partial(terms.bitwise, "xor"), True),
    "maxsi": (_integer, terms.greatest, True),
    "maxui": (_integer, terms.greatest, False),
    "minsi": (_integer, terms.least, True),
    "minui": (_integer, terms.least, False),
    "shli": (_shift, terms.shift_left, True),
    "shrsi": (_shift, terms.shift_right, True),
    "shrui": (_shift, terms.shift_right, False),
    "divsi": (_division, terms.quotient, True),
    "divui": (_division, terms.quotient, False),
    "floordivsi": (_division, terms.floor_divide, True),
    "ceildivsi": (_division, terms.ceil_divide, True),
    "ceildivui": (_division, terms.ceil_divide, False),
    "remsi": (_division, terms.remainder, True),
    "remui": (_division, terms.remainder, False),
}
for _name, (_kind, *_rest) in _OPS.items():
    elementwise(f"arith.{_name}", f"index.{_name[:-1]}")(functools.partial(_kind, *_rest))
for _names, _formula, _is_signed in (
    ("arith.extsi arith.trunci arith.index_cast index.casts", term, True),
    ("arith.extui arith.index_castui index.castu", term, False),
    ("math.absi", terms.magnitude, True),
    ("math.ctpop", terms.bit_count, False),
):
    elementwise(*_names.split())(functools.partial(_integer, _formula, _is_signed))
ELEMENTWISE["math.cttz"] = _trailing_zeros


@elementwise("math.ctlz")
def leading_zeros(run: Run, op: Op, number: Number) -> Number:
    return _integer(lambda x: op.type.width - terms.bit_length(x), False, run, op, number)


@elementwise("arith.cmpi", "index.cmp")
def compare(run: Run, op: Op, *operands: Number) -> Number:
    name = PREDICATES[op["predicate"]] if op.name == "arith.cmpi" else op["pred"]
    lhs, rhs = _viewed(op, operands, not name.startswith("u"))
    if name in ("eq", "ne"):
        holds = equal(lhs, rhs) if name == "eq" else ~equal(lhs, rhs)
    else:
        holds = getattr(operator, name[1:])(lhs, rhs)
    return replace(boolean(holds), poison=_poison_in(operands))


@elementwise("arith.addui_extended", "arith.mului_extended", "arith.mulsi_extended")
def extended(run: Run, op: Op, *operands: Number) -> list[Number]:
    lhs, rhs = _viewed(op, operands, "si_" in op.name)
    whole = lhs + rhs if "add" in op.name else lhs * rhs
    parts = whole, terms.shift_right(whole, term(op.type.width))
    return [Number(one, _poison_in(operands)) for one in parts]


@encoding("arith.select")
def select(run: Run, op: Op, condition: Value, if_true: Value, if_false: Value) -> Value:
    if isinstance(condition, Number):
        return poisoned(merged(condition.holds, if_true, if_false), condition.poison)
    shape = run.known(condition).shape
    for one in (if_true, if_false):
        run.defined_if(one.poison | run.world.same_shape(shape, one.shape))

    def at(index: tuple[Term, ...]) -> Value:
        sides = (poisoned(one.at(index), one.poison) for one in (if_true, if_false))
        return select(run, op, condition.at(index), *sides)

    return Tensor(shape, at)


@encoding("arith.constant", "index.constant", "index.bool.constant")
def constant(run: Run, op: Op) -> Value:
    element, bits = element_of(op.type), run.numbers(op, "value")
    if bits is None:
        stored = native.element_bits(source_of(op), "value")
        if stored is None or len(stored) > _MAX_ELEMENTS:
            raise NoSemantics(f"a constant of more than {_MAX_ELEMENTS} elements, or of a resource")
        bits = list(map(term, stored or [0]))
    if not isinstance(op.type, ShapedType):
        return Number(from_bits(bits[0], element))
    extents = list(map(term, op.type.shape))
    return Tensor.of(
        extents, lambda at: Number(from_bits(picked(bits, offset_of(at, extents)), element))
    )


@encoding("index.sizeof")
def sizeof(run: Run, op: Op) -> Number:
    return Number(term(op.machine.index_width))


@encoding("ub.poison")
def poison(run: Run, op: Op) -> Value:
    return poisoned(placeholder(op.type), TRUE)
