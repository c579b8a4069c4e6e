// pass: func.func(affine-loop-coalescing)
// fault: It uses the inner induction variable after erasing it, if the inner loop yields it.
// kind: crash
// upstream: reported in #216903
// call: [3] -> [2]
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> index {
      scf.yield %j : index
    }
    scf.yield %s : index
  }
  return %r : index
}
