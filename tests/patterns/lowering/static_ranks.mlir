// RUN: shapetools opt %s --shape-lower | FileCheck %s --implicit-check-not=scf. --implicit-check-not=tensor.generate --implicit-check-not=from_elements

// CHECK-LABEL: func @broadcast_is_straight_line
//       CHECK:   %[[ROWS:.+]] = tensor.dim %arg0, %c0
//       CHECK:   %[[OTHER:.+]] = tensor.dim %arg1, %c0
//       CHECK:   %[[IS_ONE:.+]] = arith.cmpi eq, %[[OTHER]], %c1
//  CHECK-NEXT:   %[[EXTENT:.+]] = arith.select %[[IS_ONE]], %[[ROWS]], %[[OTHER]]
//  CHECK-NEXT:   return %[[EXTENT]], %c4
func.func @broadcast_is_straight_line(%a: tensor<?x1xf32>, %b: tensor<?x4xf32>) -> (index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %s = shape.shape_of %a : tensor<?x1xf32> -> tensor<?xindex>
  %t = shape.shape_of %b : tensor<?x4xf32> -> tensor<2xindex>
  %both = shape.broadcast %s, %t : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
  %rows = tensor.extract %both[%zero] : tensor<?xindex>
  %columns = shape.get_extent %both, %one : tensor<?xindex>, index -> index
  return %rows, %columns : index, index
}

// CHECK-LABEL: func @no_flag_where_there_can_be_no_error
//   CHECK-NOT:   {{i1|true|false}}
//       CHECK:   %[[ROWS:.+]] = tensor.dim
//  CHECK-NEXT:   %[[PART:.+]] = arith.muli %[[ROWS]], %c3
//  CHECK-NEXT:   %[[COUNT:.+]] = arith.muli %[[PART]], %arg1
//  CHECK-NEXT:   return %[[COUNT]] : index
func.func @no_flag_where_there_can_be_no_error(%x: tensor<?x3xf32>, %n: index) -> index {
  %own = shape.shape_of %x : tensor<?x3xf32> -> !shape.shape
  %more = shape.from_extents %n : index
  %all = shape.concat %own, %more : !shape.shape, !shape.shape -> !shape.shape
  %count = shape.num_elements %all : !shape.shape -> !shape.size
  %index = shape.size_to_index %count : !shape.size
  return %index : index
}

// CHECK-LABEL: func @reduce_is_unrolled
//       CHECK:   %[[FIRST:.+]] = tensor.extract %arg0[%c0]
//       CHECK:   %[[SECOND:.+]] = tensor.extract %arg0[%c1]
//       CHECK:   %[[PART:.+]] = arith.addi %arg1, %[[FIRST]]
//  CHECK-NEXT:   %[[SUM:.+]] = arith.addi %[[PART]], %[[SECOND]]
//  CHECK-NEXT:   return %[[SUM]]
func.func @reduce_is_unrolled(%s: tensor<2xindex>, %start: index) -> index {
  %sum = shape.reduce(%s, %start) : tensor<2xindex> -> index {
  ^bb0(%position: index, %extent: index, %so_far: index):
    %next = shape.add %so_far, %extent : index, index -> index
    shape.yield %next : index
  }
  return %sum : index
}

// CHECK-LABEL: func @dynamic_position_is_a_select
//       CHECK:   %[[IS_LAST:.+]] = arith.cmpi eq, %arg0, %c1
//  CHECK-NEXT:   arith.select %[[IS_LAST]], %c7, %c5
func.func @dynamic_position_is_a_select(%position: index) -> index {
  %s = shape.const_shape [5, 7] : tensor<2xindex>
  %extent = shape.get_extent %s, %position : tensor<2xindex>, index -> index
  return %extent : index
}

// CHECK-LABEL: func @scalable_vector
//       CHECK:   %[[SCALE:.+]] = vector.vscale
//  CHECK-NEXT:   arith.muli %[[SCALE]], %c4
func.func @scalable_vector(%v: vector<2x[4]xf32>) -> index {
  %one = arith.constant 1 : index
  %extent = shape.dim %v, %one : vector<2x[4]xf32>, index -> index
  return %extent : index
}

// CHECK-LABEL: func @rank_is_seen_through_a_cast_and_a_select
//       CHECK:   %[[ROWS:.+]] = tensor.dim %arg0, %c0
//       CHECK:   %[[CHOSEN:.+]] = arith.select %arg1, %[[ROWS]], %c5
//  CHECK-NEXT:   arith.muli %[[CHOSEN]], %c2
func.func @rank_is_seen_through_a_cast_and_a_select(%x: tensor<?x2xf32>, %which: i1) -> !shape.size {
  %blob = tensor.cast %x : tensor<?x2xf32> to tensor<*xf32>
  %own = shape.shape_of %blob : tensor<*xf32> -> !shape.shape
  %fixed = shape.const_shape [5, 2] : !shape.shape
  %chosen = arith.select %which, %own, %fixed : !shape.shape
  %count = shape.num_elements %chosen : !shape.shape -> !shape.size
  return %count : !shape.size
}
