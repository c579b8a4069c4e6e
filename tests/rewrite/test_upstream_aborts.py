"""Ops on which stock `--canonicalize` dies, and which our driver leaves as they are."""

import pytest

from shapetools.toolchain import find_tool
from support.helpers import opt, run

PROGRAM = """func.func @f(%n: index, %t: tensor<?xi8>,
    %m: memref<?xi8>, %e: i8, %z: i0) -> {type} {{
  %p = ub.poison : index
  {body}
  return %r : {type}
}}"""
PAD = """tensor.pad {} low[{}] high[1] {{
  ^bb0(%i: index):
    tensor.yield %e : i8
  }} : tensor<?xi8> to tensor<?xi8>"""
TENSOR, VIEW = "tensor<?xi8>", "memref<?xi8, strided<[1], offset: ?>>"
HUGE = f"tensor<8x{2**63 - 1}xi8>"
ABORTING = {
    "arith.addui_extended": ("i1", "%sum, %r = arith.addui_extended %p, %n : index, i1"),
    "arith.maxsi": ("i0", "%c = arith.constant 0 : i0\n%r = arith.maxsi %z, %c : i0"),
    "arith.minsi": ("i0", "%c = arith.constant 0 : i0\n%r = arith.minsi %z, %c : i0"),
    "affine.linearize_index": ("index", "%r = affine.linearize_index [%n, %n] by (4, %p) : index"),
    "affine.delinearize_index": (
        "index",
        "%q, %r = affine.delinearize_index %p into (4, 4) : index, index",
    ),
    "memref.subview": (VIEW, f"%r = memref.subview %m[%p] [%n] [1] : memref<?xi8> to {VIEW}"),
    "scf.forall": (
        "index",
        "scf.forall (%i) in (%p) { memref.store %e, %m[%i] : memref<?xi8> }\n"
        "%r = arith.constant 0 : index",
    ),
    "tensor.expand_shape": (
        TENSOR,
        "%c = arith.constant dense<1> : tensor<i8>\n"
        f"%r = tensor.expand_shape %c [] output_shape [1] : tensor<i8> into {TENSOR}",
    ),
    "tensor.extract_slice": (
        HUGE,
        "%c = arith.constant dense<1> : tensor<8x64xi8>\n"
        f"%r = tensor.extract_slice %c[0, 4] [8, {2**63 - 1}] [1, 1] : tensor<8x64xi8> to {HUGE}",
    ),
    "tensor.insert_slice": (
        TENSOR,
        f"%r = tensor.insert_slice %t into %t[%p] [%n] [1] : {TENSOR} into {TENSOR}",
    ),
    "tensor.pad": (TENSOR, f"%once = {PAD.format('%t', '%p')}\n%r = {PAD.format('%once', '%n')}"),
    "vector.insert": (
        "vector<2xindex>",
        "%c = arith.constant dense<[1, 2]> : vector<2xindex>\n"
        "%r = vector.insert %p, %c [0] : index into vector<2xindex>",
    ),
}


@pytest.mark.parametrize("op", ABORTING)
def test_the_op_is_left(op):
    type, body = ABORTING[op]
    text = PROGRAM.format(type=type, body=body)
    assert run(find_tool("mlir-opt"), "--canonicalize", stdin=text).returncode < 0
    ours = opt("--shape-canonicalize", stdin=text)
    assert ours.returncode == 0, ours.stderr
    assert op in ours.stdout
