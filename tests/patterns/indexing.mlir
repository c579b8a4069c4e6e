// RUN: shapetools opt %s --shape-canonicalize --mlir-print-local-scope | FileCheck %s

!matrix = tensor<?x?xf32>
#both = affine_map<(i, j) -> (i, j)>
#fill = {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: func @a_column_is_read_by_a_map
//       CHECK:   linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, 0)>
//  CHECK-SAME:     ins(%arg0 :
//   CHECK-NOT:   tensor.extract
func.func @a_column_is_read_by_a_map(%x: tensor<?x1xf32>, %n: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x1xf32>
  %is_one = arith.cmpi eq, %m, %c1 : index
  %empty = tensor.empty(%m, %n) : !matrix
  %r = linalg.generic #fill outs(%empty : !matrix) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %row = arith.select %is_one, %c0, %i : index
    %v = tensor.extract %x[%row, %c0] : tensor<?x1xf32>
    linalg.yield %v : f32
  } -> !matrix
  return %r : !matrix
}

// CHECK-LABEL: func @only_the_undecided_axis_keeps_its_choice
//       CHECK:   %[[I:.+]] = linalg.index 0
//  CHECK-NEXT:   %[[J:.+]] = linalg.index 1
//  CHECK-NEXT:   %[[COLUMN:.+]] = arith.select %{{.+}}, %c0, %[[J]]
//  CHECK-NEXT:   tensor.extract %arg0[%[[I]], %[[COLUMN]]]
func.func @only_the_undecided_axis_keeps_its_choice(%x: !matrix, %n: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : !matrix
  %columns = tensor.dim %x, %c1 : !matrix
  %one_row = arith.cmpi eq, %rows, %c1 : index
  %one_column = arith.cmpi eq, %columns, %c1 : index
  %empty = tensor.empty(%rows, %n) : !matrix
  %r = linalg.generic #fill outs(%empty : !matrix) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %row = arith.select %one_row, %c0, %i : index
    %column = arith.select %one_column, %c0, %j : index
    %v = tensor.extract %x[%row, %column] : !matrix
    linalg.yield %v : f32
  } -> !matrix
  return %r : !matrix
}

// A map would need the extents to be equal, where a read may stop short.
// CHECK-LABEL: func @a_read_of_a_part_stays
//       CHECK:   tensor.extract %arg0
func.func @a_read_of_a_part_stays(%x: tensor<?xf32>, %like: !matrix) -> !matrix {
  %r = linalg.generic #fill outs(%like : !matrix) {
  ^bb0(%out: f32):
    %j = linalg.index 1 : index
    %v = tensor.extract %x[%j] : tensor<?xf32>
    linalg.yield %v : f32
  } -> !matrix
  return %r : !matrix
}

// CHECK-LABEL: func @as_tosa_expands_one_row_to_one
//  CHECK-NEXT:   return %arg0
func.func @as_tosa_expands_one_row_to_one(%x: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : !matrix
  %columns = tensor.dim %x, %c1 : !matrix
  %is_one = arith.cmpi eq, %rows, %c1 : index
  %r = scf.if %is_one -> !matrix {
    %empty = tensor.empty(%rows, %columns) : !matrix
    %copy = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, #both], iterator_types = ["parallel", "parallel"]}
        ins(%x : !matrix) outs(%empty : !matrix) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> !matrix
    scf.yield %copy : !matrix
  } else {
    scf.yield %x : !matrix
  }
  return %r : !matrix
}
