// kind: crash
// upstream: not found
// call: [[1, 2]] -> [[[1, 1], [2, 2]]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%a: vector<[1]xi32>) -> vector<[1]x2xi32> {
  %v = vector.broadcast %a : vector<[1]xi32> to vector<2x[1]xi32>
  %r = vector.transpose %v, [1, 0] : vector<2x[1]xi32> to vector<[1]x2xi32>
  return %r : vector<[1]x2xi32>
}

// -----

// near miss
func.func @main(%a: vector<1xi32>) -> vector<[1]x2xi32> {
  %v = vector.broadcast %a : vector<1xi32> to vector<2x[1]xi32>
  %r = vector.transpose %v, [1, 0] : vector<2x[1]xi32> to vector<[1]x2xi32>
  return %r : vector<[1]x2xi32>
}
