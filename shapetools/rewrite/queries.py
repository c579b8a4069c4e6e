"""Queries on IR that the official bindings lack. Each is a call into upstream's C++."""

import contextlib
import enum
from typing import TypeAlias, TypeVar, overload

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.roots import Interface, OpT, Trait, check_kind_exists

OpT2 = TypeVar("OpT2", bound=ir.OpView)
OpT3 = TypeVar("OpT3", bound=ir.OpView)
OpT4 = TypeVar("OpT4", bound=ir.OpView)
Kind: TypeAlias = (
    type[ir.OpView] | str | tuple[type[ir.OpView] | str, ...] | Trait | Interface | None
)
"""The ops that `producer` accepts. None accepts any op."""
EnumT = TypeVar("EnumT", bound=enum.Enum)


@overload
def producer(value: ir.Value, kind: type[OpT]) -> OpT | None: ...
@overload
def producer(value: ir.Value, kind: tuple[type[OpT], type[OpT2]]) -> OpT | OpT2 | None: ...
@overload
def producer(
    value: ir.Value, kind: tuple[type[OpT], type[OpT2], type[OpT3]]
) -> OpT | OpT2 | OpT3 | None: ...
@overload
def producer(
    value: ir.Value, kind: tuple[type[OpT], type[OpT2], type[OpT3], type[OpT4]]
) -> OpT | OpT2 | OpT3 | OpT4 | None: ...
@overload
def producer(value: ir.Value, kind: Kind = None) -> ir.OpView | None: ...
def producer(value: ir.Value, kind: Kind = None) -> ir.OpView | None:
    """Returns the op that defines `value`, or None for a block argument or an op of another kind.

    `kind` is an op class, an op name, a tuple of these, a `Trait` or an `Interface`. A type checker
    knows the class of the result if `kind` is a class or a tuple of up to four classes.
    """
    if isinstance(kind, (Trait, Interface)):
        test = has_trait if isinstance(kind, Trait) else implements
        if isinstance(value, ir.BlockArgument) or not test(value, kind.name):
            return None
        kind = None
    return native.producer(value, kind)


def constant_attribute(value: ir.Value) -> ir.Attribute | None:
    """Returns the attribute of the constant-like op that defines `value`, or None."""
    return native.constant_attribute(value)


def constant_int(value: ir.Value) -> int | None:
    """Returns the integer that `value` holds as a constant scalar or splat, or None.

    An `i1` gives a bool, never -1.
    """
    return native.constant_int(value)


def constant_float(value: ir.Value) -> float | None:
    """Returns the float that `value` holds as a constant scalar or splat, or None."""
    return native.constant_float(value)


def constant_ints(value: ir.Value) -> list[int] | None:
    """Returns the elements of a constant shape, integer tensor or integer vector, or None.

    A splat of more than 65,536 elements gives None; use `constant_int` for its number.
    """
    return native.constant_ints(value)


def has_trait(op: Op | ir.Value, name: str) -> bool:
    """Whether `op` has the C++ trait `name`, such as "Commutative" or "Elementwise".

    A value stands for its defining op. A name that no op has raises `UsageError`.
    """
    if native.has_trait(op, name):
        return True
    check_kind_exists("trait", name, op.context)
    return False


def implements(op: Op | ir.Value, name: str) -> bool:
    """Whether `op` implements the C++ interface `name`, such as "LoopLikeOpInterface".

    A value stands for its defining op. A name that no op has raises `UsageError`.
    """
    if native.has_interface(op, name):
        return True
    check_kind_exists("interface", name, op.context)
    return False


def is_pure(op: Op) -> bool:
    """Whether `op` has no memory effects and is safe to run speculatively."""
    return native.is_pure(op)


def dominates(first: ir.Value | Op, op: Op) -> bool:
    """Whether the value or op `first` properly dominates `op`."""
    if isinstance(first, ir.Value):
        return native.value_dominates(first, op)
    return native.op_dominates(first, op)


def destination_positions(op: Op) -> list[int]:
    """Returns the operand numbers of the `outs` (inits) of a destination-style op."""
    return native.destination_positions(op)


def lookup_symbol(op: Op, name: str | ir.FlatSymbolRefAttr) -> ir.OpView | None:
    """Returns the op called `name` in the symbol table nearest to `op`, or None."""
    return native.look_up_symbol(op, name if isinstance(name, str) else name.value)


def enum_value(attribute: ir.Attribute, kind: type[EnumT]) -> EnumT:
    """Returns the member of a dialect's Python enum that `attribute` holds.

    `op.predicate == arith.CmpIPredicate.eq` is always false, as it compares an attribute with an
    integer. Write `enum_value(op.predicate, arith.CmpIPredicate) == arith.CmpIPredicate.eq`.
    """
    is_integer = isinstance(attribute, ir.IntegerAttr)
    number = attribute.value if is_integer else _parse_enum(str(attribute), kind)
    if number is not None:
        with contextlib.suppress(ValueError):  # The enum has no member with that number.
            return kind(number)
    raise UsageError(f"{attribute} is not a {kind.__name__}")


def _parse_enum(text: str, kind: type[enum.Enum]) -> int | None:
    """The number that `#dialect.name<a, b>` or `#dialect<name a>` stands for, if any.

    The bindings have no classes for these attributes, so only their text can be read.
    """
    head, _, body = text.removesuffix(">").partition("<")
    if "." not in head:
        body = body.replace("<", " ").partition(" ")[2].removesuffix(">")
    words = [word.strip() for word in body.replace("|", ",").split(",")]
    members = {**kind.__members__, **{str(member): member for member in kind}}
    if not all(word in members for word in words):
        return None
    return sum(int(members[word].value) for word in words)
