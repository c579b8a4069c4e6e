// pass: int-range-optimizations
// kind: crash
// upstream: fixed in #183660
// fault: The range analysis reads the upper bound of an affine.for, which has none to give unless it is constant.
// call: [4] -> [6]
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to %n iter_args(%sum = %c0) -> index {
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  return %r : index
}
