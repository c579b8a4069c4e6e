"""Buffers. Views of them have no meaning here, so that two memrefs are one buffer or apart."""

from typing import Any

from shapetools.semantics import tensor_ops
from shapetools.semantics.tensor_ops import offset_of
from shapetools.semantics.values import Buffer, Rule, defined_if


def _load(op: Any, buffer: Buffer, *indices: int) -> Any:
    defined_if(not buffer.is_freed)
    return buffer.at(offset_of(indices, buffer.shape))


def _store(op: Any, element: Any, buffer: Buffer, *indices: int) -> list[Any]:
    elements = list(buffer.elements)
    elements[offset_of(indices, buffer.shape)] = element
    buffer.write(elements)
    return []


def _copy(op: Any, source: Buffer, target: Buffer) -> list[Any]:
    defined_if(source.shape == target.shape and not source.is_freed)
    target.write(source.stored)
    return []


def _free(op: Any, buffer: Buffer) -> list[Any]:
    defined_if(not buffer.is_freed)
    buffer.is_freed = True
    return []


RULES: dict[str, Rule] = {
    **{f"memref.{name}": tensor_ops.RULES[f"tensor.{name}"] for name in ("cast", "dim", "rank")},
    **dict.fromkeys(["memref.alloc", "memref.alloca"], tensor_ops.RULES["tensor.empty"]),
    "memref.copy": _copy,
    "memref.dealloc": _free,
    "memref.load": _load,
    "memref.store": _store,
}
