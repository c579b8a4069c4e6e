"""Queries on the IR for guards. They import no dialect's module, which would slow each start."""

from collections.abc import Iterable, Sequence
from typing import Any

from mlir import ir

from shapetools.bridge import native

DYNAMIC = -(2**63)
"""`ShapedType::kDynamic`: marks a dynamic extent, offset or stride."""
MAX_WIDTH = 2**24
"""No integer type has more bits."""
NEGATIVE = range(-(2**63), 0)


def producer(value: ir.Value, *names: str) -> Any:
    return native.producer(value, names)


def integer(value: ir.Value) -> int | None:
    return native.constant_int(value)


def floating(value: ir.Value) -> float | None:
    return native.constant_float(value)


def is_constant(value: ir.Value) -> bool:
    return native.constant_attribute(value) is not None


def is_poison(value: ir.Value) -> bool:
    return producer(value, "ub.poison") is not None


def difference_overflows(lower: int | None, upper: int | None, bits: int = 64) -> bool:
    """Whether both bounds are constant, and `upper - lower` does not fit in a signed integer."""
    if lower is None or upper is None:
        return False
    return not -(1 << bits - 1) <= upper - lower < 1 << bits - 1


def bits_of(value: ir.Value) -> int:
    element = getattr(value.type, "element_type", value.type)
    return 64 if isinstance(element, ir.IndexType) else int(element.width)


def element_name(value: ir.Value) -> str:
    return str(getattr(value.type, "element_type", value.type))


def flags_of(op: ir.OpView, attribute: str) -> set[str]:
    """The words in `#arith.overflow<nsw, nuw>`, for which the bindings have no class."""
    if attribute not in op.attributes:
        return set()
    words = str(op.attributes[attribute]).partition("<")[2].removesuffix(">").split(",")
    return {word.strip() for word in words} - {"none"}


def mixed(static: Iterable[int], dynamic: Iterable[ir.Value]) -> list[int | None]:
    """Merges the static and dynamic entries of a list. An entry that is not constant is None."""
    values = iter(dynamic)
    return [integer(next(values)) if number == DYNAMIC else number for number in static]


def known_shape(value: ir.Value) -> list[int]:
    """The shape of `value`, looking through one `tensor.cast` from a ranked tensor."""
    cast = producer(value, "tensor.cast")
    return list((cast.source if cast and cast.source.type.has_rank else value).type.shape)


def shapes_conflict(first: ir.ShapedType, second: ir.ShapedType) -> bool:
    if not (first.has_rank and second.has_rank):
        return False
    return bool(first.rank != second.rank) or any(
        a != b and DYNAMIC not in (a, b) for a, b in zip(first.shape, second.shape, strict=True)
    )


def leaves_bounds(slice: Any, shape: Sequence[int], sizes: Sequence[int]) -> bool:
    """Whether the verifier would refuse `slice`, given this source `shape` and these `sizes`."""
    for extent, offset, size, stride in zip(
        shape, slice.static_offsets, sizes, slice.static_strides, strict=True
    ):
        if DYNAMIC in (extent, offset):
            continue
        if offset >= extent or (
            DYNAMIC not in (size, stride) and offset + (size - 1) * stride >= extent
        ):
            return True
    return False
