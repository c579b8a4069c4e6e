"""Lowers each `memref.expand_shape` that splits an extent into several dynamic ones.

Upstream's expand-strided-metadata derives the one dynamic extent by division, and aborts on more.
"""

from mlir import ir
from mlir.dialects import memref

from shapetools.runtime.editing import before, ops_in, replace
from shapetools.runtime.steps.extents import Index, mixed, multiply, value_of


def lower_expansions(module: ir.Operation) -> None:
    for op in ops_in(module, {"memref.expand_shape"}):
        if len(op.output_shape) > 1:
            with before(op):
                replace(op, [_as_view(op)])


def _as_view(op: memref.ExpandShapeOp) -> ir.Value:
    metadata = memref.ExtractStridedMetadataOp(op.src)
    sizes = mixed(op.static_output_shape, op.output_shape)
    strides: list[Index] = [0] * len(sizes)
    for group, stride in zip(op.reassociation, metadata.strides, strict=True):
        for axis in reversed([part.value for part in group]):
            strides[axis], stride = stride, multiply(stride, sizes[axis])

    type, unknown = op.result.type, ir.ShapedType.get_dynamic_size()

    def dynamic(values: list[Index], static: list[int]) -> list[ir.Value]:
        pairs = zip(values, static, strict=True)
        return [value_of(value) for value, number in pairs if number == unknown]

    static_strides, static_offset = type.get_strides_and_offset()
    return memref.ReinterpretCastOp(
        type,
        metadata.base_buffer,
        dynamic([metadata.offset], [static_offset]),
        dynamic(sizes, type.shape),
        dynamic(strides, static_strides),
        [static_offset],
        type.shape,
        static_strides,
    ).result
