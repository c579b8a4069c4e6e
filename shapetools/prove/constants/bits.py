"""A stand-in for an `APInt`, and what the helpers that read, compute and store one mean."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from shapetools.helpers import APInt, match_constant_int
from shapetools.prove import terms
from shapetools.prove.constants.attributes import Attribute
from shapetools.prove.constants.numbers import Integer, Proxy, concrete, is_proxy, pinned
from shapetools.prove.constants.paths import Path
from shapetools.prove.terms import Term, equal, term


class Bits(Proxy):
    """Its term is the signed reading. Its methods are the helpers, whose calls are intercepted."""

    __slots__ = ()

    def _pinned(self) -> Any:
        Integer(self._path, _signed_value(self._value), self._term)._pinned()
        return self._value

    def __getattr__(self, name: str) -> Any:
        if name in MEANINGS or name == "get_bit_width":
            return functools.partial(getattr(APInt, name), self)
        return super().__getattr__(name)


def _signed_value(number: APInt) -> int:
    width = number.get_bit_width()
    if width <= 64:
        return number.get_s_ext_value() if width else 0
    return (
        _signed_value(number.lshr(64).trunc(width - 64)) << 64 | number.trunc(64).get_z_ext_value()
    )


class Operand:
    """Both readings of an `APInt`. A plain `int` is itself in both."""

    def __init__(self, given: Any) -> None:
        if isinstance(given, int):
            self.width, self.s, self.u = 64, term(given), term(given)
        else:
            self.width = concrete(given).get_bit_width()
            self.s = given._term if is_proxy(given) else term(_signed_value(given))
            self.u = terms.wrap(self.s, self.width, is_signed=False)


def _overflowing(function: Callable[[Term, Term], Term], is_signed: bool) -> Callable[..., Any]:
    def meaning(x: Operand, y: Operand) -> tuple[Term, Term]:
        exact = function(x.s, y.s) if is_signed else function(x.u, y.u)
        least = -(1 << x.width - 1) * is_signed
        return exact, ~terms.within(exact, least, least + (1 << x.width) - 1)

    return meaning


MEANINGS: dict[str, Callable[..., Any]] = {
    "is_zero": lambda x: equal(x.s, 0),
    "is_one": lambda x: equal(x.u, 1),
    "is_all_ones": lambda x: equal(x.s, -1),
    "is_negative": lambda x: x.s < 0,
    "is_strictly_positive": lambda x: x.s > 0,
    "is_min_signed_value": lambda x: equal(x.s, -(1 << x.width - 1)),
    "is_max_signed_value": lambda x: equal(x.s, (1 << x.width - 1) - 1),
    "is_power_of_2": lambda x: equal(terms.bit_count(x.u), 1),
    "get_s_ext_value": lambda x: x.s,
    "get_z_ext_value": lambda x: x.u,
    "log_base2": lambda x: terms.bit_length(x.u) - 1,
    "popcount": lambda x: terms.bit_count(x.u),
    "__add__": lambda x, y: x.s + y.s,
    "__sub__": lambda x, y: x.s - y.s,
    "__mul__": lambda x, y: x.s * y.s,
    "__and__": lambda x, y: terms.bitwise("and", x.u, y.u),
    "__or__": lambda x, y: terms.bitwise("or", x.u, y.u),
    "__xor__": lambda x, y: terms.bitwise("xor", x.u, y.u),
    "__eq__": lambda x, y: equal(x.u, y.u),
    "__neg__": lambda x: -x.s,
    "__invert__": lambda x: -1 - x.s,
    "abs": lambda x: terms.magnitude(x.s),
    "udiv": lambda x, y: terms.quotient(x.u, y.u),
    "sdiv": lambda x, y: terms.quotient(x.s, y.s),
    "urem": lambda x, y: terms.remainder(x.u, y.u),
    "srem": lambda x, y: terms.remainder(x.s, y.s),
    **dict.fromkeys(("zext", "zext_or_trunc"), lambda x, _: x.u),
    **dict.fromkeys(("sext", "sext_or_trunc", "trunc"), lambda x, _: x.s),
}
"""By method. An integer is wrapped to the width of the real result."""
for _sign in "su":
    for _name in ("lt", "le", "gt", "ge"):
        MEANINGS[_sign + _name] = lambda x, y, sign=_sign, name=_name: getattr(operator, name)(
            getattr(x, sign), getattr(y, sign)
        )
    for _name in ("add", "sub", "mul"):
        MEANINGS[f"{_sign}{_name}_ov"] = _overflowing(getattr(operator, _name), _sign == "s")
for _name in filter(lambda name: name.startswith("__"), MEANINGS):
    setattr(Bits, _name, vars(APInt)[_name])

_MATCHERS = {"match_zero": "is_zero", "match_one": "is_one"}
_NEEDS_A_NONZERO = "udiv", "sdiv", "urem", "srem", "log_base2"
Call = Callable[[tuple[Any, ...]], tuple[int | None, Any]]
"""Runs the real helper. It gives the position of an argument that does not fit, and the result."""


def followed(path: Path, name: str, given: Sequence[Any], call: Call) -> tuple[Any, Any] | None:
    """What a helper gives on stand-ins, or None if that is not known.

    In `given`, the attribute of an unknown constant stands in place of its value.
    """
    method = name.removeprefix("APInt.")
    if name == "APInt.get_bit_width":
        return call(tuple(map(concrete, given)))
    if method != name and method in MEANINGS and any(is_proxy(one, Bits) for one in given):
        return _computed(path, method, [x if is_proxy(x, Bits) else pinned(x) for x in given], call)
    if name == "get_integer_attr" and is_proxy(number := given[1], Bits):
        misfit, real = call((given[0], concrete(number)))
        if misfit is None and 1 < concrete(number).get_bit_width() <= 64:
            is_signless = not getattr(real.type, "is_unsigned", False)
            return (
                (None, Attribute(path, real, [real.value], [number._term])) if is_signless else None
            )
    is_reader = name in ("get_value", "match_constant_int", *_MATCHERS)
    if is_reader and is_proxy(given[0], Attribute) and given[0]._terms[0].sort == "int":
        return _read(path, name, given[0], call)
    return None


def _read(path: Path, name: str, attribute: Any, call: Call) -> tuple[Any, Any]:
    misfit, real = call((concrete(attribute),))
    number = match_constant_int(concrete(attribute)) if misfit is None else None
    if misfit is not None or not attribute._is_uniform() or number is None:
        return misfit, real
    bits = Bits(path, number, terms.wrap(attribute._terms[0], number.get_bit_width()))
    if name in _MATCHERS:
        return None, path.branch(MEANINGS[_MATCHERS[name]](Operand(bits)), real)
    return None, bits


def _computed(path: Path, method: str, given: list[Any], call: Call) -> tuple[Any, Any] | None:
    if not all(isinstance(one, int | APInt) for one in given):
        return None
    operands = list(map(Operand, given))
    is_wide = method.endswith("ext_value") and operands[0].width > 64
    if is_wide or not all(one.width for one in operands):
        return None  # Whether it raises would depend on the value.
    if method in _NEEDS_A_NONZERO and isinstance(given[-1], APInt):
        path.branch(equal(operands[-1].s, 0), concrete(given[-1]).is_zero())
    misfit, real = call(tuple(map(concrete, given)))
    if misfit is not None:
        return misfit, real

    def result(value: Any, its_term: Term) -> Any:
        if isinstance(value, bool):
            return path.branch(its_term, value)
        if isinstance(value, int):
            return Integer(path, value, its_term)
        width = value.get_bit_width()
        return Bits(path, value, terms.wrap(its_term, width)) if width else value

    meaning = MEANINGS[method](*operands)
    return None, tuple(map(result, real, meaning)) if type(real) is tuple else result(real, meaning)
