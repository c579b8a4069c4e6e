// kind: invalid-ir
// upstream: fixed in #181840
// call: [[[[1, 2]], [[3, 4]]], [[0, 0], [0, 0]]] -> [[[1, 2]]]
func.func @main(%t: tensor<2x1x2xi32>, %out: tensor<2x2xi32>) -> tensor<1x2xi32> {
  %u = linalg.unpack %t inner_dims_pos = [1] inner_tiles = [2] into %out : tensor<2x1x2xi32> -> tensor<2x2xi32>
  %r = tensor.extract_slice %u[0, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}

// -----

// near miss
func.func @main(%t: tensor<2x1x2xi32>, %out: tensor<2x2xi32>) -> tensor<2x1xi32> {
  %u = linalg.unpack %t inner_dims_pos = [1] inner_tiles = [2] into %out : tensor<2x1x2xi32> -> tensor<2x2xi32>
  %r = tensor.extract_slice %u[0, 0] [2, 1] [1, 1] : tensor<2x2xi32> to tensor<2x1xi32>
  return %r : tensor<2x1xi32>
}
