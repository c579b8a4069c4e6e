// kind: wrong-value
// upstream: not found
// call: [1, 1] -> [[false, false]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%i: index, %n: index) -> vector<2xi1> {
  %c1 = arith.constant 1 : index
  %m = vector.create_mask %c1, %n : vector<[1]x2xi1>
  %r = vector.extract %m[%i] : vector<2xi1> from vector<[1]x2xi1>
  return %r : vector<2xi1>
}

// -----

// near miss
func.func @main(%i: index, %n: index) -> vector<[2]xi1> {
  %c2 = arith.constant 2 : index
  %m = vector.create_mask %c2, %n : vector<2x[2]xi1>
  %r = vector.extract %m[%i] : vector<[2]xi1> from vector<2x[2]xi1>
  return %r : vector<[2]xi1>
}
