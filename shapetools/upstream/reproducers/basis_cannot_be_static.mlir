// kind: crash, on an absurd program
// upstream: fixed in #183650
func.func @main(%n: index) -> index {
  %p = ub.poison : index
  %r = affine.linearize_index [%n, %n] by (4, %p) : index
  return %r : index
}

// -----

func.func @main() -> index {
  %p = ub.poison : index
  %q, %r = affine.delinearize_index %p into (4, 4) : index, index
  return %r : index
}

// -----

// near miss
func.func @main(%n: index) -> index {
  %p = arith.constant 4 : index
  %r = affine.linearize_index [%n, %n] by (4, %p) : index
  return %r : index
}
