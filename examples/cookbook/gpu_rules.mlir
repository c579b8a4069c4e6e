// RUN: shapetools opt %s --split-input-file --load %S/gpu_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @one_block_of_four_threads
//       CHECK:   %[[ZERO:.+]] = arith.constant 0 : index
//       CHECK:   gpu.launch {{.*}} threads(%[[THREAD:[^,]+]],
//       CHECK:     memref.store %arg1, %arg0[%[[ZERO]], %[[THREAD]], %[[ZERO]]]
func.func @one_block_of_four_threads(%m: memref<2x4x2xf32>, %x: f32) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
      threads(%tx, %ty, %tz) in (%sx = %four, %sy = %one, %sz = %one) {
    memref.store %x, %m[%bx, %tx, %ty] : memref<2x4x2xf32>
    gpu.terminator
  }
  return
}

// -----

// CHECK-LABEL: func @unknown_size_keeps_its_id
//       CHECK:   gpu.launch blocks(%[[BLOCK:[^,]+]],
//  CHECK-NEXT:     memref.store %arg1, %arg0[%[[BLOCK]]]
func.func @unknown_size_keeps_its_id(%m: memref<?xf32>, %x: f32, %n: index) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
      threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    memref.store %x, %m[%bx] : memref<?xf32>
    gpu.terminator
  }
  return
}
