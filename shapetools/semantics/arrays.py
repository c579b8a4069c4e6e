"""Values as NumPy arrays, and `op_semantics`, with which users give their own ops a meaning."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import ml_dtypes
import numpy as np
from mlir import ir

from shapetools.errors import UsageError
from shapetools.semantics.accuracy import tolerance, widened
from shapetools.semantics.floats import FloatType, central, is_finite
from shapetools.semantics.memory import Memref
from shapetools.semantics.ops import SEMANTICS, Op
from shapetools.semantics.types import ComplexType, IntegerType, ShapedType, Type, element_of
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    Complex,
    Inexact,
    NoSemantics,
    Special,
    Tensor,
    Undecided,
    UndefinedBehaviour,
    Value,
    defined_if,
    map_elements,
)

_F = TypeVar("_F", bound=Callable[..., Any])
_DTYPES = {
    "i1": np.bool_,
    "bf16": ml_dtypes.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
}

described: dict[str, Callable[..., Any]] = {}
"""The functions that `op_semantics` was given, by op name."""


def from_array(array: np.ndarray[Any, Any], type: Type) -> Value:
    """A tensor or a number. Raises `ValueError` if the array is not of this type."""
    element = element_of(type)
    is_shaped = isinstance(type, ShapedType)
    if not (type.has_shape(array.shape) if is_shaped else array.shape == ()):
        raise ValueError(f"an array of shape {array.shape} is no {type.name}")
    if not isinstance(element, IntegerType | FloatType | ComplexType):
        raise ValueError(f"an array is no {type.name}")
    if isinstance(element, IntegerType) and array.dtype.kind not in "biuO":
        raise ValueError(f"an array of {array.dtype} is no {type.name}")
    flat = array.reshape(-1)
    tensor = Tensor.by_offset(array.shape, lambda offset: _from_number(flat[offset], element))
    return tensor if is_shaped else tensor[()]


def _from_number(number: Any, type: Type) -> Value:
    if isinstance(type, ComplexType):
        return Complex(_from_number(number.real, type.part), _from_number(number.imag, type.part))
    return type.wrap(int(number)) if isinstance(type, IntegerType) else type.round(float(number))


def to_array(tensor: Tensor, type: Type) -> np.ndarray[Any, Any]:
    element = element_of(type)
    if element.name in _DTYPES:
        dtype = np.dtype(_DTYPES[element.name])
    elif isinstance(element, IntegerType) and element.width <= 64:
        size = next(size for size in (1, 2, 4, 8) if 8 * size >= element.width)
        dtype = np.dtype(f"{'u' if element.is_unsigned else 'i'}{size}")
    else:
        raise NoSemantics(f"an array of {element.name}")
    numbers = [
        complex(central(one.re), central(one.im)) if isinstance(one, Complex) else central(one)
        for one in tensor.elements
    ]
    return np.array(numbers, dtype).reshape(tensor.shape)


def op_semantics(*ops: str | type[ir.OpView], exact: bool = False) -> Callable[[_F], _F]:
    """A decorator that gives these ops a meaning, so that `check` can compare their values.

    The function is given the op, and a NumPy array for each operand. It returns an array or a
    number for each result, and may write to the array of a memref. It raises `UndefinedBehaviour`
    for operands on which the op is undefined.

    Args:
        exact: Compare float results bit for bit, and not within the tolerance of `math.exp`.
    """
    names: list[Any] = [getattr(op, "OPERATION_NAME", op) for op in ops]
    if not names or not all(isinstance(name, str) and "." in name for name in names):
        raise UsageError('name the ops, as in @op_semantics("nn.relu")')

    def register(function: _F) -> _F:
        call = functools.partial(_call, function, exact)
        described.update(dict.fromkeys(names, function))
        SEMANTICS.update(dict.fromkeys(names, lambda op: functools.partial(call, op)))
        return function

    return register


def _call(function: Callable[..., Any], exact: bool, op: Op, *operands: Value) -> list[Value]:
    tensors = [
        one.contents() if isinstance(one, Memref) else one if isinstance(one, Tensor) else _0d(one)
        for one in operands
    ]
    numbers = [part for tensor in tensors for one in tensor.elements for part in _parts(one)]
    if any(isinstance(one, Special) for one in numbers):
        if any(isinstance(one, Memref) for one in operands):
            raise Undecided
        # An array cannot say which element is poison, so nothing is known of the results.
        is_scalar = all(tensor.shape == () for tensor in tensors)
        return [POISON if is_scalar and POISON in numbers else UNKNOWN] * len(op.result_types)
    arrays = list(map(to_array, tensors, op.operand_types))
    results = _results_of(function, op, arrays)
    for operand, array, type in zip(operands, arrays, op.operand_types, strict=True):
        if isinstance(operand, Memref):
            operand.assign(from_array(array, type))
    if exact and not any(isinstance(one, Inexact) for one in numbers):
        return results
    # The function may add in any order, so its error is relative to the numbers that it is given.
    sizes = [abs(central(one)) for one in numbers if not isinstance(one, int)]
    scale = max(filter(is_finite, sizes), default=0.0)
    return [
        map_elements(functools.partial(_approximate, op, element_of(type), scale), result)
        for result, type in zip(results, op.result_types, strict=True)
    ]


def _0d(number: Value) -> Tensor:
    return Tensor((), [number])


def _parts(number: Value) -> tuple[Value, ...]:
    return (number.re, number.im) if isinstance(number, Complex) else (number,)


def _approximate(op: Op, type: Type, scale: float, number: Value) -> Value:
    if isinstance(number, Complex):
        return Complex(*(_approximate(op, type.part, scale, part) for part in _parts(number)))
    if not isinstance(type, FloatType) or isinstance(number, Special):
        return number
    if not is_finite(number):
        return UNKNOWN if scale > type.greatest**0.25 else number
    if op.machine.is_target:
        return Inexact(number, number, number)
    return widened(number, type, tolerance(type), max(scale, abs(number)))


def _results_of(function: Callable[..., Any], op: Op, arrays: list[Any]) -> list[Value]:
    """A mistake only stops this call, since a mutation may have made the op ill-formed."""
    assert op.source is not None
    count, code = len(op.result_types), getattr(function, "__code__", None)
    place = f" at {code.co_filename}:{code.co_firstlineno}" if code else ""
    subject = f"the semantics of {op.name}{place}"
    try:
        with np.errstate(all="ignore"):
            made = function(op.source.opview, *arrays)
    except UndefinedBehaviour:
        raise
    except Exception as error:
        raise Undecided(f"{subject} raised {error.__class__.__name__}: {error}") from None
    given = [made] if count == 1 else () if made is None else made
    if not isinstance(given, list | tuple) or len(given) != count or any(x is None for x in given):
        raise Undecided(f"{subject} must return {count} result(s)")
    results = []
    for array, type in zip(map(np.asarray, given), op.result_types, strict=True):
        if isinstance(type, ShapedType) and array.ndim == len(type.shape or array.shape):
            defined_if(type.has_shape(array.shape))  # As for any op with a static result type.
        try:
            results.append(from_array(array, type))
        except (ValueError, TypeError) as error:
            raise Undecided(f"{subject} returned a wrong result: {error}") from None
    return results
