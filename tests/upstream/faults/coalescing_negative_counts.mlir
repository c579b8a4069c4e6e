// pass: func.func(affine-loop-coalescing)
// fault: It multiplies trip counts that it has not clamped at 0, so that two empty loops make one that runs.
// kind: wrong-value
// upstream: reported in #223231
// call: [-2] -> [0]
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> index {
      %next = arith.addi %inner, %c1 : index
      scf.yield %next : index
    }
    scf.yield %s : index
  }
  return %r : index
}
