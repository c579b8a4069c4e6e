// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @only_a_passing_requirement_goes
//   CHECK-NOT:   "always"
//       CHECK:   shape.cstr_require %false, "never"
func.func @only_a_passing_requirement_goes() {
  %true = arith.constant true
  %false = arith.constant false
  %passes = shape.cstr_require %true, "always"
  %fails = shape.cstr_require %false, "never"
  return
}

// CHECK-LABEL: func @equal_by_construction
//  CHECK-NEXT:   shape.const_witness true
//  CHECK-NEXT:   return
func.func @equal_by_construction(%x: tensor<*xf32>) -> !shape.witness {
  %a = shape.shape_of %x : tensor<*xf32> -> tensor<?xindex>
  %b = shape.shape_of %x : tensor<*xf32> -> !shape.shape
  %w = shape.cstr_eq %a, %b : tensor<?xindex>, !shape.shape
  return %w : !shape.witness
}

// CHECK-LABEL: func @implied_inside_the_region
//       CHECK:   shape.assuming
//  CHECK-NEXT:     shape.assuming_yield %true
//  CHECK-NEXT:   }
//  CHECK-NEXT:   return
func.func @implied_inside_the_region(%a: !shape.shape, %b: !shape.shape, %c: !shape.shape) -> i1 {
  %w = shape.cstr_broadcastable %a, %b, %c : !shape.shape, !shape.shape, !shape.shape
  %r = shape.assuming %w -> i1 {
    %inside = shape.cstr_broadcastable %b, %a : !shape.shape, !shape.shape
    %ok = shape.is_broadcastable %c, %a : !shape.shape, !shape.shape
    shape.assuming_yield %ok : i1
  }
  return %r : i1
}

// CHECK-LABEL: func @two_dynamic_extents_may_clash
//       CHECK:   shape.cstr_broadcastable
//   CHECK-NOT:   shape.cstr_broadcastable
func.func @two_dynamic_extents_may_clash(%x: tensor<?x1xf32>, %y: tensor<?xf32>, %z: tensor<?x1xf32>) {
  %a = shape.shape_of %x : tensor<?x1xf32> -> tensor<2xindex>
  %b = shape.shape_of %y : tensor<?xf32> -> tensor<1xindex>
  %c = shape.shape_of %z : tensor<?x1xf32> -> tensor<2xindex>
  %passes = shape.cstr_broadcastable %a, %b : tensor<2xindex>, tensor<1xindex>
  %may_fail = shape.cstr_broadcastable %a, %c : tensor<2xindex>, tensor<2xindex>
  return
}

// CHECK-LABEL: func @an_argument_may_be_an_error
//  CHECK-NEXT:   shape.cstr_broadcastable %arg0, %arg0
//  CHECK-NEXT:   shape.is_broadcastable %arg0 :
func.func @an_argument_may_be_an_error(%a: !shape.shape) -> i1 {
  %scalar = shape.const_shape [] : !shape.shape
  %w = shape.cstr_broadcastable %a, %scalar : !shape.shape, !shape.shape
  %ok = shape.is_broadcastable %a, %a : !shape.shape, !shape.shape
  return %ok : i1
}

// CHECK-LABEL: func @a_clash_is_false_but_still_checked
//       CHECK:   shape.cstr_broadcastable
//  CHECK-NEXT:   return %false
func.func @a_clash_is_false_but_still_checked(%x: tensor<?x2xf32>) -> i1 {
  %a = shape.shape_of %x : tensor<?x2xf32> -> tensor<2xindex>
  %b = shape.const_shape [3] : tensor<1xindex>
  %w = shape.cstr_broadcastable %a, %b : tensor<2xindex>, tensor<1xindex>
  %ok = shape.is_broadcastable %a, %b : tensor<2xindex>, tensor<1xindex>
  return %ok : i1
}
