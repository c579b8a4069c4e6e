func.func @row(%m: memref<?x?xf32>, %n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    memref.store %x, %m[%bx, %tx] : memref<?x?xf32>
    gpu.terminator
  }
  return
}

func.func @grid(%m: memref<?x?xf32>, %n: index, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    memref.store %x, %m[%bx, %tx] : memref<?x?xf32>
    gpu.terminator
  }
  return
}
