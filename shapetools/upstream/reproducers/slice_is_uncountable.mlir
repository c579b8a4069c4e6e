// kind: crash, on an absurd program
// upstream: not found
func.func @main() -> tensor<8x9223372036854775807xi8> {
  %c = arith.constant dense<1> : tensor<8x64xi8>
  %r = tensor.extract_slice %c[0, 4] [8, 9223372036854775807] [1, 1]
      : tensor<8x64xi8> to tensor<8x9223372036854775807xi8>
  return %r : tensor<8x9223372036854775807xi8>
}

// -----

// near miss
func.func @main() -> tensor<8x2xi8> {
  %c = arith.constant dense<1> : tensor<8x64xi8>
  %r = tensor.extract_slice %c[0, 4] [8, 2] [1, 1]
      : tensor<8x64xi8> to tensor<8x2xi8>
  return %r : tensor<8x2xi8>
}
