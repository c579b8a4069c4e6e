"""Rewrites the ops that bufferization, or the passes just after it, would get wrong."""

import math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, bufferization, func, memref, tensor

from shapetools.bridge import native
from shapetools.ir.edits import (
    before,
    body_of,
    is_inside,
    ops_in,
    refusal,
    replace,
    symbol_of,
    top_level,
)
from shapetools.rewrite.queries import producer
from shapetools.runtime.extents import Index, add, extent, is_tensor, mixed, product, value_of
from shapetools.runtime.generics import is_unused

_UNSEEN_LOOPS = {
    *("linalg.generic", "linalg.map", "linalg.reduce"),
    *("gpu.launch", "scf.parallel", "tensor.generate", "tensor.pad"),
}
_LARGE_SPLAT = 2**20
_SLICING = {"tensor.extract_slice", "bufferization.to_tensor"}
"""Only these give a tensor a buffer that is not dense."""


def _generalize_map(op: Any) -> None:
    """Bufferization assumes that the body of a `linalg.map` never reads the destination."""
    if not len(op.results) or is_unused(body_of(op).arguments[len(op.inputs)]):
        return
    rank, parallel = op.init.type.rank, ir.Attribute.parse("#linalg.iterator_type<parallel>")
    identity = ir.AffineMapAttr.get(ir.AffineMap.get_identity(rank))
    attributes = {
        "indexing_maps": ir.ArrayAttr.get([identity] * len(op.operands)),
        "iterator_types": ir.ArrayAttr.get([parallel] * rank),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([len(op.inputs), 1]),
    }
    types, operands = [op.init.type], list(op.operands)
    generic = ir.Operation.create("linalg.generic", types, operands, attributes, regions=1)
    body_of(op).append_to(generic.regions[0])
    replace(op, list(generic.results))


def _dynamic(type: ir.ShapedType, sizes: list[Index]) -> list[ir.Value]:
    return [value_of(size) for size, static in zip(sizes, type.shape, strict=True) if static < 0]


def _replace_by_empty(op: Any, sizes: list[Index]) -> None:
    type = op.result.type
    replace(op, [bufferization.alloc_tensor(type, _dynamic(type, sizes))])


def _drop_empty_parts(op: Any) -> None:
    """Each part becomes a subview, and the verifier refuses one that starts at the very end."""
    along, parts = op.dim.value, list(op.inputs)
    filled = [part for part in parts if 0 not in part.type.shape]
    if 0 in op.result.type.shape or not filled:
        sizes = [extent(parts[0], axis) for axis in range(op.result.type.rank)]
        for part in parts[1:]:
            sizes[along] = add(sizes[along], extent(part, along))
        _replace_by_empty(op, sizes)
    elif len(kept := [part for part in parts if part.type.shape[along]]) < len(parts):
        replace(op, [tensor.concat(op.result.type, along, kept)])


def _generate_padding(op: Any) -> None:
    """The source becomes a subview, and the verifier refuses one that starts at the very end."""
    type = op.result.type
    if 0 not in (*op.source.type.shape, *type.shape):
        return
    amounts = zip(mixed(op.static_low, op.low), mixed(op.static_high, op.high), strict=True)
    sizes = [add(extent(op.source, axis), add(*pair)) for axis, pair in enumerate(amounts)]
    generate = tensor.GenerateOp(type, _dynamic(type, sizes))
    body_of(op).append_to(generate.body)
    replace(op, [generate.result])


def _collapse_no_elements(op: Any) -> None:
    """Bufferization would collapse a dynamic extent and a 0 to a static 0."""
    if 0 in op.src.type.shape and len(op.reassociation):
        groups = op.reassociation
        _replace_by_empty(op, [product(extent(op.src, at.value) for at in one) for one in groups])


def _shrink_in_place(op: Any) -> None:
    """expand-realloc builds the copy for growing even then, and that subview does not verify."""
    (old,), (new,) = op.source.type.shape, op.result.type.shape
    if 0 <= new <= max(old, 0):
        replace(
            op, [memref.reinterpret_cast(op.result.type, op.source, [], [], [], [0], [new], [1])]
        )


def _make_dense(cast: Any) -> None:
    """A reshape takes the buffer of an unranked tensor for dense, even if it is a slice."""
    source = cast.source
    if source.type.has_rank and not cast.dest.type.has_rank and not _is_dense(source):
        cast.operands[0] = _copy_of(source)


