"""`constant`: one builder for the constants of every numeric type."""

import math
from collections.abc import Iterable, Sequence
from numbers import Complex
from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError


def constant(like: ir.Type | ir.Value, value: complex | Sequence[Any]) -> ir.Value:
    """Builds a constant of a scalar, tensor or vector type, at the current insertion point.

    Args:
        like: The type, or a value that has it. Only a value can tell the sizes of a dynamic tensor.
        value: One number for all elements, or nested lists or an array of the type's shape.

    Raises:
        UsageError: A number does not fit in the element type.
    """
    from mlir.dialects import arith  # Not every command needs a dialect's module.

    if isinstance(like, ir.Operation | ir.OpView):
        like = like.result
    if not isinstance(like, ir.Type | ir.Value):
        raise UsageError(f"expected a type or a value, but got {like.__class__.__name__}")
    type: Any = like.type if isinstance(like, ir.Value) else like.maybe_downcast()
    given: Any = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(type, ir.RankedTensorType | ir.UnrankedTensorType | ir.VectorType):
        return _scalar(type, given)
    if type.has_static_shape:
        return arith.constant(type, _elements(type, given))
    if not isinstance(like, ir.Value):
        raise UsageError(f"the sizes of {type} are not known; pass a value of that type instead")
    return _splat_like(like, _scalar(type.element_type, given))


def _scalar(type: Any, number: Any) -> ir.Value:
    from mlir.dialects import arith, builtin, complex

    if isinstance(type, ir.ComplexType):
        return complex.constant(type, _element(type, number))
    attribute = _element(type, number)
    if not isinstance(type, ir.IntegerType) or type.is_signless:
        return arith.constant(type, attribute)
    # No dialect of MLIR has a scalar constant with a signedness.
    signless = ir.IntegerType.get_signless(type.width, type.context)
    return builtin.unrealized_conversion_cast([type], [_scalar(signless, number)])


def _element(type: Any, number: Any) -> ir.Attribute:
    if not isinstance(type, ir.ComplexType):
        return native.number_attribute(type, number)
    if not isinstance(number, Complex):
        raise UsageError(f"expected a number for {type}, but got {number.__class__.__name__}")
    parts = [_element(type.element_type, part) for part in (number.real, number.imag)]
    return ir.ArrayAttr.get(parts, type.context)


def _elements(type: Any, value: Any) -> ir.Attribute:
    numbers = [value]
    if isinstance(value, list | tuple | range):
        if isinstance(type, ir.VectorType) and type.scalable:
            raise UsageError(f"the length of {type} is not known, so it takes one number")
        numbers = list(_flattened(value, type.shape, type))
    elements = [_element(type.element_type, number) for number in numbers]
    return native.dense_attribute(type, elements if math.prod(type.shape) else [])


def _flattened(value: Any, shape: list[int], type: ir.Type) -> Iterable[Any]:
    length = len(value) if isinstance(value, list | tuple | range) else None
    if length != (shape[0] if shape else None):
        raise UsageError(f"the lists of elements do not have the shape of {type}")
    if not shape:
        yield value
        return
    for item in value:
        yield from _flattened(item, shape[1:], type)


def _splat_like(like: ir.Value, scalar: ir.Value) -> ir.Value:
    from mlir.dialects import shape, tensor

    type: Any = like.type
    index = ir.IndexType.get(type.context)
    if type.has_rank:
        dynamic = [dim for dim in range(type.rank) if type.is_dynamic_dim(dim)]
        sizes = [tensor.dim(like, constant(index, dim)) for dim in dynamic]
        return tensor.splat(type, scalar, sizes)
    extents = shape.shape_of(like)
    row = ir.RankedTensorType.get([ir.ShapedType.get_dynamic_size()], type.element_type)
    return tensor.reshape(type, tensor.splat(row, scalar, [shape.num_elements(extents)]), extents)
