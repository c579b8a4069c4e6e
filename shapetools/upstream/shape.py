"""Guards on the rules of shape."""

from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasEncoding,
    HasOpaqueConstant,
    HasOperandCount,
    HasProducer,
    HasRepeatedOperand,
    HasType,
)
from shapetools.upstream.queries import (
    NEGATIVE,
    integer,
    is_constant,
    is_poison,
    producer,
    shapes_conflict,
)

_MAY_BE_ERROR = HasType("!shape.shape") | HasProducer(
    "shape.shape_of", where=HasType("!shape.value_shape") | HasType("vector")
)


def _is_shape(type: ir.Type) -> bool:
    return native.is_shape_dialect_type(type, "shape")


def _is_scalable(type: ir.Type) -> bool:
    return isinstance(type, ir.VectorType) and type.scalable


def _may_be_error(shape: ir.Value) -> bool:
    if source := producer(shape, "shape.shape_of"):
        return not isinstance(source.arg.type, ir.ShapedType)
    return _is_shape(shape.type) and not is_constant(shape)


def _is_empty(shape: ir.Value) -> bool:
    if producer(shape, "shape.const_shape"):
        return native.constant_ints(shape) == []
    return isinstance(shape.type, ir.RankedTensorType) and shape.type.shape == [0]


@guard(
    *(f"fold<shape.{op}>" for op in ("any", "assuming_all", "broadcast", "concat")),
    *(f"fold<shape.{op}>" for op in ("cstr_broadcastable", "from_extents", "num_elements")),
    *(f"fold<shape.{op}>" for op in ("shape_eq", "split_at", "to_extent_tensor")),
    only_if=HasOpaqueConstant,
)
def constant_has_no_extents(op: Any) -> bool:
    """Aborts on poison or a resource, and would list each extent of a splat of over 65,536."""
    return True


@guard(
    *(f"fold<shape.{op}>" for op in ("any", "broadcast", "shape_eq")), only_if=HasOperandCount(0)
)
def has_no_operands(op: Any) -> bool:
    """Aborts when it reads the first or the last operand."""
    return True


@guard("fold<shape.any>", only_if=HasConstantOperand() & _MAY_BE_ERROR)
def any_drops_an_error(op: Any) -> bool:
    """Gives the last operand, though another may be an error."""
    return any(map(_may_be_error, op.operands))


@guard(
    "fold<shape.cstr_broadcastable>",
    "fold<shape.is_broadcastable>",
    "CstrBroadcastableEqOps<shape.cstr_broadcastable>",
    only_if=_MAY_BE_ERROR,
)
def error_is_taken_to_broadcast(op: Any) -> bool:
    """Assumes that a shape broadcasts though it may be an error, or aborts on a `value_shape`."""
    return any(map(_may_be_error, op.operands))


@guard(
    "fold<shape.cstr_broadcastable>",
    "fold<shape.dim>",
    "ShapeOfOpToConstShapeOp<shape.shape_of>",
    only_if=HasType("vector") | HasProducer("shape.shape_of", where=HasType("vector")),
)
def vector_is_scalable(op: Any) -> bool:
    """Assumes that `vector<[4]xf32>` has 4 elements, though it has a multiple of 4."""
    sources = [producer(operand, "shape.shape_of") for operand in op.operands]
    values = [*op.operands, *(source.arg for source in sources if source)]
    return any(_is_scalable(value.type) for value in values)


@guard(
    "fold<shape.cstr_require>", "AssumingWithTrue<shape.assuming>", only_if=HasConstantOperand(0)
)
def condition_is_known_to_fail(op: Any) -> bool:
    """Removes a constraint that fails, or inlines a region under its witness."""
    return is_poison(op.operands[0]) or not integer(op.operands[0])


@guard("fold<shape.div>", only_if=HasConstantOperand(value=NEGATIVE))
def quotient_is_rounded_up(op: Any) -> bool:
    """Rounds a quotient between -1 and 0 up."""
    lhs, rhs = integer(op.lhs) or 0, integer(op.rhs) or 0
    return lhs * rhs < 0 and abs(lhs) < abs(rhs)


