// RUN: shapetools opt %s --split-input-file --load %S/tosa_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @float_ranges_overlap
//  CHECK-NEXT:   tosa.clamp %arg0 {max_val = 4.000000e+00 : f32, min_val = 1.000000e+00 : f32, nan_mode = IGNORE}
//  CHECK-NEXT:   return
func.func @float_ranges_overlap(%t: tensor<3xf32>) -> tensor<3xf32> {
  %once = tosa.clamp %t {min_val = -2.0 : f32, max_val = 4.0 : f32, nan_mode = IGNORE} : (tensor<3xf32>) -> tensor<3xf32>
  %twice = tosa.clamp %once {min_val = 1.0 : f32, max_val = 6.0 : f32} : (tensor<3xf32>) -> tensor<3xf32>
  return %twice : tensor<3xf32>
}

// -----

// CHECK-LABEL: func @only_overlapping_integer_ranges_merge
//  CHECK-NEXT:   %[[BOTH:.+]] = tosa.clamp %arg0 {max_val = 3 : i8, min_val = -5 : i8}
//  CHECK-NEXT:   tosa.clamp %[[BOTH]] {max_val = 30 : i8, min_val = 20 : i8}
func.func @only_overlapping_integer_ranges_merge(%t: tensor<3xi8>) -> tensor<3xi8> {
  %once = tosa.clamp %t {min_val = -5 : i8, max_val = 9 : i8} : (tensor<3xi8>) -> tensor<3xi8>
  %twice = tosa.clamp %once {min_val = -7 : i8, max_val = 3 : i8} : (tensor<3xi8>) -> tensor<3xi8>
  %apart = tosa.clamp %twice {min_val = 20 : i8, max_val = 30 : i8} : (tensor<3xi8>) -> tensor<3xi8>
  return %apart : tensor<3xi8>
}

// -----

// CHECK-LABEL: func @slice_within_the_second_input
//       CHECK:   %[[START:.+]] = tosa.const_shape {values = dense<1>
//       CHECK:   tosa.slice %arg1, %[[START]]
func.func @slice_within_the_second_input(%a: tensor<3xf32>, %b: tensor<4xf32>) -> tensor<2xf32> {
  %start = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %both = tosa.concat %a, %b {axis = 0 : i32} : (tensor<3xf32>, tensor<4xf32>) -> tensor<7xf32>
  %part = tosa.slice %both, %start, %size : (tensor<7xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %part : tensor<2xf32>
}

// -----

// CHECK-LABEL: func @slice_across_two_inputs_stays
//       CHECK:   %[[BOTH:.+]] = tosa.concat
//       CHECK:   tosa.slice %[[BOTH]]
func.func @slice_across_two_inputs_stays(%a: tensor<3xf32>, %b: tensor<4xf32>) -> tensor<2xf32> {
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %both = tosa.concat %a, %b {axis = 0 : i32} : (tensor<3xf32>, tensor<4xf32>) -> tensor<7xf32>
  %part = tosa.slice %both, %two, %two : (tensor<7xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  return %part : tensor<2xf32>
}

// -----

// CHECK-LABEL: func @only_a_unit_dimension_may_move
//  CHECK-NEXT:   %[[SHAPE:.+]] = tosa.const_shape {values = dense<[-1, 3, 1]>
//  CHECK-NEXT:   tosa.reshape %arg0, %[[SHAPE]]
//  CHECK-NEXT:   tosa.transpose %arg0 {perms = array<i32: 2, 1, 0>}
func.func @only_a_unit_dimension_may_move(%t: tensor<?x1x3xf32>) -> (tensor<?x3x1xf32>, tensor<3x1x?xf32>) {
  %same = tosa.transpose %t {perms = array<i32: 0, 2, 1>} : (tensor<?x1x3xf32>) -> tensor<?x3x1xf32>
  %turned = tosa.transpose %t {perms = array<i32: 2, 1, 0>} : (tensor<?x1x3xf32>) -> tensor<3x1x?xf32>
  return %same, %turned : tensor<?x3x1xf32>, tensor<3x1x?xf32>
}
