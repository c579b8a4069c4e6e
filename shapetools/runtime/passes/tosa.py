"""Lowers TOSA with upstream's passes."""

from contextlib import ExitStack

from mlir import ir
from mlir.dialects import arith, scf, tensor

from shapetools.ir.edits import before, ops_in, replace
from shapetools.passes.pipelines import run_pipeline
from shapetools.runtime.extents import equal, extent, is_within, require, value_of
from shapetools.runtime.passes.aborts import run_or_refuse
from shapetools.runtime.passes.extent_checks import check_concat
from shapetools.runtime.passes.extrema import starting_from_infinity
from shapetools.runtime.passes.static_extents import check_static_extents
from shapetools.runtime.passes.tosa_elements import lower_elementwise_ops, spell_out_unsigned_splats
from shapetools.runtime.passes.tosa_images import lower_image_ops
from shapetools.runtime.passes.tosa_rewrites import hide_from_inference, rewrite_faulty_ops

_INFERENCE = "func.func(tosa-infer-shapes)"
# The first pass takes the depthwise convolutions out of reach of their faulty decomposition.
_DECOMPOSITIONS = "func.func(tosa-to-linalg-named,tosa-optional-decompositions)"
_PASSES = (
    "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor)"
)
_USERS_OWN = "shapetools.users_own"
# Pairs of an operand and an axis that must agree, where the lowering would not notice.
_EQUAL_EXTENTS = {
    "tosa.gather": [((0, 0), (1, 0))],
    "tosa.scatter": [((0, 0), (1, 0)), ((0, 0), (2, 0)), ((1, 1), (2, 1)), ((0, 2), (2, 2))],
}


def lower_tosa(module: ir.Operation) -> None:
    dialects = {op.operation.name.partition(".")[0] for op in ops_in(module)}
    if "tosa" not in dialects:
        return
    for op in ops_in(module, {"tosa.concat", *_EQUAL_EXTENTS}):
        if all(value.type.has_rank for value in (*op.operands, *op.results)):
            with before(op):
                _check(op)
    # TOSA's passes fold every op that they meet, and the shape dialect's folders can abort.
    if "shape" in dialects:
        run_pipeline(module, "shape-lower")
    for op in ops_in(module, {"arith.maxui"}):
        op.attributes[_USERS_OWN] = ir.UnitAttr.get()
    hide_from_inference(module)
    _run(module, _INFERENCE)
    rewrite_faulty_ops(module)
    lower_image_ops(module)
    # Only when needed: for the other convolutions, the direct lowering is better.
    if ops_in(module, {"tosa.transpose_conv2d"}):
        _run(module, _DECOMPOSITIONS)
    lower_elementwise_ops(module)
    _run(module, _PASSES)
    spell_out_unsigned_splats(module)
    for op in ops_in(module, {"arith.maxui"}):
        if _USERS_OWN in op.attributes:
            del op.attributes[_USERS_OWN]
        elif isinstance(op.result.type, ir.IndexType):
            _broadcast_properly(op)


def _run(module: ir.Operation, passes: str) -> None:
    with starting_from_infinity(module):
        run_or_refuse(module, passes, "tosa")
    check_static_extents(module)


def _check(op: ir.OpView) -> None:
    if op.operation.name == "tosa.concat":
        check_concat(op, op.axis.value)
    for (first, axis), (second, other) in _EQUAL_EXTENTS.get(op.operation.name, ()):
        same = equal(extent(op.operands[first], axis), extent(op.operands[second], other))
        message = f"extent {other} of operand {second} differs from extent {axis}"
        require(op, same, f"{message} of operand {first}")
    if op.operation.name in ("tosa.gather", "tosa.scatter"):
        _check_indices(op, *op.operands[:2])


def _check_indices(op: ir.OpView, values: ir.Value, indices: ir.Value) -> None:
    """The indices are often a model's input, such as tokens, and the lowering trusts them."""
    limit, at = extent(values, 1), []
    with ExitStack() as nest:
        for size in [extent(indices, axis) for axis in range(2)]:
            loop = scf.ForOp(value_of(0), value_of(size), value_of(1))
            nest.enter_context(ir.InsertionPoint(scf.YieldOp([], ip=ir.InsertionPoint(loop.body))))
            at.append(loop.induction_variable)
        index = arith.index_cast(ir.IndexType.get(), tensor.extract(indices, at))
        require(op, is_within(index, limit), "an index is out of range")


def _broadcast_properly(op: arith.MaxUIOp) -> None:
    """Upstream broadcasts two extents to their maximum, but broadcasting 0 with 1 gives 0."""
    with before(op):
        replace(op, [arith.select(value_of(equal(op.lhs, 1)), op.rhs, op.lhs)])
