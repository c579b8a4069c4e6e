// RUN: shapetools opt %s --shape-canonicalize --verify-diagnostics | FileCheck %s

!one = tensor<1xindex>

// CHECK-LABEL: func @an_earlier_check_implies_it
//       CHECK:   shape.cstr_broadcastable %arg0, %arg1
//       CHECK:   shape.cstr_broadcastable %arg1, %arg2
//       CHECK:   shape.cstr_broadcastable %arg0, %arg2
//  CHECK-NEXT:   return
func.func @an_earlier_check_implies_it(%a: !one, %b: !one, %c: !one) {
  %ab = shape.cstr_broadcastable %a, %b : !one, !one
  %bc = shape.cstr_broadcastable %b, %c : !one, !one
  %ba = shape.cstr_broadcastable %b, %a : !one, !one
  // It is not transitive, since %b may be 1.
  %ac = shape.cstr_broadcastable %a, %c : !one, !one
  %both = shape.broadcast %a, %b : !one, !one -> !one
  %all = shape.cstr_broadcastable %both, %c : !one, !one
  return
}

// CHECK-LABEL: func @a_check_in_a_branch_says_nothing_after_it
//       CHECK:   scf.if
//  CHECK-NEXT:     shape.cstr_eq
//  CHECK-NEXT:   }
//  CHECK-NEXT:   shape.cstr_eq
func.func @a_check_in_a_branch_says_nothing_after_it(%a: !one, %b: !one, %flag: i1) {
  scf.if %flag {
    %inside = shape.cstr_eq %a, %b : !one, !one
  }
  %after = shape.cstr_eq %a, %b : !one, !one
  return
}

// CHECK-LABEL: func @an_assertion_is_a_fact
//       CHECK:   cf.assert %{{.+}}, "long"
//  CHECK-NEXT:   return %false
func.func @an_assertion_is_a_fact(%n: index) -> i1 {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %is_long = arith.cmpi sgt, %n, %c4 : index
  %is_many = arith.cmpi sgt, %n, %c1 : index
  cf.assert %is_long, "long"
  cf.assert %is_many, "many"
  %is_one = arith.cmpi eq, %n, %c1 : index
  return %is_one : i1
}

// CHECK-LABEL: func @checks_come_before_the_work_in_their_order
//       CHECK:   shape.cstr_broadcastable
//       CHECK:   shape.cstr_eq
//       CHECK:   math.exp
func.func @checks_come_before_the_work_in_their_order(%x: tensor<?xf32>, %b: !one, %c: !one) -> tensor<?xf32> {
  %y = math.exp %x : tensor<?xf32>
  %a = shape.shape_of %y : tensor<?xf32> -> !one
  %first = shape.cstr_broadcastable %a, %b : !one, !one
  %r = shape.assuming %first -> tensor<?xf32> {
    %z = math.sin %y : tensor<?xf32>
    %second = shape.cstr_eq %a, %c : !one, !one
    shape.assuming_yield %z : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func @no_check_passes_an_effect
//       CHECK:   memref.store
//  CHECK-NEXT:   shape.cstr_eq
//  CHECK-NEXT:   math.exp
func.func @no_check_passes_an_effect(%a: !one, %b: !one, %m: memref<f32>, %v: f32, %x: tensor<?xf32>) -> tensor<?xf32> {
  memref.store %v, %m[] : memref<f32>
  %y = math.exp %x : tensor<?xf32>
  %w = shape.cstr_eq %a, %b : !one, !one
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func @a_sure_failure_is_warned_of_and_stays
//       CHECK:   shape.cstr_eq
func.func @a_sure_failure_is_warned_of_and_stays(%x: tensor<?xf32>, %last: tensor<1xf32>) {
  %longer = tensor.concat dim(0) %x, %last : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
  %a = shape.shape_of %x : tensor<?xf32> -> !one
  %b = shape.shape_of %longer : tensor<?xf32> -> !one
  // expected-warning @below {{'shape.cstr_eq' fails whenever it is reached: the shapes are [%arg0.0] and [%arg0.0 + 1]}}
  %w = shape.cstr_eq %a, %b : !one, !one
  return
}

!any = tensor<?xindex>

// CHECK-LABEL: func @another_grouping_through_regions_and_constants
//       CHECK:   shape.cstr_broadcastable %arg0, %arg1
//   CHECK-NOT:   shape.cstr
//       CHECK:   return
func.func @another_grouping_through_regions_and_constants(%a: !any, %b: !any) {
  %column = shape.const_shape [2, 1] : tensor<2xindex>
  %row = shape.const_shape [3] : !one
  %w = shape.cstr_broadcastable %a, %b : !any, !any
  %ab = shape.assuming %w -> !any {
    %both = shape.broadcast %a, %b : !any, !any -> !any
    shape.assuming_yield %both : !any
  }
  %left = shape.broadcast %ab, %column, %row : !any, tensor<2xindex>, !one -> !any
  %tall = shape.broadcast %a, %column : !any, tensor<2xindex> -> !any
  %wide = shape.broadcast %row, %b : !one, !any -> !any
  %right = shape.broadcast %wide, %tall : !any, !any -> !any
  %same = shape.cstr_eq %left, %right : !any, !any
  %part = shape.cstr_broadcastable %left, %tall : !any, !any
  return
}

// CHECK-LABEL: func @a_part_of_a_broadcast_may_differ_or_be_an_error
//       CHECK:   shape.cstr_eq
//       CHECK:   shape.cstr_broadcastable
func.func @a_part_of_a_broadcast_may_differ_or_be_an_error(%a: !any, %b: !any, %c: !any) {
  %ab = shape.broadcast %a, %b : !any, !any -> !shape.shape
  %all = shape.broadcast %c, %b, %a : !any, !any, !any -> !shape.shape
  %same = shape.cstr_eq %all, %ab : !shape.shape, !shape.shape
  %part = shape.cstr_broadcastable %all, %ab : !shape.shape, !shape.shape
  return
}

// CHECK-LABEL: func @checks_come_along_until_one_needs_the_work
//  CHECK-NEXT:   shape.cstr_eq %arg1, %arg2
//  CHECK-NEXT:   shape.cstr_eq %arg2, %arg3
//  CHECK-NEXT:   math.exp
//  CHECK-NEXT:   math.sin
//  CHECK-NEXT:   arith.fptosi
//  CHECK-NEXT:   arith.index_cast
//  CHECK-NEXT:   shape.cstr_eq
//  CHECK-NEXT:   shape.cstr_eq %arg3, %arg4
//  CHECK-NEXT:   math.cos
func.func @checks_come_along_until_one_needs_the_work(%x: tensor<1xf32>, %a: !any, %b: !any, %c: !any, %d: !any) -> tensor<1xf32> {
  %y = math.exp %x : tensor<1xf32>
  %first = shape.cstr_eq %a, %b : !any, !any
  %z = math.sin %y : tensor<1xf32>
  %second = shape.cstr_eq %b, %c : !any, !any
  %whole = arith.fptosi %z : tensor<1xf32> to tensor<1xi32>
  %extents = arith.index_cast %whole : tensor<1xi32> to !one
  %third = shape.cstr_eq %extents, %a : !one, !any
  %r = math.cos %z : tensor<1xf32>
  %fourth = shape.cstr_eq %c, %d : !any, !any
  return %r : tensor<1xf32>
}
