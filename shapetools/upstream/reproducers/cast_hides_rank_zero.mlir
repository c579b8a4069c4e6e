// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [1.0, 0] -> "undefined"
func.func @main(%x: tensor<f32>, %i: index) -> index {
  %any = tensor.cast %x : tensor<f32> to tensor<*xf32>
  %r = tensor.dim %any, %i : tensor<*xf32>
  return %r : index
}

// -----

func.func @main(%m: memref<f32>, %axis: index) -> index {
  %t = bufferization.to_tensor %m : memref<f32> to tensor<*xf32>
  %r = tensor.dim %t, %axis : tensor<*xf32>
  return %r : index
}

// -----

// near miss
func.func @main(%x: tensor<?xf32>, %i: index) -> index {
  %any = tensor.cast %x : tensor<?xf32> to tensor<*xf32>
  %r = tensor.dim %any, %i : tensor<*xf32>
  return %r : index
}
