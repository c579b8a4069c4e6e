// kind: invalid-ir
// upstream: not found
// call: [[1, 2, 3, 4], 1] -> [[1, 2]]
func.func @main(%m: memref<4xi32>, %step: index) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %s = memref.subview %m[0] [2] [%step] : memref<4xi32> to memref<2xi32, strided<[?]>>
  %u = memref.cast %s : memref<2xi32, strided<[?]>> to memref<2xi32, strided<[1]>>
  %r = vector.load %u[%c0] : memref<2xi32, strided<[1]>>, vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// near miss
func.func @main(%m: memref<4xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %u = memref.cast %m : memref<4xi32> to memref<?xi32>
  %r = vector.load %u[%c0] : memref<?xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
