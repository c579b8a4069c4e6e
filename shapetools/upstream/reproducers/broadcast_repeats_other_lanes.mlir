// kind: wrong-value
// upstream: fixed in #190230
// call: [[[1], [2]]] -> [[[[1], [1]], [[2], [2]]]]
func.func @main(%v: vector<2x1xi32>) -> vector<2x2x1xi32> {
  %wide = vector.broadcast %v : vector<2x1xi32> to vector<2x2xi32>
  %r = vector.shape_cast %wide : vector<2x2xi32> to vector<2x2x1xi32>
  return %r : vector<2x2x1xi32>
}

// -----

// near miss
func.func @main(%v: vector<2x1xi32>) -> vector<1x2x2xi32> {
  %wide = vector.broadcast %v : vector<2x1xi32> to vector<2x2xi32>
  %r = vector.shape_cast %wide : vector<2x2xi32> to vector<1x2x2xi32>
  return %r : vector<1x2x2xi32>
}
