// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3, 4], [0, 0, 0]] -> [[1, 2, 3]]
func.func @main(%t: tensor<?xi32>, %out: tensor<?xi32>) -> tensor<?xi32> {
  %empty = tensor.empty() : tensor<2x2xi32>
  %tiles = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<?xi32> -> tensor<2x2xi32>
  %r = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<2x2xi32> -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// near miss
func.func @main(%t: tensor<4xi32>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %empty = tensor.empty() : tensor<2x2xi32>
  %tiles = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<4xi32> -> tensor<2x2xi32>
  %r = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<2x2xi32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}
