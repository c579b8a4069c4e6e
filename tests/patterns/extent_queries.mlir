// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @rank_unless_the_shape_may_be_an_error
//       CHECK:   %[[RANK:.+]] = shape.rank
//  CHECK-NEXT:   return %c3, %[[RANK]]
func.func @rank_unless_the_shape_may_be_an_error(%a: tensor<3xindex>, %n: !shape.size) -> (index, !shape.size) {
  %known = shape.rank %a : tensor<3xindex> -> index
  %b = shape.from_extents %n : !shape.size
  %rank = shape.rank %b : !shape.shape -> !shape.size
  return %known, %rank : index, !shape.size
}

// CHECK-LABEL: func @extent_of_a_constant_in_range
//       CHECK:   %[[OUTSIDE:.+]] = shape.get_extent
//  CHECK-NEXT:   return %c2, %[[OUTSIDE]]
func.func @extent_of_a_constant_in_range() -> (index, index) {
  %s = shape.const_shape [6, 2] : tensor<2xindex>
  %one = arith.constant 1 : index
  %minus_one = arith.constant -1 : index
  %inside = shape.get_extent %s, %one : tensor<2xindex>, index -> index
  %outside = shape.get_extent %s, %minus_one : tensor<2xindex>, index -> index
  return %inside, %outside : index, index
}

// CHECK-LABEL: func @extent_of_a_tensor
//       CHECK:   %[[ROWS:.+]] = tensor.dim %arg0, %c0
//  CHECK-NEXT:   %[[SIZE:.+]] = shape.index_to_size %[[ROWS]]
//  CHECK-NEXT:   %[[ANY:.+]] = tensor.dim %arg0, %arg1
//  CHECK-NEXT:   return %[[SIZE]], %[[ANY]]
func.func @extent_of_a_tensor(%x: tensor<?x8xf32>, %i: index) -> (!shape.size, index) {
  %zero = arith.constant 0 : index
  %s = shape.shape_of %x : tensor<?x8xf32> -> tensor<2xindex>
  %rows = shape.get_extent %s, %zero : tensor<2xindex>, index -> !shape.size
  %any = shape.get_extent %s, %i : tensor<2xindex>, index -> index
  return %rows, %any : !shape.size, index
}

// CHECK-LABEL: func @another_extent_may_be_an_error
//       CHECK:   shape.get_extent
func.func @another_extent_may_be_an_error(%m: index, %n: !shape.size) -> !shape.size {
  %zero = arith.constant 0 : index
  %s = shape.from_extents %m, %n : index, !shape.size
  %e = shape.get_extent %s, %zero : !shape.shape, index -> !shape.size
  return %e : !shape.size
}

// CHECK-LABEL: func @counts
//       CHECK:   %[[PRODUCT:.+]] = shape.num_elements
//  CHECK-NEXT:   return %c0, %arg0, %[[PRODUCT]]
func.func @counts(%n: index) -> (index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %empty = tensor.from_elements %n, %zero : tensor<2xindex>
  %row = tensor.from_elements %one, %n : tensor<2xindex>
  %square = tensor.from_elements %n, %n : tensor<2xindex>
  %a = shape.num_elements %empty : tensor<2xindex> -> index
  %b = shape.num_elements %row : tensor<2xindex> -> index
  %c = shape.num_elements %square : tensor<2xindex> -> index
  return %a, %b, %c : index, index, index
}

// CHECK-LABEL: func @through_concat_and_broadcast
//   CHECK-NOT:   shape.
//       CHECK:   return %c5, %c8
func.func @through_concat_and_broadcast(%a: tensor<3xindex>, %x: tensor<?x8xf32>, %b: tensor<2xindex>) -> (index, index) {
  %four = arith.constant 4 : index
  %s = shape.shape_of %x : tensor<?x8xf32> -> tensor<2xindex>
  %wide = shape.broadcast %s, %b : tensor<2xindex>, tensor<2xindex> -> tensor<?xindex>
  %joined = shape.concat %a, %wide : tensor<3xindex>, tensor<?xindex> -> tensor<?xindex>
  %rank = shape.rank %joined : tensor<?xindex> -> index
  %last = shape.get_extent %joined, %four : tensor<?xindex>, index -> index
  return %rank, %last : index, index
}

// CHECK-LABEL: func @a_huge_rank_costs_no_more
//       CHECK:   return %c1000000000
func.func @a_huge_rank_costs_no_more(%a: tensor<1000000000xindex>) -> index {
  %rank = shape.rank %a : tensor<1000000000xindex> -> index
  return %rank : index
}

// CHECK-LABEL: func @the_length_of_a_scalable_vector
//       CHECK:   shape.dim
func.func @the_length_of_a_scalable_vector(%v: vector<[4]xf32>) -> index {
  %zero = arith.constant 0 : index
  %length = shape.dim %v, %zero : vector<[4]xf32>, index -> index
  return %length : index
}
