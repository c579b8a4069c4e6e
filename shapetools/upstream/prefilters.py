"""Predicates on an op that the bridge tests in C++, so that only matching ops enter Python."""

import enum
from collections.abc import Iterator
from typing import Any

from shapetools.errors import UsageError, suggestion
from shapetools.ir.dialects import available_dialects

# In the order of bridge/upstream/prefilter.h.
_Kind = enum.IntEnum(
    "_Kind",
    "ALL ANY NOT BIT_WIDTH CONSTANT_OPERAND DYNAMIC_RESULT ENCODING OPAQUE_CONSTANT OPERAND_COUNT"
    " OVERFLOW_FLAGS POISON_OPERAND PRODUCER REPEATED_OPERAND NAMED_TYPE NESTED_OP"
    " FITTING_EXTENTS PERMUTATION_MAP",
    start=0,
)
_MIN_INT64, _MAX_INT64 = -(2**63), 2**63 - 1
_BUILTIN_TYPES = ("bf16", "complex", "f16", "f32", "f64", "index", "integer", "vector")
_SHAPED_TYPES = ("memref", "tensor")


class Prefilter:
    """The argument of `only_if`. Prefilters combine with `&`, `|` and `~`."""

    def __init__(
        self,
        kind: _Kind,
        text: str,
        parts: tuple["Prefilter", ...] = (),
        names: tuple[str, ...] = (),
        position: int | None = None,
        range: tuple[int, int] | None = None,
    ) -> None:
        if position is not None:
            _check_number("the position of an operand", position, 0, 2**31)
        self._kind, self._text, self._parts = kind, text, parts
        self._names, self._position, self._range = names, position, range

    def __and__(self, other: "Prefilter") -> "Prefilter":
        return Prefilter(_Kind.ALL, "&", (self, checked(other)))

    def __or__(self, other: "Prefilter") -> "Prefilter":
        return Prefilter(_Kind.ANY, "|", (self, checked(other)))

    def __invert__(self) -> "Prefilter":
        return Prefilter(_Kind.NOT, "~", (self,))

    def __bool__(self) -> bool:
        raise UsageError("prefilters combine with &, | and ~, not with and, or and not")

    def __repr__(self) -> str:
        if self._kind == _Kind.NOT:
            return f"~{self._parts[0]}"
        if self._kind in (_Kind.ALL, _Kind.ANY):
            return f"({self._parts[0]} {self._text} {self._parts[1]})"
        return self._text


def checked(prefilter: object) -> Prefilter:
    if isinstance(prefilter, Prefilter):
        return prefilter
    if isinstance(prefilter, type) and issubclass(prefilter, Prefilter):
        raise UsageError(f"{prefilter.__name__} must be called: {prefilter.__name__}(...)")
    raise UsageError(f"expected a prefilter, such as HasOverflowFlags, but got {prefilter!r}")


def ops_named_in(prefilter: Prefilter) -> Iterator[str]:
    if prefilter._kind in (_Kind.PRODUCER, _Kind.NESTED_OP):
        yield from prefilter._names
    for part in prefilter._parts:
        yield from ops_named_in(part)


def _check_number(what: str, number: object, least: int, most: int) -> None:
    if not isinstance(number, int) or not least <= number <= most:
        raise UsageError(f"{what} is an integer from {least} to {most}, not {number!r}")


def _op_names(prefilter: str, ops: tuple[str | type, ...]) -> tuple[str, ...]:
    names = tuple(op if isinstance(op, str) else getattr(op, "OPERATION_NAME", "") for op in ops)
    if not names or not all(names):
        raise UsageError(f"{prefilter} takes op classes or op names, not {ops!r}")
    return names


def _between(what: str, least: int, most: int | None) -> tuple[int, int]:
    _check_number(what, least, 0, _MAX_INT64)
    _check_number(what, least if most is None else most, least, _MAX_INT64)
    return least, least if most is None else most


