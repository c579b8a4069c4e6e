// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @round_trips
//  CHECK-NEXT:   %[[CAST:.+]] = tensor.cast %arg0 : tensor<2xindex> to tensor<?xindex>
//  CHECK-NEXT:   return %[[CAST]], %arg1
func.func @round_trips(%t: tensor<2xindex>, %s: !shape.shape) -> (tensor<?xindex>, !shape.shape) {
  %a = shape.from_extent_tensor %t : tensor<2xindex>
  %b = shape.to_extent_tensor %a : !shape.shape -> tensor<?xindex>
  %c = shape.to_extent_tensor %s : !shape.shape -> tensor<?xindex>
  %d = shape.from_extent_tensor %c : tensor<?xindex>
  return %b, %d : tensor<?xindex>, !shape.shape
}

// CHECK-LABEL: func @tensor_forms
//  CHECK-NEXT:   shape.shape_of %arg0 : tensor<?xf32> -> tensor<1xindex>
//  CHECK-NEXT:   tensor.from_elements %arg1
//  CHECK-NEXT:   return
func.func @tensor_forms(%x: tensor<?xf32>, %n: index) -> (tensor<1xindex>, tensor<1xindex>) {
  %a = shape.shape_of %x : tensor<?xf32> -> !shape.shape
  %b = shape.to_extent_tensor %a : !shape.shape -> tensor<1xindex>
  %c = shape.from_extents %n : index
  %d = shape.to_extent_tensor %c : !shape.shape -> tensor<1xindex>
  return %b, %d : tensor<1xindex>, tensor<1xindex>
}

// CHECK-LABEL: func @the_wrong_length_stays
//       CHECK:   shape.to_extent_tensor
func.func @the_wrong_length_stays() -> tensor<3xindex> {
  %s = shape.const_shape [5, 1] : !shape.shape
  %t = shape.to_extent_tensor %s : !shape.shape -> tensor<3xindex>
  return %t : tensor<3xindex>
}

// CHECK-LABEL: func @through_i64_but_not_i32
//  CHECK-NEXT:   %[[WIDE:.+]] = tensor.from_elements %arg0 : tensor<1xindex>
//       CHECK:   %[[NARROW:.+]] = arith.index_cast %{{.+}} : tensor<1xi32> to tensor<1xindex>
//  CHECK-NEXT:   return %[[WIDE]], %[[NARROW]]
func.func @through_i64_but_not_i32(%n: index) -> (tensor<1xindex>, tensor<1xindex>) {
  %n64 = arith.index_cast %n : index to i64
  %t64 = tensor.from_elements %n64 : tensor<1xi64>
  %wide = arith.index_cast %t64 : tensor<1xi64> to tensor<1xindex>
  %n32 = arith.index_cast %n : index to i32
  %t32 = tensor.from_elements %n32 : tensor<1xi32>
  %narrow = arith.index_cast %t32 : tensor<1xi32> to tensor<1xindex>
  return %wide, %narrow : tensor<1xindex>, tensor<1xindex>
}
