// kind: crash
// upstream: not found
func.func @main() -> tensor<2xi1> {
  %a = arith.constant dense<[true, false]> : tensor<2xi1>
  %r = arith.ceildivsi %a, %a : tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----

// near miss
func.func @main() -> tensor<2xi1> {
  %a = arith.constant dense<true> : tensor<2xi1>
  %r = arith.ceildivsi %a, %a : tensor<2xi1>
  return %r : tensor<2xi1>
}
