// RUN: shapetools opt %s --split-input-file --load %S/tensor_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @middle_type_adds_nothing
//  CHECK-NEXT:   %[[CAST:.+]] = tensor.cast %arg0 : tensor<4x?xf32> to tensor<?x8xf32>
//  CHECK-NEXT:   return %[[CAST]]
func.func @middle_type_adds_nothing(%t: tensor<4x?xf32>) -> tensor<?x8xf32> {
  %middle = tensor.cast %t : tensor<4x?xf32> to tensor<4x8xf32>
  %last = tensor.cast %middle : tensor<4x8xf32> to tensor<?x8xf32>
  return %last : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: func @middle_type_alone_has_a_size
//  CHECK-NEXT:   tensor.cast %arg0 : tensor<?x?xf32> to tensor<4x8xf32>
//  CHECK-NEXT:   tensor.cast
func.func @middle_type_alone_has_a_size(%t: tensor<?x?xf32>) -> tensor<?x8xf32> {
  %middle = tensor.cast %t : tensor<?x?xf32> to tensor<4x8xf32>
  %last = tensor.cast %middle : tensor<4x8xf32> to tensor<?x8xf32>
  return %last : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: func @collapse_keeps_the_sizes
//  CHECK-NEXT:   %[[FLAT:.+]] = tensor.collapse_shape %arg0 {{.*}} into tensor<6x4xf32>
//  CHECK-NEXT:   tensor.cast %[[FLAT]] : tensor<6x4xf32> to tensor<?x4xf32>
func.func @collapse_keeps_the_sizes(%t: tensor<2x3x4xf32>) -> tensor<?x4xf32> {
  %vague = tensor.cast %t : tensor<2x3x4xf32> to tensor<?x3x4xf32>
  %flat = tensor.collapse_shape %vague [[0, 1], [2]] : tensor<?x3x4xf32> into tensor<?x4xf32>
  return %flat : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: func @cast_that_adds_a_size_stays
//  CHECK-NEXT:   tensor.cast
//  CHECK-NEXT:   tensor.collapse_shape
func.func @cast_that_adds_a_size_stays(%t: tensor<?x3xf32>) -> tensor<6xf32> {
  %exact = tensor.cast %t : tensor<?x3xf32> to tensor<2x3xf32>
  %flat = tensor.collapse_shape %exact [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %flat : tensor<6xf32>
}

// -----

// CHECK-LABEL: func @amounts_add_up
//  CHECK-NEXT:   %[[HIGH:.+]] = affine.apply #{{.+}}[%arg1]
//  CHECK-NEXT:   tensor.pad %arg0 low[3] high[%[[HIGH]]]
//   CHECK-NOT:   tensor.pad
//       CHECK:   } {mine.note}
//   CHECK-NOT:   tensor.pad
func.func @amounts_add_up(%t: tensor<3xf32>, %n: index, %value: f32) -> tensor<?xf32> {
  %once = tensor.pad %t low[1] high[%n] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<3xf32> to tensor<?xf32>
  %twice = tensor.pad %once low[2] high[4] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } {mine.note} : tensor<?xf32> to tensor<?xf32>
  return %twice : tensor<?xf32>
}

// -----

// CHECK-LABEL: func @pads_with_two_values_stay
// CHECK-COUNT-2: tensor.pad
func.func @pads_with_two_values_stay(%t: tensor<3xf32>, %a: f32, %b: f32) -> tensor<6xf32> {
  %once = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %a : f32
  } : tensor<3xf32> to tensor<4xf32>
  %twice = tensor.pad %once low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %b : f32
  } : tensor<4xf32> to tensor<6xf32>
  return %twice : tensor<6xf32>
}

// -----

// CHECK-LABEL: func @constant_amount_stays_dynamic
//       CHECK:   tensor.pad %arg0 low[%{{.+}}] high[0]
//   CHECK-NOT:   tensor.pad
func.func @constant_amount_stays_dynamic(%t: tensor<3xf32>, %value: f32) -> tensor<?xf32> {
  %one = arith.constant 1 : index
  %once = tensor.pad %t low[%one] high[0] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<3xf32> to tensor<?xf32>
  %twice = tensor.pad %once low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %twice : tensor<?xf32>
}
