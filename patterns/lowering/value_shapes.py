"""`!shape.value_shape`, which becomes the parts of its shape, and payloads.

Its type does not say what value it holds. An op that reads the value takes it from the
`with_shape` that it came from. Where that is out of sight, behind a call or a loop, every such
pair in the module carries a payload for the reader: an unranked tensor for `value_of`, or the
elements as a `tensor<?xindex>` for `value_as_shape`.
"""

from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    ShapeType,
    TypeConverter,
    ValueShapeType,
    conversion_pattern,
    extent_tensor_type,
    producer,
)
from shapetools.patterns.lowering.comparisons import meet
from shapetools.patterns.lowering.control import accumulate, branch, generate
from shapetools.patterns.lowering.extents import (
    Extents,
    element_at,
    elements_of,
    rank_of,
    tensor_of,
)
from shapetools.patterns.lowering.parts import (
    ERROR,
    Parts,
    Shape,
    error_in,
    error_parts,
    read_shape,
    shape_parts,
)
from shapetools.patterns.lowering.scalars import (
    Index,
    any_of,
    differ,
    equal,
    is_negative,
    select,
)
from shapetools.patterns.lowering.shape_of import dims_of, dynamic_rank_of
from shapetools.patterns.support.extents import MAX_RANK, static_length

PAYLOADS = ERROR + 1
# How many with_shape ops to look through.
MAX_WITH_SHAPES = 32


def payload_types(root: ir.Operation) -> list[ir.Type]:
    needed: dict[ir.Type, None] = {}

    def visit(op: ir.Operation) -> ir.WalkResult:
        reads = op.name in ("shape.value_of", "shape.value_as_shape")
        if reads and held_value(op.operands[0]) is None and (type := payload_type_for(op)):
            needed[type] = None
        return ir.WalkResult.ADVANCE

    root.walk(visit)
    return list(needed)


def payload_type_for(reader: ir.Operation) -> ir.Type | None:
    if reader.name == "shape.value_as_shape":
        return extent_tensor_type()
    return unranked(reader.result.type)


def unranked(type: ir.Type) -> ir.Type | None:
    is_tensor = isinstance(type, ir.RankedTensorType | ir.UnrankedTensorType)
    return ir.UnrankedTensorType.get(type.element_type) if is_tensor else None


def held_value(pair: ir.Value) -> ir.Value | None:
    """The value in a value_shape, if its `with_shape` is found. Other values pass through."""
    for _ in range(MAX_WITH_SHAPES):
        source = producer(pair, shape.WithOp)
        if source is None:
            break
        pair = source.operand
    return None if isinstance(pair.type, ValueShapeType) else pair


def value_for(reader: ir.OpView, parts: Parts) -> ir.Value | None:
    held, wanted = held_value(reader.operands[0]), payload_type_for(reader.operation)
    return held or next((part for part in parts[PAYLOADS:] if part.type == wanted), None)


@conversion_pattern(shape.WithOp, one_to_n=True)
def lower_with_shape(
    op: shape.WithOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    if isinstance(op.operand.type, ValueShapeType):
        actual, payloads = read_shape(adaptor.operand), adaptor.operand[PAYLOADS:]
    else:
        (value,) = adaptor.operand
        actual = Shape(dims_of(value))
        payloads = [payload(value, type) for type in types.convert_type(op.result.type)[PAYLOADS:]]
    return [shape_parts(meet(actual, read_shape(adaptor.shape)), ShapeType.get()) + payloads]


def payload(value: ir.Value, type: ir.Type) -> ir.Value:
    if isinstance(type, ir.RankedTensorType):
        # A negative element makes the reader's result an error.
        return tensor_of(indices_in(value) if holds_integers(value.type) else [-1])
    if unranked(value.type) != type:
        value = tensor.empty([0], type.element_type)
    return cast_tensor(value, type)


def cast_tensor(value: ir.Value, type: ir.Type) -> ir.Value:
    """Casts through an unranked tensor, which verifies even if the static shapes disagree."""
    if value.type == type:
        return value
    for step in (unranked(type), type):
        value = value if value.type == step else tensor.cast(step, value)
    return value


@conversion_pattern(shape.ValueOfOp, one_to_n=True)
def lower_value_of(
    op: shape.ValueOfOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    value, type = value_for(op, adaptor.arg), op.result.type
    if value is None:
        return rewriter.decline(
            "only a tensor can be carried from a with_shape that is out of sight"
        )
    if value.type == type:
        return value
    if unranked(type) is None or unranked(type) != unranked(value.type):
        return rewriter.decline(f"the value is a {value.type}, and cannot be read as a {type}")
    return cast_tensor(value, type)


@conversion_pattern(shape.ValueAsShapeOp, one_to_n=True)
def lower_value_as_shape(
    op: shape.ValueAsShapeOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    value = value_for(op, adaptor.arg)
    if value is None or not holds_integers(value.type):
        return [error_parts(op.result.type)]
    extents = indices_in(value)
    if isinstance(extents, list):
        error = any_of(error_in(adaptor.arg), *map(is_negative, extents))
    else:
        error = accumulate(
            rank_of(extents),
            error_in(adaptor.arg),
            lambda at, so_far: any_of(so_far, is_negative(element_at(extents, at))),
        )
    return [shape_parts(Shape(extents, error), op.result.type)]


def holds_integers(type: ir.Type) -> bool:
    may_be_vector = isinstance(type, ir.ShapedType) and (not type.has_rank or type.rank == 1)
    return may_be_vector and isinstance(type.element_type, ir.IntegerType | ir.IndexType)


def indices_in(value: ir.Value) -> Extents:
    """The elements as indices. One is negative if they are not the extents of a shape."""
    element = value.type.element_type
    if not value.type.has_rank:
        vector = ir.RankedTensorType.get([ir.ShapedType.get_dynamic_size()], element)
        is_other_rank = differ(dynamic_rank_of(value), 1)
        (indices,) = branch(
            is_other_rank,
            [tensor_of([-1])],
            lambda: [tensor_of(indices_in(tensor.cast(vector, value)))],
        )
        return indices
    if isinstance(element, ir.IndexType):
        return elements_of(value)
    signless = ir.IntegerType.get_signless(element.width)
    if element != signless:
        value = tensor.bitcast(ir.RankedTensorType.get(value.type.shape, signless), value)

    def index_at(position: Index) -> Index:
        integer = element_at(value, position)
        cast = arith.index_castui if element.is_unsigned else arith.index_cast
        index = cast(ir.IndexType.get(), integer)
        if element.width <= 64:
            return index
        return select(equal(cast(signless, index), integer), index, -1)

    length = static_length(value.type)
    if length is None or length > MAX_RANK:
        return generate(rank_of(value), index_at)
    return [index_at(position) for position in range(length)]


RULES = PatternSet(lower_with_shape, lower_value_of, lower_value_as_shape)
