"""Stand-ins for an int and a float, which carry a term beside their value.

They are no subclasses, whose value C code would read unseen. Such code has to call `__index__` or
`__float__`, which pins the term to the value: the path then holds for that one value.
"""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from shapetools.prove import terms
from shapetools.prove.constants.paths import Path, is_wording_a_reason
from shapetools.prove.dialects.floats import computed, holds
from shapetools.prove.terms import FloatSort, Term, equal, term

DOUBLE = FloatSort(11, 53)
_FEW_VALUES = 256
_MAX_SHIFT, _MAX_BITS = 256, 1024


class Proxy:
    """`isinstance` takes it for what it stands for."""

    __slots__ = ("_path", "_term", "_value")

    def __init__(self, path: Path, value: Any, its_term: Term) -> None:
        self._path, self._value, self._term = path, value, its_term

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._value)

    def _pinned(self) -> Any:
        raise NotImplementedError

    def __format__(self, specification: str) -> str:
        return format(self._value if is_wording_a_reason() else self._pinned(), specification)

    def __str__(self) -> str:
        return str(self._value if is_wording_a_reason() else self._pinned())

    def __repr__(self) -> str:
        return repr(self._value if is_wording_a_reason() else self._pinned())

    def __getattr__(self, name: str) -> Any:
        getattr(self._value, name)  # To ask for one that is not there pins nothing.
        return getattr(self._pinned(), name)


def is_proxy(value: object, kind: type[Proxy] = Proxy) -> bool:
    return issubclass(type(value), kind)


def pinned(value: Any) -> Any:
    return value._pinned() if is_proxy(value) else value


def concrete(value: Any) -> Any:
    """The caller must see to it that the path does not depend on it."""
    return value._value if is_proxy(value) else value


def term_of(number: Any) -> Term:
    if is_proxy(number):
        found: Term = number._term
        return found
    if isinstance(number, int):
        return term(number)
    return terms.converted("from bits", DOUBLE, term(*struct.unpack("q", struct.pack("d", number))))


class Integer(Proxy):
    __slots__ = ()

    def _pinned(self) -> int:
        if self._term.high - self._term.low > _FEW_VALUES:
            self._path.note_pin()
        self._path.branch(equal(self._term, self._value), True)
        return int(self._value)

    __index__ = __int__ = _pinned

    def _made(self, value: int, its_term: Term) -> Any:
        made = Integer(self._path, value, its_term)
        if terms.is_known(its_term):
            return value
        return made._pinned() if terms.signed_width(its_term) > _MAX_BITS else made

    def __bool__(self) -> bool:
        return self._path.branch(~equal(self._term, 0), self._value)

    def __neg__(self) -> Any:
        return self._made(-self._value, -self._term)

    def __invert__(self) -> Any:
        return self._made(~self._value, -1 - self._term)

    def __abs__(self) -> Any:
        return self._made(abs(self._value), terms.magnitude(self._term))

    def __pos__(self) -> "Integer":
        return self

    __floor__ = __ceil__ = __trunc__ = __pos__

    def bit_length(self) -> Any:
        return self._made(self._value.bit_length(), terms.bit_length(terms.magnitude(self._term)))

    def bit_count(self) -> Any:
        return self._made(self._value.bit_count(), terms.bit_count(terms.magnitude(self._term)))

    def _binary(self, name: str, lhs: Any, rhs: Any) -> Any:
        function = getattr(operator, f"__{name}__", divmod)
        if not (isinstance(lhs, int) and isinstance(rhs, int)):
            return function(*(pinned(x) if is_proxy(x, Integer) else x for x in (lhs, rhs)))
        x, y, first, second = concrete(lhs), concrete(rhs), term_of(lhs), term_of(rhs)
        if name in _RELATIONS:
            return self._path.branch(_RELATIONS[name](first, second), function(x, y))
        if name == "divmod":
            return lhs // rhs, lhs % rhs
        if name == "pow" and rhs is self and x == 2 and not is_proxy(lhs) and rhs >= 0:
            return 1 << rhs
        if name in ("floordiv", "mod"):
            bool(rhs)
        if name.endswith("shift") and 0 <= rhs <= _MAX_SHIFT:
            second = terms.narrowed(second, 0, _MAX_SHIFT)
        elif name.endswith("shift") and rhs < 0:
            raise ValueError("negative shift count")
        elif name not in _ARITHMETIC or name.endswith("shift"):
            return function(pinned(lhs), pinned(rhs))
        return self._made(function(x, y), _ARITHMETIC[name](first, second))


