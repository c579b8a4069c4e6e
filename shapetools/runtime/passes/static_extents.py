"""Refuses types that are too large to exist. Upstream aborts on them, or lets their size wrap."""

import functools
import math
from collections.abc import Sequence

from mlir import ir

from shapetools.ir.edits import ops_in, refusal
from shapetools.runtime.extents import Index

MAX_ELEMENTS = 2**55
_TOO_MANY = "whose extents no memory can hold: they make over 2^55 elements"
_MAX_BUILT_IN = 2**32
_BUILT_IN = {"arith.constant", "memref.alloca", "memref.global", "tensor.splat", "tosa.const"}
"""The elements of these ops are stored in the machine code, or on the stack."""
_MAX_LANES = 2**15
"""LLVM's code generator counts the operands of a node in 16 bits."""
_SIZED_BY_OPERANDS = {
    *(f"memref.{name}" for name in ("alloc", "alloca", "expand_shape", "subview")),
    *(f"tensor.{name}" for name in ("empty", "expand_shape", "extract_slice", "generate", "pad")),
}


def check_static_extents(module: ir.Operation) -> None:
    excess_of = functools.cache(_excess_of)
    for op in ops_in(module):
        for type in _types_made_by(op):
            if excess := excess_of(type, op.operation.name in _BUILT_IN):
                raise refusal(op, f"'{op.operation.name}' has a {type}, {excess}")


def check_folded_extents(module: ir.Operation) -> None:
    for op in ops_in(module, _SIZED_BY_OPERANDS):
        check_countable(op, op.result.type.shape)


def check_countable(op: ir.OpView, sizes: Sequence[Index]) -> None:
    """Refuses constant sizes whose product overflows. Smaller ones are checked at run time."""
    if constant_count(sizes) >= 2**63:
        shown = "x".join(
            str(size) if isinstance(size, int) and size >= 0 else "?" for size in sizes
        )
        raise refusal(op, f"'{op.operation.name}' has the shape {shown}, {_TOO_MANY}")


def _types_made_by(op: ir.OpView) -> list[ir.Type]:
    types = list(op.results.types)
    for region in op.regions:
        types += [type for block in region for type in block.arguments.types]
    if op.operation.name == "memref.global":
        types.append(op.attributes["type"].value)
    elif op.operation.name == "func.func" and op.is_external:
        types += [*op.type.inputs, *op.type.results]
    return types


def constant_count(sizes: Sequence[Index]) -> int:
    """The product of the positive static sizes. A 0 is left out, since strides still multiply."""
    return math.prod(size for size in sizes if isinstance(size, int) and size > 0)


def _excess_of(type: ir.Type, is_built_in: bool) -> str | None:
    if not isinstance(type, ir.ShapedType):
        return None
    count = constant_count(type.shape) if type.has_rank else 1
    if count > MAX_ELEMENTS and 2**63 - 1 in type.shape:
        return "whose extent of 2^63 - 1 no memory can hold; the exporter may have meant '?'"
    if count > MAX_ELEMENTS:
        return _TOO_MANY
    if count > _MAX_LANES and isinstance(type, ir.VectorType):
        return "but LLVM cannot compile a vector of over 2^15 elements"
    if count > _MAX_BUILT_IN and is_built_in:
        return "but a constant, a global or a stack buffer cannot have over 2^32 elements"
    return _excess_of(type.element_type, is_built_in)
