// kind: crash, on an absurd program
// upstream: not found
// call: [] -> "undefined"
func.func @main() -> tensor<4xf32> {
  %ones = arith.constant dense<1.0> : tensor<2x2xf16>
  %out = tensor.empty() : tensor<4xf32>
  %r = linalg.unpack %ones inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<2x2xf16> -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// near miss
func.func @main() -> tensor<4xf32> {
  %ones = arith.constant dense<1.0> : tensor<2x2xf32>
  %out = tensor.empty() : tensor<4xf32>
  %r = linalg.unpack %ones inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<2x2xf32> -> tensor<4xf32>
  return %r : tensor<4xf32>
}
