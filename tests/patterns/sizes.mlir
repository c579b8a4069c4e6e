// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @neutral_operands
//  CHECK-NEXT:   %[[SIZE:.+]] = shape.index_to_size %arg0
//  CHECK-NEXT:   return %[[SIZE]]
func.func @neutral_operands(%n: index) -> !shape.size {
  %zero = arith.constant 0 : index
  %one = shape.const_size 1
  %sum = shape.add %zero, %n : index, index -> !shape.size
  %product = shape.mul %one, %sum : !shape.size, !shape.size -> !shape.size
  %quotient = shape.div %product, %one : !shape.size, !shape.size -> !shape.size
  return %quotient : !shape.size
}

// CHECK-LABEL: func @zero_does_not_hide_an_error
//       CHECK:   %[[PRODUCT:.+]] = shape.mul %arg1
//  CHECK-NEXT:   return %c0, %[[PRODUCT]]
func.func @zero_does_not_hide_an_error(%index: index, %size: !shape.size) -> (index, !shape.size) {
  %zero = arith.constant 0 : index
  %a = shape.mul %index, %zero : index, index -> index
  %b = shape.mul %size, %zero : !shape.size, index -> !shape.size
  return %a, %b : index, !shape.size
}

// CHECK-LABEL: func @division_rounds_down_and_not_by_zero
//       CHECK:   %[[UNDEFINED:.+]] = shape.div
//  CHECK-NEXT:   return %c-1, %[[UNDEFINED]]
func.func @division_rounds_down_and_not_by_zero() -> (index, index) {
  %minus_one = arith.constant -1 : index
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %a = shape.div %minus_one, %two : index, index -> index
  %b = shape.div %two, %zero : index, index -> index
  return %a, %b : index, index
}

// CHECK-LABEL: func @round_trips
//  CHECK-NEXT:   %[[SIZE:.+]] = shape.index_to_size %arg1
//  CHECK-NEXT:   return %arg0, %[[SIZE]]
func.func @round_trips(%size: !shape.size, %index: index) -> (!shape.size, !shape.size) {
  %a = shape.size_to_index %size : !shape.size
  %b = shape.size_to_index %index : index
  %c = shape.index_to_size %a
  %d = shape.index_to_size %b
  return %c, %d : !shape.size, !shape.size
}