class Float(Proxy):
    __slots__ = ()

    def _pinned(self) -> float:
        if math.isnan(self._value):
            self._path.note_escape("which needs its value, and that may be any NaN")
        self._path.note_pin()
        self._path.branch(equal(self._term, term_of(self._value)), True)
        return float(self._value)

    def __int__(self) -> int:
        return int(self._pinned())

    def __bool__(self) -> bool:
        return self._path.branch(~holds("isZero", self._term), self._value)

    def __neg__(self) -> "Float":
        return Float(self._path, -self._value, computed("neg", self._term))

    def __abs__(self) -> "Float":
        return Float(self._path, abs(self._value), computed("abs", self._term))

    def _binary(self, name: str, lhs: Any, rhs: Any) -> Any:
        function = getattr(operator, f"__{name}__", divmod)
        lhs, rhs = (pinned(one) if is_proxy(one, Integer) else one for one in (lhs, rhs))
        lhs, rhs = (float(x) if isinstance(x, int) and abs(x) <= 2**53 else x for x in (lhs, rhs))
        if not (isinstance(lhs, float) and isinstance(rhs, float) and name in _OF_FLOATS):
            return function(pinned(lhs), pinned(rhs))
        if name == "truediv":
            bool(rhs)
        result, operands = function(concrete(lhs), concrete(rhs)), (term_of(lhs), term_of(rhs))
        if name not in _RELATIONS:
            return Float(self._path, result, computed(_OF_FLOATS[name], *operands))
        relation = holds(_OF_FLOATS[name], *operands)
        return self._path.branch(~relation if name == "ne" else relation, result)

    def _has(self, predicate: str, test: Callable[[float], bool]) -> bool:
        return self._path.branch(holds(predicate, self._term), test(self._value))


def _math_of_proxies() -> dict[str, Callable[..., Any]]:
    """The functions of `math` that tell little of a float, and so need not pin it."""
    isnan, isinf, copysign = math.isnan, math.isinf, math.copysign

    def is_nan(number: Any) -> bool:
        return number._has("isNaN", isnan) if is_proxy(number, Float) else isnan(number)

    def is_infinite(number: Any) -> bool:
        return number._has("isInfinite", isinf) if is_proxy(number, Float) else isinf(number)

    def with_sign(number: Any, sign: Any) -> float:
        if is_proxy(sign, Float) and not is_nan(sign):
            sign = -1.0 if sign._has("isNegative", lambda x: copysign(1, x) < 0) else 1.0
        return copysign(number, sign)

    return {
        "isnan": is_nan,
        "isinf": is_infinite,
        "isfinite": lambda number: not is_nan(number) and not is_infinite(number),
        "copysign": with_sign,
    }


MATH = _math_of_proxies()
_RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "eq": equal,
    "ne": lambda lhs, rhs: ~equal(lhs, rhs),
    **{name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")},
}
_ARITHMETIC: dict[str, Callable[[Term, Term], Term]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "floordiv": terms.floor_divide,
    "mod": terms.modulo,
    "lshift": terms.shift_left,
    "rshift": terms.shift_right,
    "and": lambda lhs, rhs: terms.bitwise("and", lhs, rhs),
    "or": lambda lhs, rhs: terms.bitwise("or", lhs, rhs),
    "xor": lambda lhs, rhs: terms.bitwise("xor", lhs, rhs),
}
_OF_FLOATS = {"add": "add RNE", "sub": "sub RNE", "mul": "mul RNE", "truediv": "div RNE"}
_OF_FLOATS |= {"eq": "eq", "ne": "eq", "lt": "lt", "le": "leq", "gt": "gt", "ge": "geq"}


def _add_operators(kind: type[Proxy]) -> None:
    def pinning(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda self, *rest: function(self._pinned(), *rest)

    def binary(name: str) -> Callable[..., Any]:
        def apply(self: Any, other: Any, *modulus: Any) -> Any:
            if modulus:
                return pow(pinned(self), pinned(other), *map(pinned, modulus))
            if other is None and name in ("eq", "ne"):
                return name == "ne"
            return self._binary(name, self, other)

        return apply

    def reflected(name: str) -> Callable[..., Any]:
        return lambda self, other: self._binary(name, other, self)

    for name in (*_ARITHMETIC, "truediv", "pow", "divmod"):
        setattr(kind, f"__{name}__", binary(name))
        setattr(kind, f"__r{name}__", reflected(name))
    for name in _RELATIONS:
        setattr(kind, f"__{name}__", binary(name))
    for function in (float, hash, round, math.floor, math.ceil, math.trunc):
        if not vars(kind).get(f"__{function.__name__}__"):
            setattr(kind, f"__{function.__name__}__", pinning(function))


_add_operators(Integer)
_add_operators(Float)
