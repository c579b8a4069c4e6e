// kind: invalid-ir
// upstream: not found
// call: [{"shape": [2, 0]}] -> [[]]
func.func @main(%m: memref<?x0xf32>) -> memref<?xf32> {
  %any = memref.cast %m : memref<?x0xf32> to memref<?x?xf32>
  %r = memref.collapse_shape %any [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  return %r : memref<?xf32>
}

// -----

// near miss
func.func @main(%m: memref<?x2xf32>) -> memref<?xf32> {
  %any = memref.cast %m : memref<?x2xf32> to memref<?x?xf32>
  %r = memref.collapse_shape %any [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  return %r : memref<?xf32>
}
