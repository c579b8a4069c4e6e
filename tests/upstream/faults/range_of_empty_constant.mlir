// pass: int-range-optimizations
// rule: arith.constant
// fault: The range analysis aborts on a constant that has no elements.
// kind: crash
// upstream: fixed in #204180
func.func @main() -> tensor<0xi32> {
  %r = arith.constant dense<> : tensor<0xi32>
  return %r : tensor<0xi32>
}
