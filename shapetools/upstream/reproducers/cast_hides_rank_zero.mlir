// upstream: not found
// call: [1.0, 0] -> "undefined"
func.func @main(%x: tensor<f32>, %i: index) -> index {
  %any = tensor.cast %x : tensor<f32> to tensor<*xf32>
  %r = tensor.dim %any, %i : tensor<*xf32>
  return %r : index
}

// -----

// near miss
func.func @main(%x: tensor<?xf32>, %i: index) -> index {
  %any = tensor.cast %x : tensor<?xf32> to tensor<*xf32>
  %r = tensor.dim %any, %i : tensor<*xf32>
  return %r : index
}
