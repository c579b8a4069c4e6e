// pass: func.func(affine-loop-coalescing)
// fault: It aborts on a constant step of 0.
// kind: crash, on an absurd program
// upstream: fixed in #181893
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %c1 step %c0 iter_args(%outer = %c0) -> index {
    %s = scf.for %j = %c0 to %c1 step %c0 iter_args(%inner = %outer) -> index {
      %next = arith.addi %inner, %c1 : index
      scf.yield %next : index
    }
    scf.yield %s : index
  }
  return %r : index
}
