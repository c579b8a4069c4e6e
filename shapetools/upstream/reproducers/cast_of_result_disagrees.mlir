// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[1, 2], [1, 2], [0]] -> "undefined"
func.func @main(%a: tensor<2xi8>, %k: tensor<2xi8>, %out: tensor<?xi8>) -> tensor<3xi8> {
  %c = linalg.conv_1d ins(%a, %k : tensor<2xi8>, tensor<2xi8>) outs(%out : tensor<?xi8>) -> tensor<?xi8>
  %r = tensor.cast %c : tensor<?xi8> to tensor<3xi8>
  return %r : tensor<3xi8>
}

// -----

// near miss
func.func @main(%a: tensor<2xi8>, %k: tensor<2xi8>, %out: tensor<?xi8>) -> tensor<1xi8> {
  %c = linalg.conv_1d ins(%a, %k : tensor<2xi8>, tensor<2xi8>) outs(%out : tensor<?xi8>) -> tensor<?xi8>
  %r = tensor.cast %c : tensor<?xi8> to tensor<1xi8>
  return %r : tensor<1xi8>
}
