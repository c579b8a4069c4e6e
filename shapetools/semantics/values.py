"""The values of the interpreter, and the ways in which an op can fail to give one.

An integer is an `int` in its type's range, which is signed unless the type is unsigned; so a true
`i1` is -1. A float is a `float`, an `mpfr` if it is wider than that, or an `Inexact`. A tensor,
vector or `!shape.value_shape` is a `Tensor`, a `!shape.shape` is a tuple, and a witness is a
`bool`. Any of these, or an element of one, may be a `Special` instead.
"""

import itertools
import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

Value: TypeAlias = Any
Index: TypeAlias = tuple[int, ...]

MAX_EAGER = 512
"""A tensor with more elements computes each one only when it is read."""


class UndefinedBehaviour(Exception):
    """Raise it from an `@op_semantics` function, for operands on which the op is undefined."""


class Trap(UndefinedBehaviour):
    """Undefined behaviour that no op may have speculatively, such as a division by zero."""


class AssertionFailed(Exception):
    """A constraint or an assertion does not hold."""


class Undecided(Exception):
    """The interpreter cannot tell what happens on this input. A message is for the user."""


class TooCostly(Undecided):
    """The call would take too long on this input."""


class NoSemantics(NotImplementedError):
    """The interpreter has no meaning for an op or a type, which the argument names."""


def defined_if(condition: object) -> None:
    if not condition:
        raise UndefinedBehaviour


class Special:
    """Stands in for a value. An op may move it, but branching or indexing on it raises."""

    def __init__(self, name: str, error: Callable[[], Exception]) -> None:
        self._name, self._error = name, error

    def __repr__(self) -> str:
        return self._name

    def _use(self, *others: object) -> NoReturn:
        raise self._error()

    __bool__ = __index__ = __int__ = __float__ = __iter__ = __len__ = __getitem__ = _use
    __setitem__ = _use
    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __abs__ = _use
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _use
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __and__ = __rand__ = _use

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._use()


POISON = Special("poison", UndefinedBehaviour)
ERROR = Special("error", UndefinedBehaviour)
"""The invalid shape, size or value-shape pair."""
UNSPECIFIED = Special("unspecified", Undecided)
"""Any value but poison, like an element of `tensor.empty`."""
FROZEN = Special("frozen", Undecided)
"""What `llvm.freeze` makes of poison. Unlike for `UNSPECIFIED`, poison may never replace it."""
UNKNOWN = Special("unknown", Undecided)
"""A value that depends on an open choice. It is not compared."""


@dataclass(slots=True)
class Inexact:
    """A finite float that may be anything from `low` to `high`. If that includes a zero, it
    includes both. `value` is what correct rounding, in the written order, gives."""

    value: float
    low: float
    high: float


@dataclass(slots=True)
class Complex:
    re: Value
    im: Value


@dataclass(slots=True)
class Struct:
    fields: Sequence[Value]


class _Fuel(threading.local):
    left = 0


_fuel = _Fuel()


def refuel(steps: int) -> int:
    """Allows so many more ops and elements. Gives the number that was left."""
    left, _fuel.left = _fuel.left, steps
    return left


def can_spend(steps: int) -> bool:
    return steps <= _fuel.left


def spend(steps: int) -> None:
    if steps > _fuel.left:
        raise TooCostly
    _fuel.left -= steps


def indices_of(shape: Sequence[int]) -> Iterator[Index]:
    """In row-major order."""
    defined_if(all(extent >= 0 for extent in shape))
    count = math.prod(shape)
    spend(count)
    return itertools.product(*map(range, shape)) if count else iter(())


def offset_of(index: Sequence[int], shape: Sequence[int]) -> int:
    offset = 0
    for position, extent in zip(index, shape, strict=True):
        if not 0 <= position < extent:
            raise UndefinedBehaviour
        offset = offset * extent + position
    return offset


def index_at(offset: int, shape: Sequence[int]) -> Index:
    index = []
    for extent in reversed(shape):
        offset, position = divmod(offset, extent)
        index.append(position)
    return tuple(reversed(index))


