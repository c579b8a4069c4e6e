// kind: crash
// upstream: fixed in #181020
// call: [[1, 2]] -> [[[1, 2]]]
func.func @main(%x: tensor<2xi8>) -> tensor<?x?xi8> {
  %any = tensor.cast %x : tensor<2xi8> to tensor<?xi8>
  %r = tensor.expand_shape %any [[0, 1]] output_shape [1, 2] : tensor<?xi8> into tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}

// -----

// near miss
func.func @main(%x: tensor<2xi8>) -> tensor<?x?xi8> {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %any = tensor.cast %x : tensor<2xi8> to tensor<?xi8>
  %r = tensor.expand_shape %any [[0, 1]] output_shape [%one, %two]
      : tensor<?xi8> into tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}
