// RUN: shapetools opt %s --split-input-file --load %S/linalg_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @small_tensor_is_transposed
//       CHECK:   %[[INIT:.+]] = tensor.empty(%{{.+}}) : tensor<3x?xf32>
//  CHECK-NEXT:   %[[SMALL:.+]] = linalg.transpose ins(%arg0 {{.*}} outs(%[[INIT]] {{.*}} permutation = [1, 0]
//  CHECK-NEXT:   linalg.broadcast ins(%[[SMALL]] {{.*}} outs(%arg2 {{.*}} dimensions = [2]
func.func @small_tensor_is_transposed(%t: tensor<?x3xf32>, %a: tensor<?x4x3xf32>, %b: tensor<3x?x4xf32>) -> tensor<3x?x4xf32> {
  %wide = linalg.broadcast ins(%t : tensor<?x3xf32>) outs(%a : tensor<?x4x3xf32>) dimensions = [1]
  %turned = linalg.transpose ins(%wide : tensor<?x4x3xf32>) outs(%b : tensor<3x?x4xf32>) permutation = [2, 0, 1]
  return %turned : tensor<3x?x4xf32>
}

// -----

// CHECK-LABEL: func @shared_broadcast_stays
//  CHECK-NEXT:   linalg.broadcast
//  CHECK-NEXT:   linalg.transpose
func.func @shared_broadcast_stays(%t: tensor<2xf32>, %a: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %wide = linalg.broadcast ins(%t : tensor<2xf32>) outs(%a : tensor<2x2xf32>) dimensions = [1]
  %turned = linalg.transpose ins(%wide : tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) permutation = [1, 0]
  return %wide, %turned : tensor<2x2xf32>, tensor<2x2xf32>
}

// -----

// CHECK-LABEL: func @copy_of_a_tensor
//  CHECK-NEXT:   %[[CAST:.+]] = tensor.cast %arg0 : tensor<?xi32> to tensor<3xi32>
//  CHECK-NEXT:   return %[[CAST]]
#same = affine_map<(i) -> (i)>
func.func @copy_of_a_tensor(%t: tensor<?xi32>, %init: tensor<3xi32>) -> tensor<3xi32> {
  %copy = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%t : tensor<?xi32>) outs(%init : tensor<3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<3xi32>
  return %copy : tensor<3xi32>
}

// -----

// CHECK-LABEL: func @only_the_copy_to_another_buffer_stays
//  CHECK-NEXT:   linalg.generic {{.*}} outs(%arg1
//   CHECK-NOT:   linalg.generic
#same = affine_map<(i) -> (i)>
func.func @only_the_copy_to_another_buffer_stays(%a: memref<3xi32>, %b: memref<3xi32>) {
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%a : memref<3xi32>) outs(%a : memref<3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%a : memref<3xi32>) outs(%b : memref<3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}

// -----

// CHECK-LABEL: func @copy_of_the_diagonal_stays
//  CHECK-NEXT:   linalg.generic
#diagonal = affine_map<(i) -> (i, i)>
func.func @copy_of_the_diagonal_stays(%t: tensor<2x2xi32>, %init: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %copy = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%t : tensor<2x2xi32>) outs(%init : tensor<2x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %copy : tensor<2x2xi32>
}

// -----

// CHECK-LABEL: func @broadcast_along_nothing
//  CHECK-NEXT:   return %arg0
func.func @broadcast_along_nothing(%t: tensor<2xi32>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %same = linalg.broadcast ins(%t : tensor<2xi32>) outs(%init : tensor<2xi32>) dimensions = []
  return %same : tensor<2xi32>
}
