// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[1, 2], [[0, 0], [0, 0]]] -> "undefined"
func.func @main(%t: tensor<2xi8>, %out: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %any = tensor.cast %t : tensor<2xi8> to tensor<?xi8>
  %r = linalg.pack %any inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<?xi8> -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

// -----

// near miss
func.func @main(%t: tensor<4xi8>, %out: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %any = tensor.cast %t : tensor<4xi8> to tensor<?xi8>
  %r = linalg.pack %any inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<?xi8> -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}
