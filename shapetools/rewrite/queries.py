"""Questions about IR that the official bindings cannot ask. Each is a call into upstream."""

import enum
from typing import TypeAlias, TypeVar, overload

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.roots import Interface, Trait, check_kind_exists

OpT = TypeVar("OpT", bound=ir.OpView)
Kind: TypeAlias = (
    type[ir.OpView] | str | tuple[type[ir.OpView] | str, ...] | Trait | Interface | None
)
EnumT = TypeVar("EnumT", bound=enum.Enum)


@overload
def producer(value: ir.Value, kind: type[OpT]) -> OpT | None: ...
@overload
def producer(value: ir.Value, kind: Kind = None) -> ir.OpView | None: ...
def producer(value: ir.Value, kind: Kind = None) -> ir.OpView | None:
    """The op that defines `value`, or None for a block argument or an op of another `kind`.

    A kind is an op class, an op name, a tuple of these, a `Trait` or an `Interface`.
    """
    if isinstance(kind, (Trait, Interface)):
        test = has_trait if isinstance(kind, Trait) else implements
        if isinstance(value, ir.BlockArgument) or not test(value, kind.name):
            return None
        kind = None
    return native.producer(value, kind)


def constant_attribute(value: ir.Value) -> ir.Attribute | None:
    """The attribute behind `value`, if any constant-like op defines it."""
    return native.constant_attribute(value)


def constant_int(value: ir.Value) -> int | None:
    """The integer, or splat of one, behind `value`. An `i1` gives a bool, never -1."""
    return native.constant_int(value)


def constant_float(value: ir.Value) -> float | None:
    """The floating-point number, or splat of one, behind `value`."""
    return native.constant_float(value)


def constant_ints(value: ir.Value) -> list[int] | None:
    """The elements of a constant shape, or of a constant tensor or vector of integers.

    A splat of more than 65,536 elements gives None; `constant_int` has its number.
    """
    return native.constant_ints(value)


def has_trait(op: Op | ir.Value, name: str) -> bool:
    """Whether `op` has the C++ trait `name`, such as "Commutative" or "Elementwise"."""
    if native.has_trait(op, name):
        return True
    check_kind_exists("trait", name, op.context)
    return False


def implements(op: Op | ir.Value, name: str) -> bool:
    """Whether `op` has the C++ interface `name`, such as "LoopLikeOpInterface"."""
    if native.has_interface(op, name):
        return True
    check_kind_exists("interface", name, op.context)
    return False


def is_pure(op: Op) -> bool:
    """Whether `op` has no memory effects and is safe to run speculatively."""
    return native.is_pure(op)


def dominates(first: ir.Value | Op, op: Op) -> bool:
    """Whether `op` may use the value `first`, or is properly dominated by the op `first`."""
    if isinstance(first, ir.Value):
        return native.value_dominates(first, op)
    return native.op_dominates(first, op)


def destination_positions(op: Op) -> list[int]:
    """The positions among its operands of the `outs` of a destination-style op."""
    return native.destination_positions(op)


def lookup_symbol(op: Op, name: str | ir.FlatSymbolRefAttr) -> ir.OpView | None:
    """The op of that name in the symbol table nearest to `op`."""
    return native.look_up_symbol(op, name if isinstance(name, str) else name.value)


def enum_value(attribute: ir.Attribute, kind: type[EnumT]) -> EnumT:
    """The member of a dialect's Python enum that `attribute` holds.

    `op.predicate == arith.CmpIPredicate.eq` is always false, as it compares an attribute with an
    integer. Write `enum_value(op.predicate, arith.CmpIPredicate) == arith.CmpIPredicate.eq`.
    """
    members = {**kind.__members__, **{str(member): member for member in kind}}
    try:
        if isinstance(attribute, ir.IntegerAttr):
            return kind(attribute.value)
        # The bindings have no class for #dialect.name<a, b> or #dialect<name a>.
        head, _, body = str(attribute).removesuffix(">").partition("<")
        if "." not in head:
            body = body.replace("<", " ").partition(" ")[2].removesuffix(">")
        words = body.replace("|", ",").split(",")
        return kind(sum(members[word.strip()].value for word in words))
    except (KeyError, ValueError):
        raise UsageError(f"{attribute} is not a {kind.__name__}") from None
