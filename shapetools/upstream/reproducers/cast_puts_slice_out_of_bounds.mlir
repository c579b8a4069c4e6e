// kind: invalid-ir, on an absurd program
// upstream: not found
func.func @main(%x: tensor<2xi8>, %n: index) -> tensor<4xi8> {
  %part = tensor.extract_slice %x[0] [%n] [1] : tensor<2xi8> to tensor<?xi8>
  %r = tensor.cast %part : tensor<?xi8> to tensor<4xi8>
  return %r : tensor<4xi8>
}

// -----

// near miss
func.func @main(%x: tensor<8xi8>, %n: index) -> tensor<4xi8> {
  %part = tensor.extract_slice %x[0] [%n] [1] : tensor<8xi8> to tensor<?xi8>
  %r = tensor.cast %part : tensor<?xi8> to tensor<4xi8>
  return %r : tensor<4xi8>
}
