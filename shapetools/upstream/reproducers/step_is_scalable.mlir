// kind: wrong-value
// upstream: not found
// call: [] -> [[true, true, false, false]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main() -> vector<[2]xi1> {
  %s = vector.step : vector<[2]xindex>
  %k = arith.constant dense<2> : vector<[2]xindex>
  %r = arith.cmpi ult, %s, %k : vector<[2]xindex>
  return %r : vector<[2]xi1>
}

// -----

// near miss
func.func @main() -> vector<2xi1> {
  %s = vector.step : vector<2xindex>
  %k = arith.constant dense<2> : vector<2xindex>
  %r = arith.cmpi ult, %s, %k : vector<2xindex>
  return %r : vector<2xi1>
}
