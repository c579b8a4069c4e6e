// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @absorbed_operands
//  CHECK-NEXT:   %[[ONCE:.+]] = shape.broadcast %arg0, %arg1
//  CHECK-NEXT:   return %[[ONCE]]
func.func @absorbed_operands(%a: !shape.shape, %b: !shape.shape) -> !shape.shape {
  %scalar = shape.const_shape [] : !shape.shape
  %once = shape.broadcast %a, %b, %a : !shape.shape, !shape.shape, !shape.shape -> !shape.shape
  %twice = shape.broadcast %b, %once, %scalar : !shape.shape, !shape.shape, !shape.shape -> !shape.shape
  return %twice : !shape.shape
}

// CHECK-LABEL: func @ones_may_raise_the_rank
//       CHECK:   %[[RAISED:.+]] = shape.broadcast %arg1
//  CHECK-NEXT:   return %arg0, %[[RAISED]]
func.func @ones_may_raise_the_rank(%a: tensor<2xindex>, %b: tensor<?xindex>) -> (tensor<2xindex>, tensor<?xindex>) {
  %ones = shape.const_shape [1, 1] : tensor<2xindex>
  %same = shape.broadcast %a, %ones : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
  %raised = shape.broadcast %b, %ones : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
  return %same, %raised : tensor<2xindex>, tensor<?xindex>
}

// CHECK-LABEL: func @only_casts_of_extent_tensors_go
//  CHECK-NEXT:   %[[RANKED:.+]] = tensor.cast %arg1
//  CHECK-NEXT:   shape.broadcast %arg0, %[[RANKED]]
func.func @only_casts_of_extent_tensors_go(%a: tensor<3xindex>, %b: tensor<*xindex>) -> tensor<?xindex> {
  %forgotten = tensor.cast %a : tensor<3xindex> to tensor<?xindex>
  %ranked = tensor.cast %b : tensor<*xindex> to tensor<?xindex>
  %r = shape.broadcast %forgotten, %ranked : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// CHECK-LABEL: func @merged_constants_keep_the_message
//  CHECK-NEXT:   %[[MERGED:.+]] = shape.const_shape [2, 3]
//  CHECK-NEXT:   shape.broadcast %arg0, %[[MERGED]] {error = "mismatch"}
func.func @merged_constants_keep_the_message(%a: !shape.shape) -> !shape.shape {
  %column = shape.const_shape [2, 1] : !shape.shape
  %row = shape.const_shape [3] : !shape.shape
  %r = shape.broadcast %column, %a, %row {error = "mismatch"} : !shape.shape, !shape.shape, !shape.shape -> !shape.shape
  return %r : !shape.shape
}

// CHECK-LABEL: func @column_with_row
//  CHECK-NEXT:   %[[SHAPE:.+]] = tensor.from_elements %arg0, %arg1
//  CHECK-NEXT:   return %[[SHAPE]]
func.func @column_with_row(%m: index, %n: index) -> tensor<2xindex> {
  %one = arith.constant 1 : index
  %column = tensor.from_elements %m, %one : tensor<2xindex>
  %row = tensor.from_elements %n : tensor<1xindex>
  %r = shape.broadcast %column, %row : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
  return %r : tensor<2xindex>
}

// CHECK-LABEL: func @a_static_extent_wins_only_where_no_error_can_be_told
//   CHECK-DAG:   %[[FOUR:.+]] = arith.constant dense<4> : tensor<1xindex>
//   CHECK-DAG:   %[[SHAPE:.+]] = shape.broadcast {{.*}} -> !shape.shape
//       CHECK:   return %[[FOUR]], %[[SHAPE]]
func.func @a_static_extent_wins_only_where_no_error_can_be_told(%x: tensor<?xf32>) -> (tensor<1xindex>, !shape.shape) {
  %a = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  %b = shape.const_shape [4] : tensor<1xindex>
  %tensor = shape.broadcast %a, %b : tensor<1xindex>, tensor<1xindex> -> tensor<1xindex>
  %shape = shape.broadcast %a, %b : tensor<1xindex>, tensor<1xindex> -> !shape.shape
  return %tensor, %shape : tensor<1xindex>, !shape.shape
}

// CHECK-LABEL: func @another_grouping_adds_nothing
//  CHECK-NEXT:   %[[AB:.+]] = shape.broadcast %arg0, %arg1
//  CHECK-NEXT:   %[[ALL:.+]] = shape.broadcast %[[AB]], %arg2
//  CHECK-NEXT:   return %[[ALL]]
func.func @another_grouping_adds_nothing(%a: tensor<?xindex>, %b: tensor<?xindex>, %c: tensor<?xindex>) -> tensor<?xindex> {
  %ab = shape.broadcast %a, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %all = shape.broadcast %ab, %c : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %cb = shape.broadcast %c, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %r = shape.broadcast %all, %cb : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// CHECK-LABEL: func @another_grouping_keeps_its_message
//       CHECK:   shape.broadcast %arg2, %arg1 {error = "c and b"}
func.func @another_grouping_keeps_its_message(%a: !shape.shape, %b: !shape.shape, %c: !shape.shape) -> !shape.shape {
  %ab = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %all = shape.broadcast %ab, %c : !shape.shape, !shape.shape -> !shape.shape
  %cb = shape.broadcast %c, %b {error = "c and b"} : !shape.shape, !shape.shape -> !shape.shape
  %r = shape.broadcast %cb, %all : !shape.shape, !shape.shape -> !shape.shape
  return %r : !shape.shape
}
