// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[[1], [2], [3]], [[1, 2]], [[0, 0], [0, 0]]] -> "undefined"
func.func @main(%a: tensor<3x?xi8>, %b: tensor<1x2xi8>, %c: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = linalg.matmul ins(%a, %b : tensor<3x?xi8>, tensor<1x2xi8>) outs(%c : tensor<2x2xi8>)
      -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

// -----

// near miss
func.func @main(%a: tensor<2x?xi8>, %b: tensor<1x2xi8>, %c: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = linalg.matmul ins(%a, %b : tensor<2x?xi8>, tensor<1x2xi8>) outs(%c : tensor<2x2xi8>)
      -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}
