// RUN: shapetools opt %s --shape-canonicalize | FileCheck %s

!matrix = tensor<?x?xf32>

// CHECK-LABEL: func @extents_come_from_the_arguments
//   CHECK-DAG:   %[[ROWS:.+]] = tensor.dim %arg0, %c0
//   CHECK-DAG:   %[[COLUMNS:.+]] = tensor.dim %arg0, %c1
//   CHECK-DAG:   %[[SUM:.+]] = arith.muli %[[ROWS]], %c2
//   CHECK-DAG:   %[[SHAPE:.+]] = tensor.from_elements %[[SUM]], %[[COLUMNS]]
//       CHECK:   return %[[SUM]], %[[SHAPE]]
func.func @extents_come_from_the_arguments(%x: !matrix) -> (index, tensor<2xindex>) {
  %c0 = arith.constant 0 : index
  %twice = tensor.concat dim(0) %x, %x : (!matrix, !matrix) -> !matrix
  %rows = tensor.dim %twice, %c0 : !matrix
  %shape = shape.shape_of %twice : !matrix -> tensor<2xindex>
  return %rows, %shape : index, tensor<2xindex>
}

// CHECK-LABEL: func @an_exact_quotient_assumes_that_the_product_fits
//       CHECK:   cf.assert {{.*}} it is assumed that %arg0.0 * %arg0.1 <= 2^52
//   CHECK-NOT:   cf.assert
//       CHECK:   return %dim
func.func @an_exact_quotient_assumes_that_the_product_fits(%x: !matrix) -> index {
  %c1 = arith.constant 1 : index
  %shape = shape.shape_of %x : !matrix -> tensor<2xindex>
  %count = shape.num_elements %shape : tensor<2xindex> -> index
  %columns = tensor.dim %x, %c1 : !matrix
  %rows = arith.divui %count, %columns : index
  return %rows : index
}

// CHECK-LABEL: func @an_inexact_quotient_stays
//   CHECK-NOT:   cf.assert
//       CHECK:   arith.divui
//       CHECK:   arith.muli
func.func @an_inexact_quotient_stays(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %half = arith.divui %n, %c2 : index
  %even = arith.muli %half, %c2 : index
  %r = tensor.empty(%even) : tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func @a_narrow_integer_wraps
//   CHECK-NOT:   cf.assert
//       CHECK:   arith.index_cast %{{.+}} : i16 to index
func.func @a_narrow_integer_wraps(%x: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %short = arith.index_cast %n : index to i16
  %r = arith.index_cast %short : i16 to index
  return %r : index
}

// CHECK-LABEL: func @one_product
//       CHECK:   %[[COUNT:.+]] = arith.muli
//  CHECK-NEXT:   tensor.empty(%[[COUNT]], %[[COUNT]])
func.func @one_product(%x: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : !matrix
  %n = tensor.dim %x, %c1 : !matrix
  %mn = arith.muli %m, %n : index
  %nm = arith.muli %n, %m : index
  %r = tensor.empty(%mn, %nm) : !matrix
  return %r : !matrix
}

// CHECK-LABEL: func @a_check_makes_shapes_equal
//       CHECK:   shape.cstr_eq %arg0
//       CHECK:   return %arg0, %c8
func.func @a_check_makes_shapes_equal(%a: tensor<2xindex>, %b: tensor<2xindex>) -> (tensor<2xindex>, index) {
  %known = shape.const_shape [4, 2] : tensor<2xindex>
  %w = shape.cstr_eq %a, %b, %known : tensor<2xindex>, tensor<2xindex>, tensor<2xindex>
  %both = shape.broadcast %a, %b : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
  %count = shape.num_elements %b : tensor<2xindex> -> index
  return %both, %count : tensor<2xindex>, index
}

// CHECK-LABEL: func @a_cast_goes_only_once_it_is_known_to_fit
//       CHECK:   %[[REFINED:.+]] = tensor.cast %arg1
//       CHECK:   %[[BACK:.+]] = tensor.cast %[[REFINED]]
//       CHECK:   return %arg0, %[[BACK]]
func.func @a_cast_goes_only_once_it_is_known_to_fit(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %one = shape.const_shape [1] : tensor<1xindex>
  %shape = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  %w = shape.cstr_eq %shape, %one : tensor<1xindex>, tensor<1xindex>
  %0 = tensor.cast %x : tensor<?xf32> to tensor<1xf32>
  %1 = tensor.cast %0 : tensor<1xf32> to tensor<?xf32>
  %2 = tensor.cast %y : tensor<?xf32> to tensor<1xf32>
  %3 = tensor.cast %2 : tensor<1xf32> to tensor<?xf32>
  return %1, %3 : tensor<?xf32>, tensor<?xf32>
}
