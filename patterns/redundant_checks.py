"""Erases the checks that the symbolic analysis proves, and hoists the other checks."""

from mlir import ir
from mlir.dialects import arith, shape

from shapetools import (
    PatternSet,
    Replacement,
    Rewriter,
    Shapes,
    dominates,
    emit_warning,
    pattern,
    producer,
    shapes_at,
)
from shapetools.patterns.equal_extents import LAST

CONSTRAINTS = ("shape.cstr_broadcastable", "shape.cstr_eq", "shape.cstr_require")
# These ops are defined for all operands, so they may be hoisted with a check.
SPECULATABLE = (
    "arith.addi",
    "arith.andi",
    "arith.cmpf",
    "arith.cmpi",
    "arith.constant",
    "arith.index_cast",
    "arith.maxsi",
    "arith.minsi",
    "arith.mulf",
    "arith.muli",
    "arith.ori",
    "arith.select",
    "arith.sitofp",
    "arith.subi",
    "arith.xori",
    "shape.const_shape",
    "shape.from_extent_tensor",
    "shape.is_broadcastable",
    "shape.shape_eq",
    "shape.shape_of",
    "tensor.from_elements",
)
MAX_MOVED = 32


@pattern(*CONSTRAINTS, benefit=LAST)
def prove_constraint(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """cstr_*(...)  ->  true, if it always holds or an earlier check implies it"""
    if not shapes_at(op).decide(op.results[0]):
        return rewriter.decline("it can fail")
    return shape.const_witness(True)


@pattern("cf.assert", benefit=LAST)
def prove_assertion(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """assert(%c)  ->  nothing, on the same terms"""
    if not shapes_at(op).decide(op.operands[0]):
        return rewriter.decline("it can fail")
    rewriter.erase(op)
    return None


@pattern(arith.CmpIOp, shape.IsBroadcastableOp, shape.ShapeEqOp, benefit=LAST)
def decide_test(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """cmpi eq, 2 * %n, 1  ->  false;  also shape_eq and is_broadcastable"""
    result = op.results[0]
    if not isinstance(result.type, ir.IntegerType):
        return rewriter.decline("it compares many numbers")
    outcome = shapes_at(op).decide(result)
    if outcome is None:
        return rewriter.decline("it can go either way")
    return arith.constant(result.type, int(outcome))


@pattern(*CONSTRAINTS, "cf.assert", benefit=LAST)
def hoist_check(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """generic(...); cstr_*(...)  ->  cstr_*(...); generic(...), but never past another check"""
    movable: list[ir.OpView] = []
    needed: list[ir.Value] = []
    gather(op, movable, needed, MAX_MOVED)
    shapes = shapes_at(op)
    place = shapes.earliest_place(needed)
    if place is None:
        return rewriter.decline("nothing comes before it but its operands and ops with effects")

    # Hoist the following checks too, or each would need its own search past the same ops.
    sources = [*movable, op]
    check = shapes.next_check()
    while check is not None:
        movable, needed = [], []
        gather(check, movable, needed, MAX_MOVED)
        if not all(dominates(value, place) for value in needed):
            break
        sources += [*movable, check]
        check = shapes.at(check).next_check()

    # Query dominance before the first move, since each move makes MLIR renumber the block.
    late = [source for source in dict.fromkeys(sources) if not dominates(source, place)]
    point = rewriter.before(place)
    for source in late:
        if source != point.ref_operation:
            rewriter.move(source, point)
        else:
            point = rewriter.after(source)
    return None


def gather(op: ir.OpView, movable: list[ir.OpView], needed: list[ir.Value], reach: int) -> None:
    """Collects the producers that can move with `op`, in order, and the other values they use."""
    for operand in op.operands:
        source = producer(operand)
        if source is not None and source in movable:
            continue
        if source is None or reach == 0 or len(movable) >= MAX_MOVED or not is_speculatable(source):
            needed.append(operand)
        else:
            gather(source, movable, needed, reach - 1)
            movable.append(source)


def is_speculatable(op: ir.OpView) -> bool:
    name = op.operation.name
    if name == "tensor.dim":
        is_ranked = isinstance(op.source.type, ir.RankedTensorType)
        return is_ranked and producer(op.index, arith.ConstantOp) is not None
    on_tensors = name.startswith("arith.") and isinstance(op.results[0].type, ir.ShapedType)
    return name in SPECULATABLE and not (on_tensors and len(op.operands) > 0)


def warn_of_failures(root: ir.Operation) -> None:
    found: list[ir.Operation] = []

    def note(op: ir.Operation) -> ir.WalkResult:
        if op.name in CONSTRAINTS:
            found.append(op)
        return ir.WalkResult.ADVANCE

    root.walk(note)
    shapes = shapes_at(root)
    for op in found:
        if shapes.at(op).decide(op.result) is False:
            emit_warning(op, f"'{op.name}' fails whenever it is reached{detail(op, shapes.at(op))}")


def detail(op: ir.Operation, shapes: Shapes) -> str:
    if op.name == "shape.cstr_require":
        return f": {op.attributes['msg'].value}"
    listed = [shapes.elements_of(operand) for operand in op.operands]
    return "" if None in listed else f": the shapes are {' and '.join(map(str, listed))}"


RULES = PatternSet(prove_constraint, prove_assertion, decide_test, hoist_check)
