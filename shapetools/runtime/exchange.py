"""Arguments and results as JSON and as .npz files."""

import contextlib
import io
import json
import math
import zipfile
from collections.abc import Sequence
from typing import Any

import numpy as np

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.ir.parser import read_file
from shapetools.runtime.arrays import Array, dtype_of, from_numbers
from shapetools.runtime.program import wrong_count
from shapetools.runtime.signature import Signature, Slot
from shapetools.system.output import write_file


def parse_json(text: str) -> list[Any]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the arguments are not JSON: {error}") from None
    if not isinstance(values, list):
        raise UsageError("the arguments must be a JSON list, with one item for each")
    return values


def from_json(values: list[Any], signature: Signature) -> list[Array]:
    if len(values) != len(signature.arguments):
        raise wrong_count(signature.entry, signature.arguments, len(values))
    return [_array_of(value, slot) for value, slot in zip(values, signature.arguments, strict=True)]


def _array_of(value: Any, slot: Slot) -> Array:
    if isinstance(value, dict):
        dtype = dtype_of(slot)
        if list(value) == ["shape"] and isinstance(value["shape"], list):
            # NumPy refuses extents that are negative, no integers, or too large.
            with contextlib.suppress(ValueError, TypeError, MemoryError):
                return np.zeros(value["shape"], dtype)
        raise UsageError(f'{slot} got {json.dumps(value)}; zeros are {{"shape": [2, 3]}}')
    array = from_numbers(_with_complex(value) if "complex" in slot.dtype else value, slot)
    # An empty list does not show its inner extents.
    if array.size == 0 and slot.shape is not None and array.ndim < slot.rank:
        return array.reshape(*array.shape, *(size or 0 for size in slot.shape[array.ndim :]))
    return array


def _with_complex(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_complex(item) for item in value]
    try:
        return complex(value) if isinstance(value, str) else value
    except ValueError:
        return value


def to_json(results: Sequence[Any]) -> str:
    return json.dumps([_plain(np.asarray(result)) for result in results], default=_complex_text)


def _plain(array: Array) -> Any:
    hides_extents = math.prod(array.shape[:-1]) == 0
    return {"shape": array.shape} if hides_extents else array.tolist()


def _complex_text(number: complex) -> str:
    return str(number).strip("()")


def read_npz(path: str) -> list[Array]:
    """Reads `in0`, `in1` and so on. Other keys, such as expected outputs, are skipped."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(read_file(path))) as file:
            count = sum(key[:2] == "in" and key[2:].isdecimal() for key in file.files)
            if missing := [at for at in range(count) if f"in{at}" not in file.files]:
                raise UsageError(f"'{path}' has no array 'in{missing[0]}'")
            return [file[f"in{at}"] for at in range(count)]
    except (ValueError, OSError, EOFError, zipfile.BadZipFile) as error:
        raise ShapetoolsError(f"cannot read '{path}' as an .npz file: {error}") from None


def from_npz(arrays: list[Array], signature: Signature) -> list[Array]:
    """The .npz format has no bfloat16, so a file holds the bits of such an argument."""
    if len(arrays) != len(signature.arguments):
        raise wrong_count(signature.entry, signature.arguments, len(arrays))
    return [_from_bits(one, slot) for one, slot in zip(arrays, signature.arguments, strict=True)]


def _from_bits(array: Array, slot: Slot) -> Array:
    if slot.dtype != "bfloat16":
        return array
    if array.dtype.name == "uint16":
        array = array.astype(np.uint16, copy=False)  # In this machine's byte order.
    elif array.dtype != np.dtype("V2"):  # What `np.savez` makes of a bfloat16.
        raise UsageError(f"{slot} needs its bits as uint16 in an .npz file, but got {array.dtype}")
    return array.view(dtype_of(slot))


def _to_bits(result: Any) -> Array:
    array = np.asarray(result)
    return array.view(np.uint16) if array.dtype.name == "bfloat16" else array


def write_npz(path: str, results: Sequence[Any]) -> None:
    arrays: dict[str, Any] = {f"out{at}": _to_bits(one) for at, one in enumerate(results)}
    if any(array.dtype == object for array in arrays.values()):
        raise ShapetoolsError("an .npz file cannot hold integers of over 64 bits")
    content = io.BytesIO()
    np.savez(content, **arrays)
    write_file(path, content.getvalue())
