// kind: wrong-value
// upstream: not found
// call: [-1, 2] -> [-1, 3, 2]
func.func @main(%a: index, %b: index) -> (index, index, index) {
  %flat = affine.linearize_index disjoint [%a, %b] by (4, 5) : index
  %r:3 = affine.delinearize_index %flat into (4, 5) : index, index, index
  return %r#0, %r#1, %r#2 : index, index, index
}

// -----

// call: [-1, 1, 2] -> [-1]
func.func @main(%a: index, %b: index, %c: index) -> index {
  %flat = affine.linearize_index disjoint [%a, %b, %c] by (2, 4) : index
  %r:2 = affine.delinearize_index %flat into (2, 4) : index, index
  return %r#0 : index
}

// -----

// near miss
func.func @main(%a: index, %b: index) -> (index, index, index) {
  %c3 = arith.constant 3 : index
  %flat = affine.linearize_index disjoint [%c3, %b] by (4, 5) : index
  %r:3 = affine.delinearize_index %flat into (4, 5) : index, index, index
  return %r#0, %r#1, %r#2 : index, index, index
}
