// pass: func.func(affine-loop-coalescing)
// fault: It makes the trip count 0 of an empty loop a static size of `affine.delinearize_index`.
// kind: invalid-ir
// upstream: not found
// call: [2] -> [0]
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %s = scf.for %j = %n to %n step %c1 iter_args(%inner = %outer) -> index {
      %next = arith.addi %inner, %c1 : index
      scf.yield %next : index
    }
    scf.yield %s : index
  }
  return %r : index
}
