// kind: crash
// upstream: not found
// call: [1, 11] -> [11]
func.func @main(%a: vector<i32>, %b: vector<i32>) -> i32 {
  %v = vector.shuffle %a, %b [1, 0] : vector<i32>, vector<i32>
  %r = vector.extract %v[0] : i32 from vector<2xi32>
  return %r : i32
}

// -----

// near miss
func.func @main(%a: vector<1xi32>, %b: vector<1xi32>) -> i32 {
  %v = vector.shuffle %a, %b [1, 0] : vector<1xi32>, vector<1xi32>
  %r = vector.extract %v[0] : i32 from vector<2xi32>
  return %r : i32
}
