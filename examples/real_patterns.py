"""Patterns of the kinds that upstream has, each of which needs more than the official bindings."""

from mlir import ir
from mlir.dialects import arith, cf, func, math, scf, shape, tensor

from shapetools import (
    Interface,
    Replacement,
    Rewriter,
    constant_int,
    destination_positions,
    dominates,
    enum_value,
    lookup_symbol,
    pattern,
)


def terminator_of(region: ir.Region) -> ir.OpView:
    return region.blocks[0].operations[-1]


@pattern(shape.AssumingOp)
def inline_assuming(op: shape.AssumingOp, rewriter: Rewriter) -> Replacement:
    """assuming(true) { ...; yield %v }  ->  ...; %v"""
    if not constant_int(op.witness):
        return rewriter.decline("the witness is not known to pass")
    terminator = terminator_of(op.doRegion)
    rewriter.inline_block(op.doRegion.blocks[0], before=op)
    rewriter.erase(terminator)
    return list(terminator.operands)


@pattern(shape.AssumingOp)
def merge_assumings(op: shape.AssumingOp, rewriter: Rewriter) -> Replacement:
    """assuming(%v) { A }; assuming(%w) { B }  ->  assuming(assuming_all(%v, %w)) { A; B }"""
    following = rewriter.after(op).ref_operation
    second = following.opview if following else None
    if not isinstance(second, shape.AssumingOp):
        return rewriter.decline("the next op is not an assuming")
    if not dominates(second.witness, op):
        return rewriter.decline("the second witness comes from the first region")

    first_yield, second_yield = terminator_of(op.doRegion), terminator_of(second.doRegion)
    for result, yielded in zip(op.results, first_yield.operands, strict=True):
        rewriter.replace_uses(result, yielded, where=lambda use: is_inside(use.owner, second))
    witness = shape.assuming_all([op.witness, second.witness])
    merged = shape.AssumingOp([*op.results.types, *second.results.types], witness)
    body = rewriter.create_block(merged.doRegion)
    with rewriter.at_end(body):
        end = shape.AssumingYieldOp([*first_yield.operands, *second_yield.operands])
    for assuming in (op, second):
        rewriter.erase(terminator_of(assuming.doRegion))
        rewriter.inline_block(assuming.doRegion.blocks[0], before=end)
    rewriter.replace(second, merged.results[len(op.results) :])
    return merged.results[: len(op.results)]


def is_inside(op: ir.OpView, outer: ir.OpView) -> bool:
    parent = op.operation.parent
    while parent is not None and parent != outer:
        parent = parent.parent
    return parent is not None


@pattern(arith.CmpIOp)
def prefer_less_than(op: arith.CmpIOp, rewriter: Rewriter) -> Replacement:
    """cmpi sgt, %a, %b  ->  cmpi slt, %b, %a, in place"""
    if enum_value(op.predicate, arith.CmpIPredicate) != arith.CmpIPredicate.sgt:
        return rewriter.decline("the predicate is not sgt")
    with rewriter.modify(op):
        op.operands[0], op.operands[1] = op.rhs, op.lhs
        op.predicate = ir.IntegerAttr.get(op.predicate.type, arith.CmpIPredicate.slt)
    return None


@pattern(Interface("DestinationStyleOpInterface"))
def absorb_casts(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """op(outs(cast(%t)))  ->  cast(op(outs(%t))), where the cast only forgets static extents"""
    operands = [without_cast(operand, rewriter) for operand in op.operands]
    if operands == list(op.operands):
        return rewriter.decline("no operand is such a cast")
    types = [operands[position].type for position in destination_positions(op)]
    new = rewriter.clone(op, operands=operands, result_types=types[: len(op.results)])
    return [
        rewriter.create_or_fold(tensor.cast, old.type, result)
        for old, result in zip(op.results, new.results, strict=True)
    ]


def without_cast(value: ir.Value, rewriter: Rewriter) -> ir.Value:
    cast = rewriter.producer(value, tensor.CastOp)
    if cast is None or not (cast.source.type.has_rank and value.type.has_rank):
        return value
    pairs = zip(cast.source.type.shape, value.type.shape, strict=True)
    return cast.source if all(before >= after for before, after in pairs) else value


@pattern(scf.ExecuteRegionOp)
def flatten_region(op: scf.ExecuteRegionOp, rewriter: Rewriter) -> Replacement:
    """execute_region { blocks }  ->  the blocks, in the function itself"""
    if op.operation.parent.name != "func.func":
        return rewriter.decline("the parent may not take several blocks")
    head = op.operation.block
    tail = rewriter.split_block(op)
    join = rewriter.create_block(head.region, op.results.types, before=tail)
    with rewriter.at_end(head):
        cf.br([], op.region.blocks[0])
    for block in op.region.blocks:
        last = block.operations[-1]
        if isinstance(last, scf.YieldOp):
            with rewriter.before(last):
                rewriter.replace(last, cf.br(list(last.operands), join))
    rewriter.inline_region(op.region, head.region, before=join)
    rewriter.merge_blocks(tail, into=join)
    return list(join.arguments)


@pattern(math.TanhOp)
def call_library(op: math.TanhOp, rewriter: Rewriter) -> Replacement:
    """tanh(%x : f32)  ->  call @tanhf(%x), which is declared once"""
    type = op.result.type
    if not isinstance(type, ir.F32Type):
        return rewriter.decline(f"there is no library function for {type}")
    name, signature = "tanhf", ir.FunctionType.get([type], [type])
    known = lookup_symbol(op, name)
    if not isinstance(known, func.FuncOp) or known.type != signature:
        name = rewriter.add_symbol(func.FuncOp(name, signature, visibility="private"))
    return func.call([type], name, [op.operand])