@guard(
    "fold<shape.get_extent>", only_if=HasConstantOperand(0) & HasConstantOperand(1, value=NEGATIVE)
)
def position_is_negative(op: Any) -> bool:
    """Crashes on a negative position."""
    return True


@guard("fold<shape.shape_eq>", only_if=HasEncoding)
def compares_encodings(op: Any) -> bool:
    """Calls equal constants different if their types have different encodings."""
    return len({getattr(operand.type, "encoding", None) for operand in op.operands}) > 1


@guard("AssumingAllOfCstrBroadcastable<shape.assuming_all>")
def constraint_is_in_another_block(op: Any) -> bool:
    """Removes a check in favour of one that may not run."""
    checks = [producer(witness, "shape.cstr_broadcastable") for witness in op.operands]
    return all(checks) and any(check.operation.block != op.operation.block for check in checks)


@guard(
    "BroadcastForwardSingleOperandPattern<shape.broadcast>",
    only_if=HasOperandCount(1) & HasType("tensor"),
)
def lengths_differ(op: Any) -> bool:
    """Builds a cast between two different static lengths."""
    types = op.operands[0].type, op.result.type
    return all(isinstance(type, ir.ShapedType) for type in types) and shapes_conflict(*types)


@guard(
    "CanonicalizeCastExtentTensorOperandsPattern<shape.broadcast>",
    "CanonicalizeCastExtentTensorOperandsPattern<shape.cstr_broadcastable>",
    only_if=HasProducer("tensor.cast"),
)
def shape_is_cast_from_unranked(op: Any) -> bool:
    """Uses an unranked tensor as a shape."""
    casts = (producer(operand, "tensor.cast") for operand in op.operands)
    return any(cast and not cast.source.type.has_rank for cast in casts)


@guard("RemoveDuplicateOperandsPattern<shape.cstr_broadcastable>", only_if=HasRepeatedOperand)
def one_distinct_operand_is_left(op: Any) -> bool:
    """Leaves a constraint with one operand, which does not verify."""
    return len(set(op.operands)) == 1


@guard("RemoveEmptyShapeOperandsPattern<shape.cstr_broadcastable>")
def under_two_operands_are_left(op: Any) -> bool:
    """Leaves a constraint with one operand, or replaces the witness with a shape."""
    return sum(not _is_empty(operand) for operand in op.operands) < 2


@guard("RemoveEmptyShapeOperandsPattern<shape.broadcast>")
def empty_shape_is_mistyped(op: Any) -> bool:
    """Builds an empty constant of a type that it cannot have."""
    type = op.result.type
    fits = _is_shape(type) or (type.shape == [0] and type.encoding is None)
    return not fits and all(map(_is_empty, op.operands))


@guard("ShapeOfOpToConstShapeOp<shape.shape_of>", only_if=HasType("!shape.shape"))
def result_is_no_extent_tensor(op: Any) -> bool:
    """Aborts when it casts a constant extent tensor to `!shape.shape`."""
    return bool(getattr(op.arg.type, "has_static_shape", False))


@guard("ShapeOfFromReshape<shape.shape_of>", only_if=HasProducer("tensor.reshape"))
def shape_needs_two_casts(op: Any) -> bool:
    """Builds one cast where both the length and the element type differ."""
    given, wanted = producer(op.arg, "tensor.reshape").shape.type, op.result.type
    if not isinstance(wanted, ir.RankedTensorType):
        return False
    if isinstance(given.element_type, ir.IndexType):
        return shapes_conflict(given, wanted)
    return bool((given.shape, given.encoding) != (wanted.shape, wanted.encoding))


@guard(
    "SizeToIndexToSizeCanonicalization<shape.index_to_size>",
    only_if=HasProducer("shape.size_to_index", where=~HasType("!shape.size")),
)
def round_trip_starts_from_index(op: Any) -> bool:
    """Replaces a `!shape.size` with an `index`."""
    return True
