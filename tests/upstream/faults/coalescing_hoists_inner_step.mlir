// pass: func.func(affine-loop-coalescing)
// fault: It divides by the inner step before the outer loop, which may not run.
// kind: wrong-value
// upstream: not found
// call: [0] -> [0]
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %s = scf.for %j = %c0 to %c1 step %n iter_args(%inner = %outer) -> index {
      %next = arith.addi %inner, %c1 : index
      scf.yield %next : index
    }
    scf.yield %s : index
  }
  return %r : index
}
