// kind: wrong-value
// upstream: not found
// call: [59, false] -> [59, 3]
func.func @main(%x: index, %is_first: i1) -> (index, index) {
  %d:3 = affine.delinearize_index %x into (4, 3, 5) : index, index, index
  %r = scf.if %is_first -> index {
    %row = affine.linearize_index [%d#0, %d#1] by (1, 3) : index
    scf.yield %row : index
  } else {
    scf.yield %x : index
  }
  return %r, %d#0 : index, index
}

// -----

// call: [59, 2] -> [11, 4]
func.func @main(%x: index, %half: index) -> (index, index) {
  %d:3 = affine.delinearize_index %x into (4, 3, 5) : index, index, index
  %n = arith.addi %half, %half : index
  %row = affine.linearize_index [%d#0, %d#1] by (%n, 3) : index
  return %row, %d#2 : index, index
}

// -----

// near miss
func.func @main(%x: index, %is_first: i1) -> (index, index) {
  %d:3 = affine.delinearize_index %x into (4, 3, 5) : index, index, index
  %r = scf.if %is_first -> index {
    %row = affine.linearize_index [%d#0, %d#1] by (4, 3) : index
    scf.yield %row : index
  } else {
    scf.yield %x : index
  }
  return %r, %d#0 : index, index
}
