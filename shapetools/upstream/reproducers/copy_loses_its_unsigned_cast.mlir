// kind: wrong-value
// upstream: not found
// call: [[-1, 2], 0] -> [[255, 2]]
func.func @main(%bytes: tensor<2xi8>, %x: i32) -> tensor<2xi32> {
  %out = tensor.empty() : tensor<2xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<2xi32>) -> tensor<2xi32>
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes : tensor<2xi8>) outs(%full : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// near miss
func.func @main(%bytes: tensor<2xi8>, %x: i32) -> tensor<2xi32> {
  %out = tensor.empty() : tensor<2xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<2xi32>) -> tensor<2xi32>
  %r = linalg.copy {cast = #linalg.type_fn<cast_signed>} ins(%bytes : tensor<2xi8>) outs(%full : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
