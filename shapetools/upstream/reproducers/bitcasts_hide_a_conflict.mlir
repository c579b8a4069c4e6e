// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[1]] -> "undefined"
func.func @main(%x: tensor<?xi32>) -> tensor<f32> {
  %any = tensor.bitcast %x : tensor<?xi32> to tensor<*xi32>
  %r = tensor.bitcast %any : tensor<*xi32> to tensor<f32>
  return %r : tensor<f32>
}

// -----

// near miss
func.func @main(%x: tensor<?xi32>) -> tensor<?xf32> {
  %any = tensor.bitcast %x : tensor<?xi32> to tensor<*xi32>
  %r = tensor.bitcast %any : tensor<*xi32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
