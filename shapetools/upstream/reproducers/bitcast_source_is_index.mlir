// kind: crash
// upstream: fixed in #183572
// call: [] -> [[3, 0]]
func.func @main() -> vector<2xi32> {
  %k = arith.constant dense<3> : vector<1xindex>
  %r = vector.bitcast %k : vector<1xindex> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// near miss
func.func @main() -> vector<1xi64> {
  %k = arith.constant dense<3> : vector<2xi32>
  %r = vector.bitcast %k : vector<2xi32> to vector<1xi64>
  return %r : vector<1xi64>
}
