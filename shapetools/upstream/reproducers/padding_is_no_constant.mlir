// kind: wrong-value
// upstream: not found
// call: [9] -> [[[4, 4], [4, 9]]]
func.func @main(%pad: i32) -> tensor<2x2xi32> {
  %fours = arith.constant dense<4> : tensor<3xi32>
  %out = tensor.empty() : tensor<2x2xi32>
  %r = linalg.pack %fours padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3xi32> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// near miss
func.func @main() -> tensor<2x2xi32> {
  %pad = arith.constant 4 : i32
  %fours = arith.constant dense<4> : tensor<3xi32>
  %out = tensor.empty() : tensor<2x2xi32>
  %r = linalg.pack %fours padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3xi32> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
