// upstream: fixed in #181159
func.func @main() -> vector<2xindex> {
  %p = ub.poison : index
  %c = arith.constant dense<[1, 2]> : vector<2xindex>
  %r = vector.insert %p, %c [0] : index into vector<2xindex>
  return %r : vector<2xindex>
}

// -----

// near miss
func.func @main() -> vector<2xindex> {
  %p = arith.constant 7 : index
  %c = arith.constant dense<[1, 2]> : vector<2xindex>
  %r = vector.insert %p, %c [0] : index into vector<2xindex>
  return %r : vector<2xindex>
}
