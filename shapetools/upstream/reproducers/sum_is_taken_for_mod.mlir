// kind: wrong-value
// upstream: fixed in #181613
// call: [7, 3] -> [12]
func.func @main(%x: index, %q: index) -> index {
  %part = affine.apply affine_map<()[s0, s1] -> ((s0 floordiv s1) * s1 - 1)>()[%x, %q]
  %r = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%x, %part]
  return %r : index
}

// -----

// call: [7] -> [10]
func.func @main(%x: index) -> index {
  %part = affine.apply affine_map<()[s0] -> ((s0 floordiv 4) * 4 - 1)>()[%x]
  %r = affine.min affine_map<()[s0, s1] -> (s0 + s1, 100)>()[%x, %part]
  return %r : index
}

// -----

// call: [7, 3] -> [12]
func.func @main(%x: index, %q: index) -> index {
  %less = arith.constant -1 : index
  %r = affine.apply affine_map<(d0)[s0, s1] -> (d0 + ((d0 floordiv s0) * s0 + s1))>(%x)[%q, %less]
  return %r : index
}

// -----

// call: [7] -> [7]
func.func @main(%x: index) -> index {
  %part = affine.apply affine_map<()[s0] -> ((s0 floordiv 4) * 4 - 1)>()[%x]
  %r = affine.if affine_set<()[s0, s1] : (s0 + s1 - 10 >= 0)>()[%x, %part] -> index {
    affine.yield %x : index
  } else {
    affine.yield %part : index
  }
  return %r : index
}

// -----

// call: [7] -> [9]
func.func @main(%x: index) -> index {
  %part = affine.apply affine_map<()[s0] -> ((s0 floordiv 4) * 4 - 1)>()[%x]
  %r = affine.for %i = 0 to affine_map<()[s0, s1] -> (s0 + s1)>()[%x, %part]
      iter_args(%last = %x) -> index {
    affine.yield %i : index
  }
  return %r : index
}

// -----

// near miss
func.func @main(%x: index, %q: index) -> index {
  %part = affine.apply affine_map<()[s0, s1] -> ((s0 floordiv s1) * s1 * -1)>()[%x, %q]
  %r = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%x, %part]
  return %r : index
}

// -----

// near miss
func.func @main(%x: index, %q: index) -> index {
  %part = affine.apply affine_map<()[s0, s1] -> ((s0 floordiv s1) * s1 - 2)>()[%x, %q]
  %r = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%x, %part]
  return %r : index
}
