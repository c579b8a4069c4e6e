// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @equal_different_and_unknown
//       CHECK:   %[[UNKNOWN:.+]] = shape.shape_eq
//  CHECK-NEXT:   return %true, %false, %[[UNKNOWN]]
func.func @equal_different_and_unknown(%a: !shape.shape, %x: tensor<?x2xf32>, %y: tensor<?x3xf32>) -> (i1, i1, i1) {
  %b = shape.shape_of %x : tensor<?x2xf32> -> tensor<2xindex>
  %c = shape.shape_of %y : tensor<?x3xf32> -> tensor<2xindex>
  %equal = shape.shape_eq %a, %a : !shape.shape, !shape.shape
  %different = shape.shape_eq %b, %c : tensor<2xindex>, tensor<2xindex>
  %unknown = shape.shape_eq %a, %b : !shape.shape, tensor<2xindex>
  return %equal, %different, %unknown : i1, i1, i1
}

// CHECK-LABEL: func @two_errors_are_equal_whatever_their_ranks
//       CHECK:   shape.shape_eq
func.func @two_errors_are_equal_whatever_their_ranks(%n: !shape.size) -> i1 {
  %a = shape.from_extents %n : !shape.size
  %b = shape.from_extents %n, %n : !shape.size, !shape.size
  %equal = shape.shape_eq %a, %b : !shape.shape, !shape.shape
  return %equal : i1
}

// CHECK-LABEL: func @any_takes_the_constant_unless_an_error_may_pass
//       CHECK:   %[[CONSTANT:.+]] = tensor.cast {{.*}} : tensor<1xindex> to tensor<?xindex>
//  CHECK-NEXT:   %[[ANY:.+]] = shape.any %arg1
//  CHECK-NEXT:   return %[[CONSTANT]], %[[ANY]]
func.func @any_takes_the_constant_unless_an_error_may_pass(%a: tensor<?xindex>, %b: !shape.shape) -> (tensor<?xindex>, !shape.shape) {
  %known = shape.const_shape [9] : tensor<1xindex>
  %constant = shape.any %a, %known : tensor<?xindex>, tensor<1xindex> -> tensor<?xindex>
  %any = shape.any %b, %known : !shape.shape, tensor<1xindex> -> !shape.shape
  return %constant, %any : tensor<?xindex>, !shape.shape
}

// CHECK-LABEL: func @meet
//  CHECK-NEXT:   %[[MET:.+]] = shape.meet %arg0, %arg1
//  CHECK-NEXT:   return %arg0, %[[MET]]
func.func @meet(%a: !shape.shape, %b: !shape.shape) -> (!shape.shape, !shape.shape) {
  %same = shape.meet %a, %a : !shape.shape, !shape.shape -> !shape.shape
  %met = shape.meet %a, %b : !shape.shape, !shape.shape -> !shape.shape
  return %same, %met : !shape.shape, !shape.shape
}

// CHECK-LABEL: func @extrema_need_equal_ranks
//   CHECK-DAG:   %[[LEAST:.+]] = shape.const_shape [2, 0]
//   CHECK-DAG:   %[[ERROR:.+]] = shape.max
//       CHECK:   return %[[LEAST]], %[[ERROR]]
func.func @extrema_need_equal_ranks() -> (!shape.shape, !shape.shape) {
  %a = shape.const_shape [3, 0] : !shape.shape
  %b = shape.const_shape [2, 1] : !shape.shape
  %c = shape.const_shape [2] : !shape.shape
  %least = shape.min %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %error = shape.max %a, %c : !shape.shape, !shape.shape -> !shape.shape
  return %least, %error : !shape.shape, !shape.shape
}

// CHECK-LABEL: func @broadcasts_commute
//       CHECK:   return %true
func.func @broadcasts_commute(%a: !shape.shape, %b: !shape.shape) -> i1 {
  %ab = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %ba = shape.broadcast %b, %a : !shape.shape, !shape.shape -> !shape.shape
  %equal = shape.shape_eq %ab, %ba : !shape.shape, !shape.shape
  return %equal : i1
}

// CHECK-LABEL: func @a_required_test_is_a_fact
//       CHECK:   shape.cstr_require
//       CHECK:     shape.assuming_yield %arg0
func.func @a_required_test_is_a_fact(%a: !shape.shape, %b: !shape.shape) -> !shape.shape {
  %equal = shape.shape_eq %b, %a : !shape.shape, !shape.shape
  %w = shape.cstr_require %equal, "the shapes differ"
  %r = shape.assuming %w -> !shape.shape {
    %met = shape.meet %a, %b : !shape.shape, !shape.shape -> !shape.shape
    shape.assuming_yield %met : !shape.shape
  }
  return %r : !shape.shape
}

// CHECK-LABEL: func @broadcasts_in_another_grouping
//       CHECK:   %[[FEWER:.+]] = shape.shape_eq
//  CHECK-NEXT:   return %true, %[[FEWER]]
func.func @broadcasts_in_another_grouping(%a: !shape.shape, %b: !shape.shape, %c: !shape.shape) -> (i1, i1) {
  %ab = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %left = shape.broadcast %ab, %c : !shape.shape, !shape.shape -> !shape.shape
  %cb = shape.broadcast %c, %b : !shape.shape, !shape.shape -> !shape.shape
  %right = shape.broadcast %a, %cb : !shape.shape, !shape.shape -> !shape.shape
  %same = shape.shape_eq %left, %right : !shape.shape, !shape.shape
  %fewer = shape.shape_eq %left, %cb : !shape.shape, !shape.shape
  return %same, %fewer : i1, i1
}
