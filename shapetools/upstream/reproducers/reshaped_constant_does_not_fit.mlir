// kind: crash
// upstream: fixed in #183785
func.func @main() -> tensor<?xi8> {
  %c = arith.constant dense<1> : tensor<i8>
  %r = tensor.expand_shape %c [] output_shape [1] : tensor<i8> into tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

// near miss
func.func @main() -> tensor<1xi8> {
  %c = arith.constant dense<1> : tensor<i8>
  %r = tensor.expand_shape %c [] output_shape [1] : tensor<i8> into tensor<1xi8>
  return %r : tensor<1xi8>
}
