"""Converts arguments and results between Python values and the arrays of compiled code."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.runtime.signature import Slot

Array: TypeAlias = NDArray[Any]
_ACCEPTED_KINDS = {"b": "b", "i": "iu", "u": "iu", "V": "iu", "f": "iuf", "c": "iufc"}
"""For the NumPy kind of a slot, the kinds of number that convert to it."""


def dtype_of(slot: Slot) -> np.dtype[Any]:
    if slot.dtype == "bfloat16":
        try:
            import ml_dtypes  # noqa: F401  Importing it registers the dtype.
        except ImportError:
            raise ShapetoolsError(f"{slot} needs the package ml_dtypes: pip install it") from None
    return np.dtype(slot.dtype)


def kind_of(dtype: np.dtype[Any]) -> str:
    """Like `dtype.kind`, except that bfloat16 counts as a float, not as raw bytes."""
    return "f" if dtype.name == "bfloat16" else dtype.kind


def sender(slot: Slot) -> Callable[[object], Array]:
    """Returns a function that checks an argument, and copies it only if its layout needs that."""
    dtype, rank, is_wide = dtype_of(slot), slot.rank, slot.is_wide
    static = [(axis, size) for axis, size in enumerate(slot.shape or ()) if size is not None]
    has_limits = slot.bits not in (0, 8 * slot.item_size) or slot.kind in ("shape", "size")

    def send(value: Any) -> Array:
        array = (
            value if type(value) is np.ndarray and value.dtype == dtype else _convert(value, slot)
        )
        if array.ndim != rank and rank >= 0:
            raise UsageError(f"{slot} needs rank {rank}, but got the shape {array.shape}")
        for axis, size in static:
            if array.shape[axis] != size:
                raise UsageError(
                    f"{slot} needs extent {axis} to be {size}, but got the shape {array.shape}"
                )
        if has_limits and array.size and not is_wide:
            _check_range(array, slot)
        flags = array.flags
        is_usable = (
            flags.c_contiguous and flags.aligned and (flags.writeable or slot.kind != "memref")
        )
        return array if is_usable and not is_wide else np.array(array, order="C")

    return send


def receiver(slot: Slot) -> Callable[[Any, list[int]], Any]:
    """Returns a function that wraps the memory of a result in an array or a scalar."""
    dtype, is_scalar = dtype_of(slot), slot.kind in ("scalar", "size")
    is_odd = slot.bits not in (0, 8, 16, 32, 64)

    def receive(memory: Any, shape: list[int]) -> Any:
        try:
            array = np.ndarray(shape, dtype, memory)
        except ValueError:  # The other extents of an empty array can be of any size.
            raise ShapetoolsError(f"{slot} has the shape {shape}, too large for NumPy") from None
        if is_odd:
            array = extended(array, slot)
        return array[()] if is_scalar else array

    return receive


def extended(array: Array, slot: Slot) -> Array:
    """Sign- or zero-extends each element, since the bits above its width are undefined."""
    if slot.is_wide:
        numbers = [int.from_bytes(item.tobytes(), "little") for item in array.flat]
        return _objects([_wrapped(number, slot) for number in numbers], array.shape)
    spare = 8 * slot.item_size - slot.bits if slot.bits else 0
    if spare:
        array <<= spare
        array >>= spare
    return array


def _objects(items: list[Any], shape: tuple[int, ...]) -> Array:
    return np.array(items, object).reshape(shape)


def _wrapped(number: int, slot: Slot) -> int:
    half = 0 if slot.signedness == "unsigned" else 1 << slot.bits - 1
    return (number + half) % (1 << slot.bits) - half


def _check_range(array: Array, slot: Slot) -> None:
    """A signless integer may be given as signed or as unsigned."""
    is_natural = slot.signedness == "unsigned" or slot.kind in ("shape", "size")
    low = 0 if is_natural else -(1 << slot.bits - 1)
    value_bits = slot.bits - 1 if slot.signedness == "signed" else slot.bits
    high = (1 << value_bits) - 1
    for number in (int(array.min()), int(array.max())):
        if not low <= number <= high:
            raise UsageError(f"{slot} takes numbers from {low} to {high}, but got {number}")


def _convert(value: Any, slot: Slot) -> Array:
    """An array must already have the right dtype. Numbers and lists are converted to it."""
    dtype = dtype_of(slot)
    if slot.kind == "memref" and not isinstance(value, np.ndarray):
        raise UsageError(f"{slot} needs a NumPy array, but got {type(value).__name__}")
    if isinstance(value, np.ma.MaskedArray):
        raise UsageError(f"{slot} cannot take a masked array")
    if isinstance(value, int | float | complex | list | tuple | range | np.generic):
        return from_numbers(value, slot)
    if not hasattr(value, "__array__"):
        raise UsageError(f"{slot} needs an array or numbers, but got {type(value).__name__}")
    array = np.asarray(value)
    if slot.is_wide and array.dtype == object:
        return from_numbers(array, slot)
    # PyTorch exports uint8 as i8.
    is_unsigned_alias = slot.signedness == "signless" and array.dtype.name == f"uint{slot.bits}"
    if array.dtype.newbyteorder("=") != dtype and not is_unsigned_alias:
        wanted = "object, holding Python's integers" if slot.is_wide else dtype
        raise UsageError(f"{slot} needs the dtype {wanted}, but got {array.dtype}")
    return array.astype(array.dtype.newbyteorder("="), copy=False).view(dtype)


def from_numbers(value: Any, slot: Slot) -> Array:
    dtype = dtype_of(slot)
    if type(value) is int and slot.bits == 64 and 0 <= value < 2**63:
        return np.array(value, dtype)
    try:
        items = np.array(value, object)
    except ValueError as error:
        raise UsageError(f"{slot} got lists that make no array: {error}") from None
    kind = kind_of(dtype)
    for item in items.flat:
        if _kind_of_number(item) not in _ACCEPTED_KINDS[kind]:
            wanted = {"b": "bools", "f": "real numbers", "c": "numbers"}.get(kind, "integers")
            raise UsageError(f"{slot} needs {wanted}, but got {item!r}")
    if not slot.bits or not items.size:
        try:
            if slot.dtype == "bfloat16":  # ml_dtypes takes no integer of over 64 bits.
                items = items.astype(np.float64)
            return items.astype(dtype) if items.size else np.empty(items.shape, dtype)
        except OverflowError as error:
            raise UsageError(f"{slot} cannot hold a number: {error}") from None
    _check_range(items, slot)
    numbers = [_wrapped(int(item), slot) for item in items.flat]
    if not slot.is_wide:
        return np.array(numbers, dtype).reshape(items.shape)
    data = b"".join(
        (one % 256**slot.item_size).to_bytes(slot.item_size, "little") for one in numbers
    )
    return np.frombuffer(data, dtype).reshape(items.shape)


def _kind_of_number(item: object) -> str:
    if isinstance(item, np.generic):
        return kind_of(item.dtype)
    return {bool: "b", int: "i", float: "f", complex: "c"}.get(type(item), "?")
