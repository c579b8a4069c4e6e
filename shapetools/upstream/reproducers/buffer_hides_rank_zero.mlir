// same cause as: cast_hides_rank_zero
// kind: invalid-ir, on an absurd program
// upstream: not found
func.func @main(%t: tensor<f32>, %axis: index) -> index {
  %m = bufferization.to_buffer %t : tensor<f32> to memref<*xf32>
  %r = memref.dim %m, %axis : memref<*xf32>
  return %r : index
}

// -----

// near miss
func.func @main(%t: tensor<*xf32>, %axis: index) -> index {
  %m = bufferization.to_buffer %t : tensor<*xf32> to memref<*xf32>
  %r = memref.dim %m, %axis : memref<*xf32>
  return %r : index
}