HasDynamicResult = Prefilter(_Kind.DYNAMIC_RESULT, "HasDynamicResult")
"""A result is unranked, or has a dynamic extent."""
HasEncoding = Prefilter(_Kind.ENCODING, "HasEncoding")
"""An operand or a result is a tensor with an encoding."""
HasOpaqueConstant = Prefilter(_Kind.OPAQUE_CONSTANT, "HasOpaqueConstant")
"""An operand is a constant that cannot be listed: poison, a resource, sparse, or a huge splat."""
HasOverflowFlags = Prefilter(_Kind.OVERFLOW_FLAGS, "HasOverflowFlags")
"""The op is an arith op with `nsw` or `nuw`."""
HasPoisonOperand = Prefilter(_Kind.POISON_OPERAND, "HasPoisonOperand")
"""An operand is `ub.poison`."""
HasRepeatedOperand = Prefilter(_Kind.REPEATED_OPERAND, "HasRepeatedOperand")
"""Two operands are the same value."""

# Only the built-in guards use these two. Neither holds for an op without indexing maps.
HasFittingExtents = Prefilter(_Kind.FITTING_EXTENTS, "HasFittingExtents")
"""Each index is a loop whose static extents agree, or a constant that is within its axis."""
HasPermutationMap = Prefilter(_Kind.PERMUTATION_MAP, "HasPermutationMap")
"""The indexing map of some operand is a permutation."""


class HasBitWidth(Prefilter):
    """A result or an operand has integers of `least` bits, or of `least` to `most` bits.

    With `position`, only that operand is tested.
    """

    def __init__(self, least: int, most: int | None = None, *, position: int | None = None) -> None:
        bits = _between("a width", least, most)
        text = f"HasBitWidth({least}, {most}, position={position})"
        super().__init__(_Kind.BIT_WIDTH, text, position=position, range=bits)


class HasConstantOperand(Prefilter):
    """An operand is a constant. With `position`, only that operand is tested.

    With `value`, the constant must be an integer or a splat that equals it, or is in that range.
    """

    def __init__(self, position: int | None = None, *, value: int | range | None = None) -> None:
        values: Any = None
        if value is not None:
            if isinstance(value, range) and value.step == 1 and value.start < value.stop:
                values = value[0], value[-1]
            else:
                values = value, value
            for end in values:
                _check_number("the value of a constant", end, _MIN_INT64, _MAX_INT64)
            values = tuple(map(int, values))
        text = f"HasConstantOperand({position}, value={value})"
        super().__init__(_Kind.CONSTANT_OPERAND, text, position=position, range=values)


class HasNestedOp(Prefilter):
    """One of `ops` is directly in a region of the op."""

    def __init__(self, *ops: str | type) -> None:
        names = _op_names("HasNestedOp", ops)
        text = f"HasNestedOp({', '.join(map(repr, names))})"
        super().__init__(_Kind.NESTED_OP, text, names=names)


class HasOperandCount(Prefilter):
    """The op has `least` operands, or `least` to `most` of them."""

    def __init__(self, least: int, most: int | None = None) -> None:
        counts = _between("a number of operands", least, most)
        super().__init__(_Kind.OPERAND_COUNT, f"HasOperandCount{counts}", range=counts)


class HasProducer(Prefilter):
    """An operand is defined by one of `ops`, and that op passes the prefilter `where`.

    With `position`, only that operand is tested.
    """

    def __init__(
        self, *ops: str | type, position: int | None = None, where: Prefilter | None = None
    ) -> None:
        names = _op_names("HasProducer", ops)
        text = f"HasProducer({', '.join(map(repr, names))}, position={position}, where={where!r})"
        parts = () if where is None else (checked(where),)
        super().__init__(_Kind.PRODUCER, text, parts, names, position)


class HasType(Prefilter):
    """An operand or a result, or its elements, are of a kind such as "index" or "!shape.size"."""

    def __init__(self, kind: str) -> None:
        names: tuple[str, ...]
        if kind in _SHAPED_TYPES:
            names = f"builtin.{kind}", f"builtin.unranked_{kind}"
        elif kind in _BUILTIN_TYPES:
            names = (f"builtin.{kind}",)
        elif str(kind)[:1] == "!" and kind[1:].partition(".")[0] in available_dialects():
            names = (kind[1:],)
        else:
            known = sorted(_BUILTIN_TYPES + _SHAPED_TYPES)
            hint = suggestion(str(kind), known) or f"; there are {', '.join(known)}, !dialect.name"
            raise UsageError(f"there is no kind of type {kind!r}{hint}")
        super().__init__(_Kind.NAMED_TYPE, f"HasType({kind!r})", names=names)
