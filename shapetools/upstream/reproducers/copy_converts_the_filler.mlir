// kind: invalid-ir
// upstream: not found
// call: [-1] -> [[255, 255]]
func.func @main(%x: i8) -> tensor<2xi32> {
  %bytes = tensor.empty() : tensor<2xi8>
  %full = linalg.fill ins(%x : i8) outs(%bytes : tensor<2xi8>) -> tensor<2xi8>
  %words = tensor.empty() : tensor<2xi32>
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%full : tensor<2xi8>) outs(%words : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// near miss
func.func @main(%x: i32) -> tensor<2xi32> {
  %bytes = tensor.empty() : tensor<2xi32>
  %full = linalg.fill ins(%x : i32) outs(%bytes : tensor<2xi32>) -> tensor<2xi32>
  %words = tensor.empty() : tensor<2xi32>
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%full : tensor<2xi32>) outs(%words : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
