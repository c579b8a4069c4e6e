// kind: wrong-value
// upstream: not found
// call: [] -> [[false, false]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main() -> vector<[1]xi1> {
  %factor = arith.constant 4611686018427387904 : index
  %vscale = vector.vscale
  %n = arith.muli %vscale, %factor : index
  %r = vector.create_mask %n : vector<[1]xi1>
  return %r : vector<[1]xi1>
}

// -----

// near miss
func.func @main() -> vector<[1]xi1> {
  %factor = arith.constant 4 : index
  %vscale = vector.vscale
  %n = arith.muli %vscale, %factor : index
  %r = vector.create_mask %n : vector<[1]xi1>
  return %r : vector<[1]xi1>
}
