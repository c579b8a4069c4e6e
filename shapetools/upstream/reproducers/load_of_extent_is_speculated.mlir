// kind: wrong-value
// upstream: not found
// call: [[1, 2], [2], 5, false] -> [5]
func.func @main(%m: memref<2xi32>, %shape: memref<?xindex>, %axis: index, %c: i1) -> index {
  %v = memref.reshape %m(%shape) : (memref<2xi32>, memref<?xindex>) -> memref<*xi32>
  %r = scf.if %c -> index {
    %d = memref.dim %v, %axis : memref<*xi32>
    scf.yield %d : index
  } else {
    scf.yield %axis : index
  }
  return %r : index
}

// -----

// near miss
func.func @main(%m: memref<2xi32>, %shape: memref<?xindex>, %axis: index) -> index {
  %v = memref.reshape %m(%shape) : (memref<2xi32>, memref<?xindex>) -> memref<*xi32>
  %r = memref.dim %v, %axis : memref<*xi32>
  return %r : index
}
