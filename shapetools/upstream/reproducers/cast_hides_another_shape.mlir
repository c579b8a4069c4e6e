// kind: crash, on an absurd program
// upstream: not found
// call: [[1, 2]] -> "undefined"
func.func @main(%t: tensor<2xi8>) -> memref<i8> {
  %any = tensor.cast %t : tensor<2xi8> to tensor<*xi8>
  %r = bufferization.to_buffer %any : tensor<*xi8> to memref<i8>
  return %r : memref<i8>
}

// -----

// near miss
func.func @main(%t: tensor<2xi8>) -> memref<?xi8> {
  %any = tensor.cast %t : tensor<2xi8> to tensor<?xi8>
  %r = bufferization.to_buffer %any : tensor<?xi8> to memref<?xi8>
  return %r : memref<?xi8>
}
