// kind: crash, on an absurd program
// upstream: fixed in #205338
func.func @main(%n: index) -> index {
  %axis = arith.constant -1 : index
  %m = gpu.alloc(%n) : memref<?xf32>
  %r = memref.dim %m, %axis : memref<?xf32>
  return %r : index
}

// -----

// near miss
func.func @main(%n: index) -> index {
  %axis = arith.constant 0 : index
  %m = gpu.alloc(%n) : memref<?xf32>
  %r = memref.dim %m, %axis : memref<?xf32>
  return %r : index
}
