"""Rewrites the tensor ops that upstream cannot bufferize."""

from mlir import ir
from mlir.dialects import arith, bufferization, linalg, shape, tensor, ub

from shapetools.ir.edits import before, ops_in, refusal
from shapetools.passes.apply_patterns import apply_patterns
from shapetools.rewrite.decorators import pattern
from shapetools.rewrite.rewriter import Replacement, Rewriter
from shapetools.rewrite.roots import Trait
from shapetools.rewrite.shape_types import extent_tensor_type
from shapetools.runtime.builders import run_script, signless, with_signedness
from shapetools.runtime.extents import extent, extents_of, is_tensor

_DECOMPOSITIONS = """
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
    %pack = transform.structured.match ops{["linalg.pack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.pack">
    transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">) -> (
      !transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">,
      !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.unpack">
    transform.structured.lower_unpack %unpack {lowerUnpadLikeWithExtractSlice = false}
      : (!transform.op<"linalg.unpack">) -> (
      !transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
      !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
"""


def expand_tensor_ops(module: ir.Operation) -> None:
    """The driver also removes dead ops, such as the shapes that TOSA's lowering leaves."""
    for loop in ops_in(module, {"scf.for", "scf.while"}):
        for position, value in enumerate(loop.operands):
            if isinstance(value.type, ir.UnrankedTensorType):
                with before(loop):
                    loop.operands[position] = _writable_copy(value)
    rules = [flatten_unranked, fill_poison, cast_each_element, restrict_to_tensor]
    apply_patterns(module, rules, fold=False, cse_constants=False, region_simplify="disabled")


def decompose_ops(module: ir.Operation) -> None:
    """Upstream offers these decompositions only in the transform dialect."""
    if found := ops_in(module, {"linalg.softmax", "linalg.pack", "linalg.unpack"}):
        for op in found:
            if op.operation.name == "linalg.softmax":
                _prepare_softmax(op)
            elif not _is_static(op):
                raise refusal(op, f"upstream cannot lower '{op.operation.name}' of dynamic extents")
        run_script(module, _DECOMPOSITIONS)


def _prepare_softmax(op: linalg.SoftmaxOp) -> None:
    """The decomposition assumes two tensors of floats, of one type."""
    types = {value.type.element_type for value in op.operands}
    is_of_floats = len(types) == 1 and isinstance(types.pop(), ir.FloatType)
    if not (is_of_floats and all(map(is_tensor, op.operands)) and len(op.results) == 1):
        raise refusal(op, "upstream lowers 'linalg.softmax' only on tensors of one type of floats")
    if op.input.type != op.output.type:
        with before(op):
            op.operands[0] = tensor.cast(op.output.type, op.input)


def _is_static(op: ir.OpView) -> bool:
    return all(value.type.has_static_shape for value in (op.source, op.dest))


def _flat_type(type: ir.Type) -> ir.Type:
    return ir.RankedTensorType.get([ir.ShapedType.get_dynamic_size()], type.element_type)


def _flattened(value: ir.Value, extents: ir.Value) -> ir.Value:
    count = tensor.from_elements(extent_tensor_type(1), [shape.num_elements(extents)])
    return tensor.reshape(_flat_type(value.type), value, count)


def _writable_copy(value: ir.Value) -> ir.Value:
    """A loop may write to what it carries, and bufferization cannot copy an unranked tensor."""
    extents = extents_of(value)
    flat = _flattened(value, extents)
    copy = bufferization.AllocTensorOp(flat.type, [], copy=flat).result
    return tensor.reshape(value.type, copy, extents)


@pattern(Trait("Elementwise"))
def flatten_unranked(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """addf(%x, %y) : tensor<*xf32>  ->  the same on flat views, reshaped back"""
    unranked = [value for value in op.operands if isinstance(value.type, ir.UnrankedTensorType)]
    if isinstance(op, arith.SelectOp) and not is_tensor(op.condition):
        return rewriter.decline("it takes one operand whole")
    if not unranked or op.regions or not all(map(is_tensor, op.results)):
        return rewriter.decline("it is not on unranked tensors")
    extents = extents_of(unranked[0])
    operands = [_flattened(value, extents) if is_tensor(value) else value for value in op.operands]
    types = [_flat_type(result.type) for result in op.results]
    new = rewriter.clone(op, operands=operands, result_types=types)
    reshaped = [
        tensor.reshape(ir.UnrankedTensorType.get(value.type.element_type), value, extents)
        for value in new.results
    ]
    return [tensor.cast(old.type, value) for old, value in zip(op.results, reshaped, strict=True)]


@pattern(bufferization.ToTensorOp)
def restrict_to_tensor(op: bufferization.ToTensorOp, rewriter: Rewriter) -> Replacement:
    """to_tensor(%m)  ->  to_tensor(%m) restrict, read-only, so that no alias can do harm"""
    if op.restrict:
        return rewriter.decline("bufferization can take it")
    # A copy would be wrong: torch-mlir's passes write the buffer after this op.
    with rewriter.modify(op):
        op.restrict, op.writable = True, False
    return None


@pattern(ub.PoisonOp)
def fill_poison(op: ub.PoisonOp, rewriter: Rewriter) -> Replacement:
    """poison : tensor<?xf32>  ->  empty(0)"""
    if not is_tensor(op.result):
        return rewriter.decline("it is no tensor")
    type = op.result.type
    zero = arith.constant(ir.IndexType.get(), 0)
    sizes = [zero if size < 0 else size for size in type.shape] if type.has_rank else []
    return tensor.cast(type, tensor.empty(sizes, type.element_type))


@pattern([tensor.BitcastOp, "builtin.unrealized_conversion_cast"])
def cast_each_element(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """bitcast(%x)  ->  map(%x, bitcast), also for the casts of signedness that TOSA leaves"""
    types = [value.type for value in (*op.operands, *op.results)]
    if len(types) != 2 or not all(isinstance(type, ir.RankedTensorType) for type in types):
        return rewriter.decline("it is not from one ranked tensor to another")
    if not isinstance(op, tensor.BitcastOp) and len({signless(t.element_type) for t in types}) > 1:
        return rewriter.decline("it changes more than the signedness")
    source, type = op.operands[0], types[1]
    sizes = [extent(source, axis) for axis in range(type.rank)]
    empty = tensor.empty(sizes, type.element_type)
    mapping = linalg.MapOp([empty.type], [source], empty)
    body = rewriter.create_block(mapping.mapper, [source.type.element_type, type.element_type])
    with rewriter.at_end(body):
        bits = with_signedness(body.arguments[0], signless(source.type.element_type))
        bits = arith.bitcast(signless(type.element_type), bits)
        linalg.YieldOp([with_signedness(bits, type.element_type)])
    return tensor.cast(type, mapping.results[0])
