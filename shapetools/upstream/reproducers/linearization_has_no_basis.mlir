// kind: crash
// upstream: fixed in #201879
// call: [2, 4] -> [0, 0, 2, 4]
func.func @main(%a: index, %b: index) -> (index, index, index, index) {
  %flat = affine.linearize_index disjoint [%a, %b] by (5) : index
  %r:4 = affine.delinearize_index %flat into (2, 7, 3, 5) : index, index, index, index
  return %r#0, %r#1, %r#2, %r#3 : index, index, index, index
}

// -----

// near miss
func.func @main(%a: index, %b: index) -> (index, index, index, index) {
  %flat = affine.linearize_index disjoint [%a, %b] by (14, 15) : index
  %r:4 = affine.delinearize_index %flat into (2, 7, 3, 5) : index, index, index, index
  return %r#0, %r#1, %r#2, %r#3 : index, index, index, index
}
