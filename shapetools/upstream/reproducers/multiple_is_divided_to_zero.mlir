// kind: wrong-value
// upstream: not found
// call: [7, 2] -> [3]
func.func @main(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) floordiv s1)>()[%a, %b]
  return %r : index
}

// -----

// call: [7, 2] -> [3]
func.func @main(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) ceildiv s1)>()[%a, %b]
  return %r : index
}

// -----

// near miss
func.func @main(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) mod s1)>()[%a, %b]
  return %r : index
}
