// kind: crash
// upstream: fixed in #188000
// call: [[[1, 2], [3, 4]], 2] -> [[1, 2, 3, 4]]
func.func @main(%tiles: tensor<2x2xi32>, %size: index) -> tensor<4xi32> {
  %loose = tensor.cast %tiles : tensor<2x2xi32> to tensor<2x?xi32>
  %out = tensor.empty() : tensor<4xi32>
  %r = linalg.unpack %loose inner_dims_pos = [0] inner_tiles = [%size] into %out : tensor<2x?xi32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// near miss
func.func @main(%tiles: tensor<2x2xi32>) -> tensor<4xi32> {
  %size = arith.constant 2 : index
  %loose = tensor.cast %tiles : tensor<2x2xi32> to tensor<2x?xi32>
  %out = tensor.empty() : tensor<4xi32>
  %r = linalg.unpack %loose inner_dims_pos = [0] inner_tiles = [%size] into %out : tensor<2x?xi32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}
