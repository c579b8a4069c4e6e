"""Rewrites the tensor ops that upstream's bufferization has no way for."""

from mlir import ir
from mlir.dialects import arith, shape, tensor, ub

from shapetools.rewrite.driver import apply_patterns
from shapetools.rewrite.rewriter import Replacement, Rewriter
from shapetools.rewrite.roots import Trait
from shapetools.rewrite.rules import pattern
from shapetools.rewrite.shape_types import extent_tensor_type
from shapetools.runtime.editing import ops_in

_DECOMPOSITIONS = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}"""


def expand_tensor_ops(module: ir.Operation) -> None:
    """It also removes dead ops, such as the shapes that TOSA's lowering leaves."""
    rules = [flatten_unranked, fill_poison]
    apply_patterns(module, rules, fold=False, cse_constants=False, region_simplify="disabled")


def decompose_ops(module: ir.Operation) -> None:
    """Upstream offers this through the transform dialect alone."""
    if ops_in(module, {"linalg.softmax"}):
        from mlir.dialects.transform.interpreter import apply_named_sequence

        script = ir.Module.parse(_DECOMPOSITIONS)
        apply_named_sequence(module, script.body.operations[0], script)


def _flat_type(type: ir.Type) -> ir.Type:
    return ir.RankedTensorType.get([ir.ShapedType.get_dynamic_size()], type.element_type)


def _is_tensor(value: ir.Value) -> bool:
    return isinstance(value.type, ir.RankedTensorType | ir.UnrankedTensorType)


@pattern(Trait("Elementwise"))
def flatten_unranked(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """addf(%x, %y) : tensor<*xf32>  ->  the same on flat views, reshaped back"""
    unranked = [value for value in op.operands if isinstance(value.type, ir.UnrankedTensorType)]
    if not unranked or op.regions or not all(map(_is_tensor, op.results)):
        return rewriter.decline("it is not on unranked tensors")
    extents = shape.ShapeOfOp(unranked[0], results=[extent_tensor_type()]).result
    flat = tensor.from_elements(extent_tensor_type(1), [shape.num_elements(extents)])
    operands = [
        tensor.reshape(_flat_type(value.type), value, flat) if _is_tensor(value) else value
        for value in op.operands
    ]
    types = [_flat_type(result.type) for result in op.results]
    new = rewriter.clone(op, operands=operands, result_types=types)
    reshaped = [
        tensor.reshape(ir.UnrankedTensorType.get(value.type.element_type), value, extents)
        for value in new.results
    ]
    return [tensor.cast(old.type, value) for old, value in zip(op.results, reshaped, strict=True)]


@pattern(ub.PoisonOp)
def fill_poison(op: ub.PoisonOp, rewriter: Rewriter) -> Replacement:
    """poison : tensor<?xf32>  ->  empty(0)"""
    if not _is_tensor(op.result):
        return rewriter.decline("it is no tensor")
    type = op.result.type
    zero = arith.constant(ir.IndexType.get(), 0)
    sizes = [zero if size < 0 else size for size in type.shape] if type.has_rank else []
    return tensor.cast(type, tensor.empty(sizes, type.element_type))
