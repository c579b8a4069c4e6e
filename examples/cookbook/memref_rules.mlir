// RUN: shapetools opt %s --split-input-file --load %S/memref_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @column_keeps_its_stride
//  CHECK-NEXT:   %[[VIEW:.+]] = memref.subview %arg0[0, 2] [3, 1] [1, 1] {{.*}} to memref<3xf32, strided<[5], offset: 2>>
//  CHECK-NEXT:   memref.cast %[[VIEW]]
func.func @column_keeps_its_stride(%m: memref<4x5xf32>, %i: index) -> f32 {
  %vague = memref.cast %m : memref<4x5xf32> to memref<?x?xf32>
  %column = memref.subview %vague[0, 2] [3, 1] [1, 1] : memref<?x?xf32> to memref<3xf32, strided<[?], offset: 2>>
  %x = memref.load %column[%i] : memref<3xf32, strided<[?], offset: 2>>
  return %x : f32
}

// -----

// CHECK-LABEL: func @view_out_of_bounds_stays
//  CHECK-NEXT:   memref.cast
//  CHECK-NEXT:   memref.subview
func.func @view_out_of_bounds_stays(%m: memref<4xf32>) -> memref<6xf32, strided<[1]>> {
  %vague = memref.cast %m : memref<4xf32> to memref<?xf32>
  %view = memref.subview %vague[0] [6] [1] : memref<?xf32> to memref<6xf32, strided<[1]>>
  return %view : memref<6xf32, strided<[1]>>
}

// -----

// CHECK-LABEL: func @constant_sizes_become_static
//       CHECK:   memref.alloc(%arg0) {alignment = 64 : i64} : memref<3x?xf32>
//       CHECK:   memref.alloca() : memref<3xf32>
func.func @constant_sizes_become_static(%n: index, %x: f32) -> (memref<?x?xf32>, f32) {
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %heap = memref.alloc(%three, %n) {alignment = 64} : memref<?x?xf32>
  %stack = memref.alloca(%three) : memref<?xf32>
  memref.store %x, %stack[%one] : memref<?xf32>
  %y = memref.load %stack[%one] : memref<?xf32>
  return %heap, %y : memref<?x?xf32>, f32
}

// -----

// CHECK-LABEL: func @negative_size_stays_dynamic
//       CHECK:   memref.alloc(%{{.+}}) : memref<?xf32>
func.func @negative_size_stays_dynamic() -> memref<?xf32> {
  %size = arith.constant -3 : index
  %heap = memref.alloc(%size) : memref<?xf32>
  return %heap : memref<?xf32>
}
