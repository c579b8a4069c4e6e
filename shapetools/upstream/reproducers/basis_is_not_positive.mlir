// kind: crash
// upstream: reported in #205238
// call: [false] -> [7]
func.func @main(%c: i1) -> index {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %r = scf.if %c -> index {
    %d:2 = affine.delinearize_index %c7 into (3, %c0) : index, index
    scf.yield %d#1 : index
  } else {
    scf.yield %c7 : index
  }
  return %r : index
}

// -----

// near miss
func.func @main(%c: i1) -> index {
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %r = scf.if %c -> index {
    %d:2 = affine.delinearize_index %c7 into (3, %c4) : index, index
    scf.yield %d#1 : index
  } else {
    scf.yield %c7 : index
  }
  return %r : index
}
