"""Looking into ranges of values, and mapping over them."""

from mlir import ir
from mlir.dialects import arith, tensor

from shapetools import Rewriter, UsageError, native_constraint, native_rewrite


@native_constraint
def has_length(values: list[ir.Value], length: ir.IntegerAttr) -> bool:
    """Holds if the range has `length` values."""
    return bool(len(values) == length.value)


@native_constraint
def value_at(values: list[ir.Value], position: ir.IntegerAttr) -> ir.Value | None:
    """The value at `position`, counted from the end if negative. Fails if there is none."""
    return values[position.value] if -len(values) <= position.value < len(values) else None


@native_constraint
def all_have_type(values: list[ir.Value], type: ir.Type) -> bool:
    """Holds if every value in the range is of `type`."""
    return all(value.type == type for value in values)


@native_rewrite
def types_of(values: list[ir.Value]) -> list[ir.Type]:
    """The types of the values."""
    return [value.type for value in values]


@native_rewrite
def reverse(values: list[ir.Value]) -> list[ir.Value]:
    """The values in reverse order."""
    return values[::-1]


@native_rewrite
def map_op(name: ir.StringAttr, values: list[ir.Value]) -> list[ir.Value]:
    """Gives each value to a new op of that name, whose result has the type of the value."""
    return [ir.Operation.create(name.value, [value.type], [value]).result for value in values]


@native_rewrite
def get_tensor_sizes(rewriter: Rewriter, tensors: list[ir.Value]) -> list[ir.Value]:
    """The dynamic extents of all the tensors, in order. Other values have none."""
    sizes = []
    for value in tensors:
        if isinstance(value.type, ir.UnrankedTensorType):
            raise UsageError(f"the number of sizes of a {value.type} is not known")
        if isinstance(value.type, ir.RankedTensorType):
            for position, size in enumerate(value.type.shape):
                if size < 0:
                    sizes.append(tensor.dim(value, arith.constant(ir.IndexType.get(), position)))
    return sizes


@native_rewrite
def convert_index_to_i32(rewriter: Rewriter, values: list[ir.Value]) -> list[ir.Value]:
    """Casts each `index`, and leaves the other values as they are."""
    i32 = ir.IntegerType.get_signless(32)
    return [
        arith.index_cast(i32, value) if isinstance(value.type, ir.IndexType) else value
        for value in values
    ]
