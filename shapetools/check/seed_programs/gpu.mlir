// gpu.launch
func.func @main(%source: memref<2x3xf32>, %target: memref<2x3xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    %x = memref.load %source[%bx, %tx] : memref<2x3xf32>
    memref.store %x, %target[%bx, %tx] : memref<2x3xf32>
    gpu.terminator
  }
  return
}

// -----
// gpu.thread_id gpu.block_id gpu.global_id gpu.block_dim gpu.grid_dim
func.func @main(%m: memref<2x3xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %id = gpu.thread_id x
    memref.store %id, %m[%bx, %tx] : memref<2x3xindex>
    gpu.terminator
  }
  return
}

// -----
// gpu.barrier
func.func @main(%m: memref<2xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %other = arith.subi %c1, %tx : index
    %x = memref.load %m[%other] : memref<2xf32>
    gpu.barrier
    memref.store %x, %m[%tx] : memref<2xf32>
    gpu.terminator
  }
  return
}

// -----
// gpu.all_reduce
func.func @main(%source: memref<2xi32>, %target: memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %x = memref.load %source[%tx] : memref<2xi32>
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    memref.store %sum, %target[%tx] : memref<2xi32>
    gpu.terminator
  }
  return
}

// -----
// gpu.memcpy
func.func @main(%source: memref<4xf32>, %target: memref<4xf32>) {
  gpu.memcpy %target, %source : memref<4xf32>, memref<4xf32>
  return
}

// -----
// gpu.memset
func.func @main(%x: f32, %m: memref<4xf32>) {
  gpu.memset %m, %x : memref<4xf32>, f32
  return
}

// -----
// gpu.alloc
func.func @main(%x: f32, %target: memref<4xf32>) {
  %m = gpu.alloc () : memref<4xf32>
  gpu.memset %m, %x : memref<4xf32>, f32
  gpu.memcpy %target, %m : memref<4xf32>, memref<4xf32>
  gpu.dealloc %m : memref<4xf32>
  return
}

// -----
// gpu.dealloc
func.func @main(%x: f32, %target: memref<4xf32>) {
  %m = gpu.alloc () : memref<4xf32>
  gpu.memset %m, %x : memref<4xf32>, f32
  gpu.memcpy %target, %m : memref<4xf32>, memref<4xf32>
  gpu.dealloc %m : memref<4xf32>
  return
}
