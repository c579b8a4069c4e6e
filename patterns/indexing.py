"""Exporters write a dynamic broadcast as a read in the body of a generic, at `%n == 1 ? 0 : %i`."""

from mlir import ir
from mlir.dialects import tensor

from shapetools import (
    Extent,
    HasNestedOp,
    HasOperandCount,
    PatternSet,
    Replacement,
    Rewriter,
    Shapes,
    constant_int,
    dominates,
    is_pure,
    pattern,
    producer,
    shapes_at,
)
from shapetools.patterns.equal_extents import LAST

NO_LOOP = -1


@pattern("linalg.generic", benefit=LAST, only_if=HasNestedOp(tensor.ExtractOp))
def read_by_map(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """generic { extract %x[index 1, 0] }  ->  generic ins(%x) with the map (d0, d1) -> (d1, 0)"""
    body = op.region.blocks[0]
    reads = [inner for inner in body.operations if isinstance(inner, tensor.ExtractOp)]
    if not len(op.results):
        return rewriter.decline("it works on buffers")
    shapes = shapes_at(op)
    lengths = loop_lengths(op, shapes)
    mapped, maps = [], []
    for read in reads:
        indexing = map_of(read, op, lengths, shapes)
        if indexing is not None:
            mapped.append(read)
            maps.append(ir.AffineMapAttr.get(indexing))
    if not mapped:
        return rewriter.decline("no read is known to go along the loops, from end to end")
    if is_copy(op, mapped[0], maps[0].value, lengths):
        return mapped[0].tensor

    sources = [read.tensor for read in mapped]
    sizes = [len(sources) + len(op.inputs), len(op.outputs)]
    attributes = {name: op.attributes[name] for name in op.attributes}
    attributes["indexing_maps"] = ir.ArrayAttr.get([*maps, *op.indexing_maps])
    attributes["operandSegmentSizes"] = ir.DenseI32ArrayAttr.get(sizes)
    operands = [*sources, *op.operands]
    new = ir.Operation.create("linalg.generic", op.results.types, operands, attributes, regions=1)
    types = [*(read.result.type for read in mapped), *body.arguments.types]
    block = rewriter.create_block(new.regions[0], types)
    arguments = list(block.arguments)
    rewriter.merge_blocks(body, block, arguments[len(mapped) :])
    for read, argument in zip(mapped, arguments, strict=False):
        rewriter.replace(read, argument)
    return new


def loop_lengths(op: ir.OpView, shapes: Shapes) -> list[Extent | None]:
    maps = [attribute.value for attribute in op.indexing_maps]
    lengths: list[Extent | None] = [None] * maps[0].n_dims
    for operand, indexing in zip(op.operands, maps, strict=True):
        extents = shapes.shape_of(operand) or []
        for extent, index in zip(extents, indexing.results, strict=False):
            if isinstance(index, ir.AffineDimExpr) and lengths[index.position] is None:
                lengths[index.position] = extent
    return lengths


def map_of(
    read: ir.OpView, op: ir.OpView, lengths: list[Extent | None], shapes: Shapes
) -> ir.AffineMap | None:
    source, *indices = read.operands
    if not dominates(source, op):
        return None
    results = []
    for index, extent in zip(indices, shapes.shape_of(source) or [], strict=False):
        loop = loop_behind(index, lengths, shapes)
        if loop != NO_LOOP and (extent == lengths[loop] or shapes.equal(extent, lengths[loop])):
            results.append(ir.AffineDimExpr.get(loop))
        elif constant_int(index) == 0 and extent == 1:
            results.append(ir.AffineConstantExpr.get(0))
        else:
            return None
    is_whole = len(results) == len(indices)
    return ir.AffineMap.get(len(lengths), 0, results) if is_whole else None


def loop_behind(index: ir.Value, lengths: list[Extent | None], shapes: Shapes) -> int:
    """The loop whose counter `index` always is."""
    choice = producer(index, "arith.select")
    counter = producer(index if choice is None else choice.false_value, "linalg.index")
    if counter is None or counter.dim.value >= len(lengths):
        return NO_LOOP
    loop: int = counter.dim.value
    if choice is None:
        return loop
    if constant_int(choice.true_value) == 0 and shapes.implies_equal(
        choice.condition, lengths[loop], 1
    ):
        return loop
    return NO_LOOP


def is_copy(
    op: ir.OpView, read: ir.OpView, reading: ir.AffineMap, lengths: list[Extent | None]
) -> bool:
    body = op.region.blocks[0]
    last = body.operations[len(body.operations) - 1]
    return (
        list(last.operands) == [read.result]
        and read.tensor.type == op.results[0].type
        and len(op.operands) == 1
        and keeps_places(reading, op.indexing_maps[0].value, lengths)
        and all(is_pure(inner) for inner in body.operations)
    )


def keeps_places(
    reading: ir.AffineMap, writing: ir.AffineMap, lengths: list[Extent | None]
) -> bool:
    """Whether each element is read where it is written. Index 0 matches a loop of length 1."""
    zero = ir.AffineConstantExpr.get(0)
    return bool(writing.is_permutation) and all(
        read == written or (read == zero and lengths[written.position] == 1)
        for read, written in zip(reading.results, writing.results, strict=True)
    )


@pattern("arith.select", benefit=LAST)
def drop_needless_expansion(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """%n == 1 ? 0 : index 2  ->  index 2, if that loop then has one iteration"""
    counter = rewriter.producer(op.false_value, "linalg.index")
    generic = None if counter is None else counter.operation.parent.opview
    if generic is None or generic.operation.name != "linalg.generic":
        return rewriter.decline("it does not choose the counter of a generic's loop")
    shapes = shapes_at(op)
    if loop_behind(op.result, loop_lengths(generic, shapes), shapes) == NO_LOOP:
        return rewriter.decline("the extent may be expanded")
    return op.false_value


@pattern("linalg.generic", benefit=LAST, only_if=HasOperandCount(2))
def drop_needless_copy(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """a copy of %x with the map (d0, d1) -> (0, d1)  ->  %x, if d0 has one iteration"""
    body = op.region.blocks[0]
    if len(body.operations) != 1 or len(op.results) != 1:
        return rewriter.decline("it is no copy")
    source, result = op.operands[0], op.results[0]
    if body.operations[0].operands[0] != body.arguments[0] or not is_plain(source, result):
        return rewriter.decline("it is no copy of one plain tensor to another")
    reading, writing = (attribute.value for attribute in op.indexing_maps)
    if source.type.rank != result.type.rank or reading.is_permutation:
        return rewriter.decline("it changes the rank, or holds no axis at 0")
    shapes = shapes_at(op)
    if not keeps_places(reading, writing, loop_lengths(op, shapes)):
        return rewriter.decline("the elements may change places")
    if not shapes.equal(shapes.shape_of(source), shapes.shape_of(result)):
        return rewriter.decline("the shapes may differ")
    return source if source.type == result.type else tensor.cast(result.type, source)


def is_plain(source: ir.Value, result: ir.Value) -> bool:
    types = [source.type, result.type]
    return all(isinstance(type, ir.RankedTensorType) and type.encoding is None for type in types)


RULES = PatternSet(read_by_map, drop_needless_expansion, drop_needless_copy)
