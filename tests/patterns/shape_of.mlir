// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @static_to_shape_type
//  CHECK-NEXT:   shape.const_shape [4, 0, 1] : !shape.shape
func.func @static_to_shape_type(%x: tensor<4x0x1xf32>) -> !shape.shape {
  %s = shape.shape_of %x : tensor<4x0x1xf32> -> !shape.shape
  return %s : !shape.shape
}

// CHECK-LABEL: func @scalable_vector_is_not_static
//  CHECK-NEXT:   shape.shape_of
func.func @scalable_vector_is_not_static(%x: vector<[4]xf32>) -> tensor<1xindex> {
  %s = shape.shape_of %x : vector<[4]xf32> -> tensor<1xindex>
  return %s : tensor<1xindex>
}

// CHECK-LABEL: func @reshape_needs_both_casts
//  CHECK-NEXT:   %[[INDICES:.+]] = arith.index_cast %arg1 : tensor<3xi32> to tensor<3xindex>
//  CHECK-NEXT:   %[[CAST:.+]] = tensor.cast %[[INDICES]] : tensor<3xindex> to tensor<?xindex>
//  CHECK-NEXT:   return %[[CAST]]
func.func @reshape_needs_both_casts(%x: tensor<?xf32>, %dims: tensor<3xi32>) -> tensor<?xindex> {
  %y = tensor.reshape %x(%dims) : (tensor<?xf32>, tensor<3xi32>) -> tensor<*xf32>
  %s = shape.shape_of %y : tensor<*xf32> -> tensor<?xindex>
  return %s : tensor<?xindex>
}

// CHECK-LABEL: func @reshape_to_another_length_stays
//       CHECK:   shape.shape_of
func.func @reshape_to_another_length_stays(%x: tensor<?xf32>, %dims: tensor<3xi32>) -> tensor<2xindex> {
  %y = tensor.reshape %x(%dims) : (tensor<?xf32>, tensor<3xi32>) -> tensor<*xf32>
  %s = shape.shape_of %y : tensor<*xf32> -> tensor<2xindex>
  return %s : tensor<2xindex>
}

// CHECK-LABEL: func @reshape_keeps_the_count
//  CHECK-NEXT:   %[[SIX:.+]] = arith.constant 6 : index
//  CHECK-NEXT:   return %[[SIX]], %arg1
func.func @reshape_keeps_the_count(%x: tensor<2x3xf32>, %dims: tensor<?xindex>) -> (index, tensor<?xindex>) {
  %y = tensor.reshape %x(%dims) : (tensor<2x3xf32>, tensor<?xindex>) -> tensor<*xf32>
  %s = shape.shape_of %y : tensor<*xf32> -> tensor<?xindex>
  %n = shape.num_elements %s : tensor<?xindex> -> index
  return %n, %s : index, tensor<?xindex>
}

// CHECK-LABEL: func @only_a_forgetful_cast_is_skipped
//       CHECK:   %[[ROWS:.+]] = tensor.dim %arg0, %c0
//  CHECK-NEXT:   shape.shape_of %arg0
//  CHECK-NEXT:   tensor.from_elements %[[ROWS]], %c4
func.func @only_a_forgetful_cast_is_skipped(%x: tensor<?x?xf32>) -> (tensor<?xindex>, tensor<2xindex>) {
  %unranked = tensor.cast %x : tensor<?x?xf32> to tensor<*xf32>
  %refined = tensor.cast %x : tensor<?x?xf32> to tensor<?x4xf32>
  %a = shape.shape_of %unranked : tensor<*xf32> -> tensor<?xindex>
  %b = shape.shape_of %refined : tensor<?x4xf32> -> tensor<2xindex>
  return %a, %b : tensor<?xindex>, tensor<2xindex>
}

// CHECK-LABEL: func @elementwise_chain
//  CHECK-NEXT:   shape.shape_of %arg0
func.func @elementwise_chain(%x: tensor<?xf32>) -> tensor<1xindex> {
  %negated = arith.negf %x : tensor<?xf32>
  %less = arith.cmpf olt, %negated, %x : tensor<?xf32>
  %s = shape.shape_of %less : tensor<?xi1> -> tensor<1xindex>
  return %s : tensor<1xindex>
}

// CHECK-LABEL: func @select_on_a_scalar_may_pick_either_shape
//  CHECK-NEXT:   %[[PICKED:.+]] = arith.select
//  CHECK-NEXT:   shape.shape_of %[[PICKED]]
func.func @select_on_a_scalar_may_pick_either_shape(%c: i1, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<1xindex> {
  %picked = arith.select %c, %x, %y : tensor<?xf32>
  %s = shape.shape_of %picked : tensor<?xf32> -> tensor<1xindex>
  return %s : tensor<1xindex>
}

// CHECK-LABEL: func @negative_static_size
//       CHECK:   tensor.from_elements %arg1, %c2
func.func @negative_static_size(%x: tensor<?xf32>, %n: index) -> tensor<?xindex> {
  %e = tensor.expand_shape %x [[0, 1]] output_shape [%n, -1] : tensor<?xf32> into tensor<?x2xf32>
  %s = shape.shape_of %e : tensor<?x2xf32> -> tensor<?xindex>
  return %s : tensor<?xindex>
}

// CHECK-LABEL: func @made_from_sizes
//  CHECK-NEXT:   %[[FOUR:.+]] = arith.constant 4 : index
//  CHECK-NEXT:   shape.from_extents %arg0, %[[FOUR]]
//  CHECK-NEXT:   tensor.from_elements %[[FOUR]], %arg0
func.func @made_from_sizes(%n: index, %x: f32) -> (!shape.shape, tensor<2xindex>) {
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %splat = tensor.splat %x[%n] : tensor<4x?xf32>
  %a = shape.shape_of %empty : tensor<?x4xf32> -> !shape.shape
  %b = shape.shape_of %splat : tensor<4x?xf32> -> tensor<2xindex>
  return %a, %b : !shape.shape, tensor<2xindex>
}

// CHECK-LABEL: func @extract_from_the_shape_of_a_memref
//       CHECK:   tensor.extract
func.func @extract_from_the_shape_of_a_memref(%m: memref<?xf32>, %i: index) -> index {
  %s = shape.shape_of %m : memref<?xf32> -> tensor<1xindex>
  %n = tensor.extract %s[%i] : tensor<1xindex>
  return %n : index
}
