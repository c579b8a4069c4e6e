// kind: invalid-ir
// upstream: not found
// call: [[1, 2]] -> [[1, 2]]
func.func @main(%m: memref<2xi8, 1>) -> memref<2xi8, strided<[1], offset: ?>> {
  %t = bufferization.to_tensor %m : memref<2xi8, 1> to tensor<2xi8>
  %r = bufferization.to_buffer %t : tensor<2xi8> to memref<2xi8, strided<[1], offset: ?>>
  return %r : memref<2xi8, strided<[1], offset: ?>>
}

// -----

// near miss
func.func @main(%m: memref<2xi8, 1>) -> memref<2xi8> {
  %t = bufferization.to_tensor %m : memref<2xi8, 1> to tensor<2xi8>
  %r = bufferization.to_buffer %t : tensor<2xi8> to memref<2xi8>
  return %r : memref<2xi8>
}
