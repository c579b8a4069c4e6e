"""Shape functions become ordinary ones, and a library of them a module."""

from mlir import ir
from mlir.dialects import func, shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    TypeConverter,
    conversion_pattern,
)

LIBRARY = "shape.lib"


@conversion_pattern(shape.FuncOp, one_to_n=True)
def lower_shape_func(
    op: shape.FuncOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    function = func.FuncOp(op.sym_name.value, op.function_type.value)
    for name in op.attributes:
        function.attributes[name] = op.attributes[name]
    rewriter.inline_region(op.body, function.body)
    return []


@conversion_pattern(shape.ReturnOp, one_to_n=True)
def lower_shape_return(
    op: shape.ReturnOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return func.ReturnOp([part for parts in adaptor.operands for part in parts])


@conversion_pattern(shape.FunctionLibraryOp, one_to_n=True)
def lower_function_library(
    op: shape.FunctionLibraryOp,
    adaptor: Adaptor,
    types: TypeConverter,
    rewriter: ConversionRewriter,
) -> Converted:
    """Its mapping serves shape inference, and means nothing at run time."""
    module = ir.Operation.create("builtin.module", regions=1)
    for name in ("sym_name", "sym_visibility"):
        if name in op.attributes:
            module.attributes[name] = op.attributes[name]
    rewriter.inline_region(op.body, module.regions[0])
    if not len(module.regions[0].blocks):
        rewriter.create_block(module.regions[0])
    return []


@conversion_pattern("builtin.module", one_to_n=True)
def forget_function_library(
    op: ir.OpView, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    if LIBRARY not in op.attributes:
        return rewriter.decline("it names no library")
    with rewriter.modify(op):
        del op.attributes[LIBRARY]
    return None


RULES = PatternSet(
    lower_shape_func, lower_shape_return, lower_function_library, forget_function_library
)
