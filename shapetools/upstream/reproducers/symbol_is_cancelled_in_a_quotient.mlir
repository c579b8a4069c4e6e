// kind: wrong-value
// upstream: not found
// call: [4, 1] -> [1]
func.func @main(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[s0, s1] -> ((s0 floordiv 2 + (s0 * s1) floordiv 2) floordiv s0)>()[%a, %b]
  return %r : index
}

// -----

// call: [2, 12] -> [6]
func.func @main(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[s0, s1] -> (((s0 * s1) floordiv s0) floordiv s0)>()[%a, %b]
  return %r : index
}

// -----

// near miss
func.func @main(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[s0, s1] -> ((s0 * s1) floordiv s0)>()[%a, %b]
  return %r : index
}
