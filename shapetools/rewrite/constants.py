"""`constant`: one builder for the constants of every numeric type."""

import math
from collections.abc import Iterable, Sequence
from numbers import Complex, Integral, Real
from typing import Any, Protocol, SupportsFloat, TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op


class Array(Protocol):
    """A NumPy array, or anything else with a `tolist` method."""

    def tolist(self) -> Any: ...


Numbers: TypeAlias = complex | SupportsFloat | Sequence["Numbers"] | Array
"""A number, nested lists of numbers, or an array."""


def constant(like: ir.Type | ir.Value | Op, value: Numbers) -> ir.Value:
    """Builds a constant of a scalar, tensor or vector type, at the current insertion point.

    Args:
        like: The type of the constant, or a value or single-result op of that type. A dynamic or
            unranked tensor needs a value, which supplies the sizes.
        value: One number for all elements, or nested lists or an array of the type's shape.

    Raises:
        UsageError: A number does not fit in the element type, or the type has no constants.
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
        if not isinstance(number, int | float):
            _check_fits_in_double(type, number)
        return native.number_attribute(type, number)
    if not isinstance(number, Complex):
        raise UsageError(f"expected a number for {type}, but got {number.__class__.__name__}")
    parts: list[Any] = [number.real, number.imag]
    if isinstance(type.element_type, ir.IntegerType) and not isinstance(number, Real):
        # Python stores the parts of 1+2j as floats.
        parts = [int(part) if part.is_integer() else part for part in parts]
    return ir.ArrayAttr.get([_element(type.element_type, part) for part in parts], type.context)


def _check_fits_in_double(type: Any, number: Any) -> None:
    """The bridge reads a long double, a `Fraction` or a `Decimal` as a double."""
    is_fractional = hasattr(number, "as_integer_ratio") and not isinstance(number, Integral)
    if not is_fractional or isinstance(type, ir.IntegerType | ir.IndexType):
        return
    try:
        double = float(number)
    except OverflowError:
        double = math.inf
    if double == number or math.isnan(double):
        return
    if str(type) in ("f80", "f128"):  # The bindings have no classes for these.
        raise UsageError(
            f"{number!s} would lose precision, since a constant of {type} is built from an int or"
            " a double; pass float(number) to accept that"
        )
    if double == 0 or math.isinf(double):
        raise UsageError(f"{number!s} does not fit in {type}")


def _elements(type: Any, value: Any) -> ir.Attribute:
    scalar = type.element_type
    if isinstance(scalar, ir.ComplexType):
        scalar = scalar.element_type
    if isinstance(scalar, ir.IntegerType) and scalar.width == 0:
        # Upstream aborts when it prints such an attribute.
        raise UsageError(f"there is no constant of {type}, whose elements have no bits")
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
