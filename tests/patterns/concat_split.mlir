// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @constants_with_dynamic_results
//   CHECK-DAG:   %[[HEAD:.+]] = shape.const_shape [7, 0] : tensor<2xindex>
//   CHECK-DAG:   %[[TAIL:.+]] = shape.const_shape [1] : !shape.shape
//       CHECK:   %[[CAST:.+]] = tensor.cast %[[HEAD]]
//  CHECK-NEXT:   return %[[CAST]], %[[TAIL]]
func.func @constants_with_dynamic_results() -> (tensor<?xindex>, !shape.shape) {
  %a = shape.const_shape [7] : tensor<1xindex>
  %b = shape.const_shape [0, 1] : tensor<2xindex>
  %at = arith.constant -1 : index
  %joined = shape.concat %a, %b : tensor<1xindex>, tensor<2xindex> -> tensor<?xindex>
  %head, %tail = "shape.split_at"(%joined, %at) : (tensor<?xindex>, index) -> (tensor<?xindex>, !shape.shape)
  return %head, %tail : tensor<?xindex>, !shape.shape
}

// CHECK-LABEL: func @rejoined_tensors
//  CHECK-NEXT:   return %arg0
func.func @rejoined_tensors(%s: tensor<?xindex>, %at: index) -> tensor<?xindex> {
  %head, %tail = "shape.split_at"(%s, %at) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %joined = shape.concat %head, %tail : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %joined : tensor<?xindex>
}

// CHECK-LABEL: func @rejoined_shapes_may_be_an_error
//  CHECK-NEXT:   shape.split_at
func.func @rejoined_shapes_may_be_an_error(%s: !shape.shape, %at: index) -> !shape.shape {
  %head, %tail = "shape.split_at"(%s, %at) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  %joined = shape.concat %head, %tail : !shape.shape, !shape.shape -> !shape.shape
  return %joined : !shape.shape
}

// CHECK-LABEL: func @split_at_the_seam_and_beside_it
//       CHECK:   %[[BESIDE:.+]], %{{.+}} = "shape.split_at"(%{{.+}}, %c2)
//  CHECK-NEXT:   return %arg0, %arg1, %[[BESIDE]]
func.func @split_at_the_seam_and_beside_it(%a: tensor<?xindex>, %b: tensor<2xindex>) -> (tensor<?xindex>, tensor<2xindex>, tensor<?xindex>) {
  %seam = arith.constant -2 : index
  %two = arith.constant 2 : index
  %joined = shape.concat %a, %b : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
  %head, %tail = "shape.split_at"(%joined, %seam) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<2xindex>)
  %beside:2 = "shape.split_at"(%joined, %two) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %head, %tail, %beside#0 : tensor<?xindex>, tensor<2xindex>, tensor<?xindex>
}

// CHECK-LABEL: func @static_tail_of_a_dynamic_shape
//       CHECK:   %[[TAIL:.+]] = shape.const_shape [4, 8]
//       CHECK:   %[[ROWS:.+]] = tensor.dim %arg0, %c0
//  CHECK-NEXT:   %[[HEAD:.+]] = tensor.from_elements %[[ROWS]]
//  CHECK-NEXT:   return %[[HEAD]], %[[TAIL]]
func.func @static_tail_of_a_dynamic_shape(%x: tensor<?x4x8xf32>) -> (tensor<1xindex>, tensor<2xindex>) {
  %at = arith.constant -2 : index
  %s = shape.shape_of %x : tensor<?x4x8xf32> -> tensor<3xindex>
  %head, %tail = "shape.split_at"(%s, %at) : (tensor<3xindex>, index) -> (tensor<1xindex>, tensor<2xindex>)
  return %head, %tail : tensor<1xindex>, tensor<2xindex>
}

// CHECK-LABEL: func @split_at_zero_unless_an_error_must_reach_the_head
//       CHECK:   %[[HEAD:.+]], %{{.+}} = "shape.split_at"(%arg1
//  CHECK-NEXT:   return %arg0, %[[HEAD]]
func.func @split_at_zero_unless_an_error_must_reach_the_head(%t: tensor<?xindex>, %s: !shape.shape) -> (tensor<?xindex>, !shape.shape) {
  %zero = arith.constant 0 : index
  %a:2 = "shape.split_at"(%t, %zero) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %b:2 = "shape.split_at"(%s, %zero) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  return %a#1, %b#0 : tensor<?xindex>, !shape.shape
}

