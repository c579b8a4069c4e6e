// kind: wrong-value
// upstream: fixed in #217361
func.func @main(%src: tensor<1x?x?xi32>, %dst: tensor<1x4x1x4xi32>) -> tensor<1x4x1x4xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = tensor.insert_slice %src into %dst[0, 0, 0, 0] [1, %c3, 1, %c2] [1, 1, 1, 1] : tensor<1x?x?xi32> into tensor<1x4x1x4xi32>
  return %r : tensor<1x4x1x4xi32>
}

// -----

// call: [{"shape": [2, 4, 2]}] -> [[[0, 0, 0]]]
func.func @main(%x: tensor<2x4x2xi32>) -> tensor<?x?xi32> {
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %r = tensor.extract_slice %x[0, 0, 0] [%one, %three, 1] [1, 1, 1]
      : tensor<2x4x2xi32> to tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// near miss
func.func @main(%src: tensor<?x?xi32>, %dst: tensor<1x4x1x4xi32>) -> tensor<1x4x1x4xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = tensor.insert_slice %src into %dst[0, 0, 0, 0] [1, %c3, 1, %c2] [1, 1, 1, 1] : tensor<?x?xi32> into tensor<1x4x1x4xi32>
  return %r : tensor<1x4x1x4xi32>
}
