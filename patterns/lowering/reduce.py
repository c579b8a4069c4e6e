"""`shape.reduce`: unrolled for a static rank, and else a loop."""

from mlir import ir
from mlir.dialects import scf, shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    ShapeType,
    SizeType,
    TypeConverter,
    ValueShapeType,
    conversion_pattern,
)
from shapetools.patterns.lowering.control import branch
from shapetools.patterns.lowering.extents import (
    element_at,
    rank_of,
)
from shapetools.patterns.lowering.parts import (
    ERROR,
    Parts,
    Size,
    read_shape,
    size_parts,
)
from shapetools.patterns.lowering.scalars import (
    Index,
    value_of,
)


@conversion_pattern(shape.ReduceOp, one_to_n=True, recursive=True)
def lower_reduce(
    op: shape.ReduceOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    extents, error = read_shape(adaptor.shape)

    def run() -> list[ir.Value]:
        return (
            unroll(op, extents, rewriter)
            if isinstance(extents, list)
            else loop(op, extents, rewriter)
        )

    if error is False:
        return run()
    # For an error the body must not run, as it may fail a check of its own.
    failed = [
        as_error(parts, result.type)
        for parts, result in zip(adaptor.initVals, op.results, strict=True)
    ]
    flat = [part for parts in failed for part in parts]
    results = iter(
        branch(error, flat, lambda: [part for parts in rewriter.converted(run()) for part in parts])
    )
    return [[next(results) for _ in parts] for parts in failed]


def as_error(parts: Parts, type: ir.Type) -> Parts:
    if not isinstance(type, ShapeType | SizeType | ValueShapeType):
        return parts
    return [*parts[:ERROR], value_of(True), *parts[ERROR + 1 :]]


def unroll(
    op: shape.ReduceOp, extents: list[Index], rewriter: ConversionRewriter
) -> list[ir.Value]:
    carried = list(op.initVals)
    for position, extent in enumerate(extents):
        copy = rewriter.clone(op)
        body = copy.regions[0].blocks[0]
        terminator = body.operations[len(body.operations) - 1]
        with rewriter.before(copy):
            arguments = [
                value_of(position),
                size_parts(Size(extent), body.arguments[1].type),
                *carried,
            ]
        rewriter.inline_block(body, copy, arguments)
        rewriter.erase(terminator)
        rewriter.erase(copy)
        carried = list(terminator.operands)
    return carried


def loop(op: shape.ReduceOp, extents: ir.Value, rewriter: ConversionRewriter) -> list[ir.Value]:
    """The loop carries the original types, which the structural conversions then convert."""
    body = op.region.blocks[0]
    terminator = body.operations[len(body.operations) - 1]
    result = scf.ForOp(value_of(0), value_of(rank_of(extents)), value_of(1), list(op.initVals))
    position, *carried = result.body.arguments
    with rewriter.at_end(result.body):
        extent = size_parts(Size(element_at(extents, position)), body.arguments[1].type)
    rewriter.merge_blocks(body, result.body, [position, extent, *carried])
    rewriter.erase(terminator)
    with rewriter.at_end(result.body):
        scf.yield_(list(terminator.operands))
    return list(result.results)


RULES = PatternSet(lower_reduce)
