"""A 1:0 conversion: where GPU ops run in order anyway, their tokens can go."""

from mlir.dialects import gpu

from shapetools import (
    ConversionTarget,
    TypeConverter,
    apply_full_conversion,
    conversion_pattern,
    register_pass,
)

types = TypeConverter()


@types.add_conversion
def drop(type):
    if type == gpu.AsyncTokenType.get():
        return []


@conversion_pattern(gpu.WaitOp, one_to_n=True)
def wait(op, adaptor, type_converter, rewriter):
    return [[] for _ in op.results]


@conversion_pattern(gpu.MemsetOp, one_to_n=True)
def memset(op, adaptor, type_converter, rewriter):
    gpu.MemsetOp(None, [], *adaptor.dst, *adaptor.value)
    return [[] for _ in op.results]


target = ConversionTarget()
target.mark_unknown_op_dynamically_legal(types.is_legal)


@register_pass("drop-tokens")
def drop_tokens(op, *, rollback: bool = True):
    """Make GPU ops synchronous."""
    apply_full_conversion(
        op, target, wait | memset, types, structural=True, allow_rollback=rollback
    )
