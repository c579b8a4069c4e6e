// RUN: shapetools opt %s --transform-interpreter | FileCheck %s

// A stock pass can run a Python pass by name, in a pass manager of its own.
module attributes {transform.with_named_sequence} {
  // CHECK-LABEL: func @f
  //  CHECK-NEXT:   shape.const_shape [2] : !shape.shape
  func.func @f(%x: tensor<2xf32>) -> !shape.shape {
    %s = shape.shape_of %x : tensor<2xf32> -> !shape.shape
    return %s : !shape.shape
  }

  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %module : (!transform.any_op) -> !transform.any_op
    %done = transform.apply_registered_pass "shape-canonicalize" to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