def _is_dense(value: ir.Value) -> bool:
    if isinstance(value, ir.BlockArgument):
        return bool(value.owner.owner.operation.name == "func.func")
    if generic := producer(value, "linalg.generic"):
        return _is_dense(generic.outputs[value.result_number])
    fresh = ("arith.constant", "tensor.empty", "tensor.from_elements", "tensor.reshape")
    return producer(value, fresh) is not None


def _check_memory_space(op: Any) -> None:
    """Bufferization aborts on a memory space that no memref type can have."""
    if "memory_space" not in op.attributes:
        return
    space = op.attributes["memory_space"]
    if not isinstance(space, ir.IntegerAttr | ir.StringAttr | ir.DictAttr) and str(space)[0] != "#":
        raise refusal(op, f"'{space}' is no memory space")


def _privatize_writes(loop: ir.OpView) -> None:
    """Bufferization does not know that this body runs many times, and writes outer tensors."""
    makers = [op for op in ops_in(loop)[1:] if any(map(is_tensor, op.results))]
    if not any(native.destination_positions(op) or isinstance(op, func.CallOp) for op in makers):
        return
    for op in [*makers, *ops_in(loop, {"scf.yield"})]:
        for position in native.destination_positions(op) or range(len(op.operands)):
            value = op.operands[position]
            if not isinstance(value.type, ir.RankedTensorType) or is_inside(value, loop):
                continue
            if isinstance(op, tensor.ExtractSliceOp):
                with ir.InsertionPoint.after(op), op.location:
                    copy = _copy_of(op.result)
                op.result.replace_all_uses_except(copy, copy.owner.operation)
            else:
                with before(op):
                    op.operands[position] = _copy_of(value)


def _return_own_buffers(function: ir.OpView) -> None:
    """A caller takes a result for its own, though it may be a constant or another result."""
    for op in ops_in(function, {"func.return"}):
        tensors = [value for value in op.operands if is_tensor(value)]
        for position, value in enumerate(op.operands):
            if not isinstance(value.type, ir.RankedTensorType):
                continue
            source = producer(value)
            is_written = source is not None and source.operation.name.startswith("linalg.")
            if len(tensors) > 1 or not is_written:
                with before(op):
                    op.operands[position] = _copy_of(value)


def _copy_of(value: ir.Value) -> ir.Value:
    return bufferization.alloc_tensor(value.type, [], copy=value)


def _fill_large_splat(op: Any) -> None:
    """It would become a global, of which LLVM emits each element."""
    type = op.result.type
    is_large = isinstance(type, ir.RankedTensorType) and math.prod(type.shape) > _LARGE_SPLAT
    if is_large and type.encoding is None and isinstance(type.element_type, ir.FloatType):
        value = op.attributes["value"]
        if isinstance(value, ir.DenseElementsAttr) and value.is_splat:
            element = arith.constant(type.element_type, value.get_splat_value())
            replace(op, [tensor.splat(type, element, [])])


_REWRITES: dict[str, Callable[[Any], None]] = {
    "arith.constant": _fill_large_splat,
    "bufferization.alloc_tensor": _check_memory_space,
    "linalg.map": _generalize_map,
    "memref.realloc": _shrink_in_place,
    "tensor.collapse_shape": _collapse_no_elements,
    "tensor.concat": _drop_empty_parts,
    "tensor.pad": _generate_padding,
}


def prepare_bufferization(module: ir.Operation) -> None:
    for loop in reversed(ops_in(module, _UNSEEN_LOOPS)):
        _privatize_writes(loop)
    callees = {call.callee.value for call in ops_in(module, {"func.call"})}
    for function in top_level(module, "func.func"):
        if symbol_of(function) in callees:
            _return_own_buffers(function)

    found = ops_in(module, {*_REWRITES, *_SLICING, "tensor.reshape", "tensor.cast"})
    rewrites = dict(_REWRITES)
    if any(op.operation.name in _SLICING for op in found) and any(
        isinstance(op, tensor.ReshapeOp) and not op.source.type.has_rank for op in found
    ):
        rewrites["tensor.cast"] = _make_dense
    for op in reversed(found):
        if rewrite := rewrites.get(op.operation.name):
            with before(op):
                rewrite(op)
