// RUN: shapetools opt %s --split-input-file --load %S/vector_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @rows_of_a_mask
//   CHECK-DAG:   %[[NONE:.+]] = arith.constant dense<false> : vector<4xi1>
//   CHECK-DAG:   %[[SOME:.+]] = vector.create_mask %arg0 : vector<4xi1>
//       CHECK:   return %[[SOME]], %[[NONE]]
func.func @rows_of_a_mask(%columns: index) -> (vector<4xi1>, vector<4xi1>) {
  %rows = arith.constant 2 : index
  %mask = vector.create_mask %rows, %columns : vector<3x4xi1>
  %inside = vector.extract %mask[1] : vector<4xi1> from vector<3x4xi1>
  %outside = vector.extract %mask[2] : vector<4xi1> from vector<3x4xi1>
  return %inside, %outside : vector<4xi1>, vector<4xi1>
}

// -----

// CHECK-LABEL: func @unknown_row_stays
//       CHECK:   vector.extract
func.func @unknown_row_stays(%columns: index, %row: index) -> vector<4xi1> {
  %rows = arith.constant 2 : index
  %mask = vector.create_mask %rows, %columns : vector<3x4xi1>
  %part = vector.extract %mask[%row] : vector<4xi1> from vector<3x4xi1>
  return %part : vector<4xi1>
}

// -----

// CHECK-LABEL: func @slice_of_lower_rank
// CHECK-NEXT{LITERAL}: arith.constant dense<[[0, 0, 0], [0, 7, 8]]>
//  CHECK-NEXT:   return
func.func @slice_of_lower_rank() -> vector<2x3xi8> {
  %part = arith.constant dense<[7, 8]> : vector<2xi8>
  %whole = arith.constant dense<0> : vector<2x3xi8>
  %both = vector.insert_strided_slice %part, %whole {offsets = [1, 1], strides = [1]} : vector<2xi8> into vector<2x3xi8>
  return %both : vector<2x3xi8>
}

// -----

// CHECK-LABEL: func @large_constant_is_not_duplicated
//       CHECK:   vector.insert_strided_slice
func.func @large_constant_is_not_duplicated() -> (vector<300xi8>, vector<300xi8>) {
  %part = arith.constant dense<[7, 8]> : vector<2xi8>
  %whole = arith.constant dense<0> : vector<300xi8>
  %both = vector.insert_strided_slice %part, %whole {offsets = [5], strides = [1]} : vector<2xi8> into vector<300xi8>
  return %whole, %both : vector<300xi8>, vector<300xi8>
}
