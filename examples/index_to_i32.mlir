// RUN: shapetools opt %s --load %S/index_to_i32.py --index-to-i32 | FileCheck %s
// RUN: shapetools opt %s --load %S/index_to_i32.py --index-to-i32=rollback=false | FileCheck %s

// CHECK-LABEL: func @clear_even(%arg0: memref<?xf32>, %arg1: f32, %arg2: i64) -> i32
//  CHECK-NEXT:   %[[ZERO:.+]] = arith.constant 0 : i32
//  CHECK-NEXT:   arith.index_cast %[[ZERO]] : i32 to index
//  CHECK-NEXT:   %[[ONE:.+]] = arith.constant 1 : i32
//  CHECK-NEXT:   %[[COUNT:.+]] = arith.trunci %arg2 : i64 to i32
//  CHECK-NEXT:   scf.for %[[I:.+]] = %[[ZERO]] to %[[COUNT]] step %[[ONE]] : i32
//  CHECK-NEXT:     %[[EVEN:.+]] = arith.addi %[[I]], %[[I]] : i32
//  CHECK-NEXT:     %[[INDEX:.+]] = arith.index_cast %[[EVEN]] : i32 to index
//  CHECK-NEXT:     memref.store %arg1, %arg0[%[[INDEX]]]
//       CHECK:   %[[LENGTH:.+]] = memref.dim
//  CHECK-NEXT:   %[[NARROW:.+]] = arith.index_cast %[[LENGTH]] : index to i32
//  CHECK-NEXT:   return %[[NARROW]]
func.func @clear_even(%buffer: memref<?xf32>, %value: f32, %wide: i64) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %count = arith.index_cast %wide : i64 to index
  scf.for %i = %zero to %count step %one {
    %even = arith.addi %i, %i : index
    memref.store %value, %buffer[%even] : memref<?xf32>
  }
  %length = memref.dim %buffer, %zero : memref<?xf32>
  return %length : index
}
