"""What the types of the shape dialect become."""

import functools
import re

from mlir import ir

from shapetools import (
    ShapeType,
    SizeType,
    TypeConverter,
    UsageError,
    ValueShapeType,
    WitnessType,
    extent_tensor_type,
)
from shapetools.patterns.lowering.value_shapes import payload_types

_STRING = re.compile(r'"(?:\\.|[^"\\])*"')


def shape_type_converter(root: ir.Operation) -> TypeConverter:
    """A converter for the IR in `root`, whose ops decide what a `!shape.value_shape` becomes."""
    types = TypeConverter()
    payloads = functools.cache(lambda: payload_types(root))

    @types.add_conversion
    def lower_shape_type(type: ir.Type) -> ir.Type | list[ir.Type] | None:
        flag = ir.IntegerType.get_signless(1)
        if isinstance(type, ShapeType):
            return [extent_tensor_type(), flag]
        if isinstance(type, SizeType):
            return [ir.IndexType.get(), flag]
        if isinstance(type, ValueShapeType):
            return [extent_tensor_type(), flag, *payloads()]
        if isinstance(type, WitnessType):
            return flag
        if isinstance(type, ir.FunctionType):
            return ir.FunctionType.get(
                types.convert_types(type.inputs), types.convert_types(type.results)
            )
        # The bindings expose the nested types of only a few container types.
        if "!shape." in _STRING.sub("", str(type)):
            raise UsageError(f"{type} cannot be lowered, as it holds a type of the shape dialect")
        return None

    return types
