// kind: crash
// upstream: fixed in #186383
// call: [1, 11] -> [11]
func.func @main(%a: i32, %b: i32) -> i32 {
  %v = vector.from_elements %a, %b : vector<2x1xi32>
  %r = vector.extract %v[1] : i32 from vector<2x1xi32>
  return %r : i32
}

// -----

// near miss
func.func @main(%a: i32, %b: i32) -> i32 {
  %v = vector.from_elements %a, %b : vector<2x1xi32>
  %r = vector.extract %v[1, 0] : i32 from vector<2x1xi32>
  return %r : i32
}