// CHECK-LABEL: func @extents_of_either_operand
//   CHECK-DAG:   %[[FIRST:.+]] = shape.get_extent %arg0, %c1
//   CHECK-DAG:   %[[SECOND:.+]] = tensor.extract %arg1[%c1]
//       CHECK:   return %[[FIRST]], %[[SECOND]]
func.func @extents_of_either_operand(%a: tensor<2xindex>, %b: tensor<?xindex>) -> (index, index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %joined = shape.concat %a, %b : tensor<2xindex>, tensor<?xindex> -> tensor<?xindex>
  %first = shape.get_extent %joined, %c1 : tensor<?xindex>, index -> index
  %second = tensor.extract %joined[%c3] : tensor<?xindex>
  return %first, %second : index, index
}

// CHECK-LABEL: func @extent_of_nested_concats_through_casts
//       CHECK:   %[[EXTENT:.+]] = shape.get_extent %arg1, %c0
//  CHECK-NEXT:   return %[[EXTENT]]
func.func @extent_of_nested_concats_through_casts(%a: tensor<2xindex>, %b: tensor<1xindex>, %c: tensor<?xindex>) -> !shape.size {
  %c2 = shape.const_size 2
  %inner = tensor.concat dim(0) %a, %b, %c : (tensor<2xindex>, tensor<1xindex>, tensor<?xindex>) -> tensor<?xindex>
  %shape = shape.from_extent_tensor %inner : tensor<?xindex>
  %outer = shape.concat %shape, %c : !shape.shape, tensor<?xindex> -> !shape.shape
  %extent = shape.get_extent %outer, %c2 : !shape.shape, !shape.size -> !shape.size
  return %extent : !shape.size
}

// CHECK-LABEL: func @the_whole_length_places_an_extent_from_the_end
//   CHECK-DAG:   %[[HEAD:.+]] = tensor.extract %arg0[%c2]
//   CHECK-DAG:   %[[TAIL:.+]] = tensor.extract %arg1[%c0]
//       CHECK:   return %[[HEAD]], %[[TAIL]]
func.func @the_whole_length_places_an_extent_from_the_end(%a: tensor<?xindex>, %b: tensor<2xindex>) -> (index, index) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %joined = shape.concat %a, %b : tensor<?xindex>, tensor<2xindex> -> tensor<5xindex>
  %head = tensor.extract %joined[%c2] : tensor<5xindex>
  %tail = tensor.extract %joined[%c3] : tensor<5xindex>
  return %head, %tail : index, index
}

// CHECK-LABEL: func @an_unknown_length_comes_first
//       CHECK:   %[[JOINED:.+]] = shape.concat
//  CHECK-NEXT:   shape.get_extent %[[JOINED]]
func.func @an_unknown_length_comes_first(%a: tensor<?xindex>, %b: tensor<2xindex>) -> index {
  %c1 = arith.constant 1 : index
  %joined = shape.concat %a, %b : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
  %extent = shape.get_extent %joined, %c1 : tensor<?xindex>, index -> index
  return %extent : index
}

// CHECK-LABEL: func @an_error_in_the_other_part_must_reach_the_extent
//       CHECK:   %[[JOINED:.+]] = shape.concat
//  CHECK-NEXT:   %[[KEPT:.+]] = shape.get_extent %[[JOINED]], %c1
//  CHECK-NEXT:   %[[OWN:.+]] = shape.get_extent %arg1, %c1
//  CHECK-NEXT:   return %[[KEPT]], %[[OWN]]
func.func @an_error_in_the_other_part_must_reach_the_extent(%a: tensor<2xindex>, %b: !shape.shape) -> (!shape.size, !shape.size) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %joined = shape.concat %a, %b : tensor<2xindex>, !shape.shape -> !shape.shape
  %kept = shape.get_extent %joined, %c1 : !shape.shape, index -> !shape.size
  %own = shape.get_extent %joined, %c3 : !shape.shape, index -> !shape.size
  return %kept, %own : !shape.size, !shape.size
}
