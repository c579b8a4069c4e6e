// RUN: shapetools opt %s --shape-canonicalize | FileCheck %s

// CHECK-LABEL: func @extremum_of_itself
//  CHECK-NEXT:   return %arg0, %arg1
func.func @extremum_of_itself(%s: !shape.shape, %n: !shape.size) -> (!shape.shape, !shape.size) {
  %max = shape.max %s, %s : !shape.shape, !shape.shape -> !shape.shape
  %min = shape.min %n, %n : !shape.size, !shape.size -> !shape.size
  return %max, %min : !shape.shape, !shape.size
}

// CHECK-LABEL: func @extremum_again
//  CHECK-NEXT:   %[[MAX:.+]] = shape.max %arg0, %arg1
//  CHECK-NEXT:   %[[MIN:.+]] = shape.min %[[MAX]], %arg0
//  CHECK-NEXT:   return %[[MIN]]
func.func @extremum_again(%m: !shape.size, %n: !shape.size) -> !shape.size {
  %0 = shape.max %m, %n : !shape.size, !shape.size -> !shape.size
  %1 = shape.max %0, %n : !shape.size, !shape.size -> !shape.size
  %2 = shape.min %1, %m : !shape.size, !shape.size -> !shape.size
  %3 = shape.min %2, %m : !shape.size, !shape.size -> !shape.size
  return %3 : !shape.size
}

// CHECK-LABEL: func @value_of_pair_only_in_its_own_type
//  CHECK-NEXT:   %[[PAIR:.+]] = shape.with_shape
//  CHECK-NEXT:   %[[OTHER:.+]] = shape.value_of %[[PAIR]]
//  CHECK-NEXT:   return %arg0, %[[OTHER]]
func.func @value_of_pair_only_in_its_own_type(%x: tensor<?xf32>, %s: !shape.shape) -> (tensor<?xf32>, tensor<2xf32>) {
  %pair = shape.with_shape %x, %s : tensor<?xf32>, !shape.shape
  %same = shape.value_of %pair : tensor<?xf32>
  %other = shape.value_of %pair : tensor<2xf32>
  return %same, %other : tensor<?xf32>, tensor<2xf32>
}

// CHECK-LABEL: func @only_its_own_shape_surely_fits
//  CHECK-NEXT:   %[[OWN:.+]] = shape.shape_of %arg0
//  CHECK-NEXT:   %[[PAIR:.+]] = shape.with_shape %arg0, %arg1
//  CHECK-NEXT:   %[[CHECKED:.+]] = shape.shape_of %[[PAIR]]
//  CHECK-NEXT:   return %[[OWN]], %[[CHECKED]]
func.func @only_its_own_shape_surely_fits(%x: tensor<*xf32>, %claimed: !shape.shape) -> (!shape.shape, !shape.shape) {
  %own = shape.shape_of %x : tensor<*xf32> -> !shape.shape
  %sure = shape.with_shape %x, %own : tensor<*xf32>, !shape.shape
  %unsure = shape.with_shape %x, %claimed : tensor<*xf32>, !shape.shape
  %first = shape.shape_of %sure : !shape.value_shape -> !shape.shape
  %second = shape.shape_of %unsure : !shape.value_shape -> !shape.shape
  return %first, %second : !shape.shape, !shape.shape
}

// CHECK-LABEL: func @extents_are_a_shape
//  CHECK-NEXT:   %[[SHAPE:.+]] = shape.shape_of %arg0 : tensor<*xf32> -> !shape.shape
//  CHECK-NEXT:   return %[[SHAPE]]
func.func @extents_are_a_shape(%x: tensor<*xf32>) -> !shape.shape {
  %extents = shape.shape_of %x : tensor<*xf32> -> tensor<?xindex>
  %shape = shape.value_as_shape %extents : tensor<?xindex> -> !shape.shape
  return %shape : !shape.shape
}
