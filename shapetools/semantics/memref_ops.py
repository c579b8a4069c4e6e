"""Buffers. Views have no semantics here, so two memrefs are the same buffer or are disjoint."""

from typing import Any

from mlir import ir

from shapetools.semantics import tensor_ops
from shapetools.semantics.tensor_ops import offset_of
from shapetools.semantics.values import Buffer, OpSemantics, defined_if


def _load(op: ir.Operation, buffer: Buffer, *indices: int) -> Any:
    defined_if(not buffer.is_freed)
    return buffer.at(offset_of(indices, buffer.shape))


def _store(op: ir.Operation, element: Any, buffer: Buffer, *indices: int) -> list[Any]:
    elements = list(buffer.elements)
    elements[offset_of(indices, buffer.shape)] = element
    buffer.write(elements)
    return []


def _copy(op: ir.Operation, source: Buffer, target: Buffer) -> list[Any]:
    defined_if(source.shape == target.shape and not source.is_freed)
    target.write(source.stored)
    return []


def _free(op: ir.Operation, buffer: Buffer) -> list[Any]:
    defined_if(not buffer.is_freed)
    buffer.is_freed = True
    return []


SEMANTICS: dict[str, OpSemantics] = {
    **{
        f"memref.{name}": tensor_ops.SEMANTICS[f"tensor.{name}"] for name in ("cast", "dim", "rank")
    },
    **dict.fromkeys(["memref.alloc", "memref.alloca"], tensor_ops.SEMANTICS["tensor.empty"]),
    "memref.copy": _copy,
    "memref.dealloc": _free,
    "memref.load": _load,
    "memref.store": _store,
}
