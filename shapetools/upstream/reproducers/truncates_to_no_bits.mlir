// kind: crash
// upstream: fixed in #183589
func.func @main() -> tensor<i0> {
  %c = arith.constant dense<5> : tensor<i8>
  %r = arith.trunci %c : tensor<i8> to tensor<i0>
  return %r : tensor<i0>
}

// -----

// near miss
func.func @main() -> tensor<i1> {
  %c = arith.constant dense<5> : tensor<i8>
  %r = arith.trunci %c : tensor<i8> to tensor<i1>
  return %r : tensor<i1>
}
