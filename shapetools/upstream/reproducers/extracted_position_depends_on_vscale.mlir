// kind: wrong-value
// upstream: not found
// call: [[[1, 2, 3, 4], [5, 6, 7, 8]]] -> [3]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%a: vector<2x[2]xi32>) -> i32 {
  %v = vector.shape_cast %a : vector<2x[2]xi32> to vector<[4]xi32>
  %r = vector.extract %v[2] : i32 from vector<[4]xi32>
  return %r : i32
}

// -----

// call: [[1, 2, 3, 4, 5, 6, 7, 8]] -> [[1, 2, 3, 4]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%a: vector<[4]xi32>) -> vector<4xi32> {
  %v = vector.shape_cast %a : vector<[4]xi32> to vector<[1]x4xi32>
  %r = vector.extract %v[0] : vector<4xi32> from vector<[1]x4xi32>
  return %r : vector<4xi32>
}

// -----

// call: [[1]] -> [[1, 1]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%a: vector<1xi32>) -> vector<[1]xi32> {
  %v = vector.broadcast %a : vector<1xi32> to vector<2x[1]xi32>
  %r = vector.extract %v[1] : vector<[1]xi32> from vector<2x[1]xi32>
  return %r : vector<[1]xi32>
}

// -----

// near miss
func.func @main(%a: vector<1x[4]xi32>) -> i32 {
  %v = vector.shape_cast %a : vector<1x[4]xi32> to vector<[4]xi32>
  %r = vector.extract %v[2] : i32 from vector<[4]xi32>
  return %r : i32
}