class _OnDemand(dict[int, Value]):
    def __init__(self, element_at: Callable[[int], Value]) -> None:
        self._element_at = element_at

    def __missing__(self, offset: int) -> Value:
        spend(2)
        element = self[offset] = self._element_at(offset)
        return element


class Tensor:
    """Immutable. `flat[offset]` is an element in row-major order, and `tensor[index]` is one by
    its index, which is undefined out of bounds."""

    __slots__ = ("count", "flat", "hints", "shape")

    def __init__(self, shape: Iterable[int], flat: list[Value] | _OnDemand) -> None:
        self.shape: Index = tuple(shape)
        for extent in self.shape:
            defined_if(0 <= extent < 1 << 63)
        self.count: int = math.prod(self.shape)
        self.flat = flat
        self.hints: Sequence[int] = ()
        """Offsets that a sample of a large tensor should have, since they were written."""

    @staticmethod
    def of(elements: Iterable[Value]) -> "Tensor":
        flat = list(elements)
        return Tensor((len(flat),), flat)

    @staticmethod
    def by_offset(shape: Iterable[int], element_at: Callable[[int], Value]) -> "Tensor":
        tensor = Tensor(shape, [])
        if tensor.count > MAX_EAGER:
            tensor.flat = _OnDemand(element_at)
        else:
            spend(tensor.count)
            tensor.flat = list(map(element_at, range(tensor.count)))
        return tensor

    @staticmethod
    def by_index(shape: Iterable[int], element_at: Callable[[Index], Value]) -> "Tensor":
        """`element_at` may be called later, so it must not depend on anything that changes."""
        tensor = Tensor(shape, [])
        extents = tensor.shape
        if tensor.count > MAX_EAGER:
            tensor.flat = _OnDemand(lambda offset: element_at(index_at(offset, extents)))
        else:
            tensor.flat = list(map(element_at, indices_of(extents)))
        return tensor

    @staticmethod
    def splat(shape: Iterable[int], element: Value) -> "Tensor":
        return Tensor.by_offset(shape, lambda offset: element)

    def __getitem__(self, index: Sequence[int]) -> Value:
        return self.flat[offset_of(index, self.shape)]

    @property
    def elements(self) -> list[Value]:
        if isinstance(self.flat, list):
            return self.flat
        spend(self.count)
        return [self.flat[offset] for offset in range(self.count)]

    def reshaped(self, shape: Iterable[int]) -> "Tensor":
        tensor = Tensor(shape, self.flat)
        defined_if(tensor.count == self.count)
        tensor.hints = self.hints
        return tensor

    def updated(self, changes: Mapping[Index, Value]) -> "Tensor":
        flat = self.flat.copy() if isinstance(self.flat, list) else _OnDemand(self.flat.__getitem__)
        offsets = [offset_of(index, self.shape) for index in changes]
        for offset, element in zip(offsets, changes.values(), strict=True):
            flat[offset] = element
        return Tensor(self.shape, flat).hinting([*self.hints, *offsets])

    def hinting(self, offsets: Sequence[int]) -> "Tensor":
        if self.count > MAX_EAGER:
            self.hints = offsets[-MAX_EAGER:]
        return self


def map_elements(function: Callable[..., Value], *operands: Value) -> Value:
    """The tensors must have one shape. A scalar among them stands for each element."""
    tensors = [one for one in operands if isinstance(one, Tensor)]
    if not tensors:
        return function(*operands)
    shape = tensors[0].shape
    defined_if(all(one.shape == shape for one in tensors))
    flats = [
        (one if isinstance(one, Tensor) else Tensor.splat(shape, one)).flat for one in operands
    ]
    if tensors[0].count > MAX_EAGER:
        result = Tensor.by_offset(shape, lambda offset: function(*[one[offset] for one in flats]))
        return result.hinting([offset for one in tensors for offset in one.hints])
    spend(tensors[0].count)
    return Tensor(shape, list(map(function, *flats)))
