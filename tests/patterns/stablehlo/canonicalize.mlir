// RUN: shapetools opt %s --split-input-file --shape-canonicalize | FileCheck %s

// CHECK-LABEL: func @broadcast_to_its_own_shape
//  CHECK-NEXT:   %[[SUM:.+]] = stablehlo.add %arg0, %arg0
//  CHECK-NEXT:   return %[[SUM]]
func.func @broadcast_to_its_own_shape(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sum = stablehlo.add %x, %x : tensor<?x?xf32>
  %shape = shape.shape_of %x : tensor<?x?xf32> -> tensor<2xindex>
  %r = stablehlo.dynamic_broadcast_in_dim %sum, %shape, dims = [0, 1]
    : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: func @broadcast_that_transposes_stays
//       CHECK:   dims = [1, 0] {known_nonexpanding_dimensions = array<i64: 0, 1>}
func.func @broadcast_that_transposes_stays(%n: index) -> tensor<?x?xf32> {
  %shape = tensor.from_elements %n, %n : tensor<2xindex>
  %x = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<2xindex>) -> tensor<?x?xf32>
  %r = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [1, 0]
    : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----

// Axis 2 may or may not expand.
// CHECK-LABEL: func @axes_are_marked
//       CHECK:   {known_expanding_dimensions = array<i64: 1>, known_nonexpanding_dimensions = array<i64: 0, 3>}
func.func @axes_are_marked(%x: tensor<?x1x?x5xf32>, %n: index) -> tensor<?x?x?x?xf32> {
  %zero = arith.constant 0 : index
  %rows = tensor.dim %x, %zero : tensor<?x1x?x5xf32>
  %shape = tensor.from_elements %rows, %n, %n, %n : tensor<4xindex>
  %r = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [0, 1, 2, 3]
    : (tensor<?x1x?x5xf32>, tensor<4xindex>) -> tensor<?x?x?x?xf32>
  return %r : tensor<?x?x?x?xf32>
}

// -----

// CHECK-LABEL: func @only_the_type_changes
//  CHECK-NEXT:   stablehlo.convert %arg0 : (tensor<4xf32>) -> tensor<?xf32>
func.func @only_the_type_changes(%x: tensor<4xf32>) -> tensor<?xf32> {
  %shape = stablehlo.constant dense<4> : tensor<1xi32>
  %r = stablehlo.dynamic_reshape %x, %shape : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// The sum could wrap in i32. The check that it does not is StableHLO too, so that XLA takes it.
// CHECK-LABEL: func @reshape_to_a_computed_length
//   CHECK-NOT:   {{arith|cf|tensor}}.
//       CHECK:   stablehlo.custom_call @shape_assertion({{.*}}it is assumed that %arg0.0 <= 2^30 - 1
//       CHECK:   %[[TWICE:.+]] = stablehlo.concatenate
//  CHECK-NEXT:   return %[[TWICE]]
func.func @reshape_to_a_computed_length(%x: tensor<?xf32>) -> tensor<?xf32> {
  %twice = stablehlo.concatenate %x, %x, dim = 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %sum = stablehlo.add %n, %n : tensor<i32>
  %shape = stablehlo.reshape %sum : (tensor<i32>) -> tensor<1xi32>
  %r = stablehlo.dynamic_reshape %twice, %shape : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// CHECK-LABEL: func @an_assertion_is_a_check_and_a_fact
//       CHECK:   "same"
//   CHECK-NOT:   "again"
//   CHECK-NOT:   "not negative"
//       CHECK:   "not empty"
//  CHECK-NEXT:   return %arg0
func.func @an_assertion_is_a_check_and_a_fact(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %m = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %n = stablehlo.get_dimension_size %y, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %same = stablehlo.compare EQ, %m, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%same) {error_message = "same", has_side_effect = true} : (tensor<i1>) -> ()
  %again = stablehlo.compare LE, %n, %m : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%again) {error_message = "again", has_side_effect = true} : (tensor<i1>) -> ()
  %natural = stablehlo.compare GE, %n, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%natural) {error_message = "not negative", has_side_effect = true} : (tensor<i1>) -> ()
  %positive = stablehlo.compare GT, %n, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%positive) {error_message = "not empty", has_side_effect = true} : (tensor<i1>) -> ()
  %shape = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %r = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [0] : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// CHECK-LABEL: func @effects_stay
//  CHECK-NEXT:   stablehlo.custom_call @log
//  CHECK-NEXT:   stablehlo.rng
//  CHECK-NEXT:   return
func.func @effects_stay(%x: tensor<f32>, %shape: tensor<1xi64>) {
  %dead = stablehlo.tanh %x : tensor<f32>
  %logged = stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %drawn = stablehlo.rng %x, %x, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  return
}
