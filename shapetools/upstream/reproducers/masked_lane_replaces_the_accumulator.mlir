// kind: wrong-value
// upstream: not found
// call: [[5], 10, [false]] -> [10]
func.func @main(%v: vector<1xi32>, %acc: i32, %mask: vector<1xi1>) -> i32 {
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [0] : vector<1xi32> to i32 } : vector<1xi1> -> i32
  return %r : i32
}

// -----

// near miss
func.func @main(%v: vector<1xi32>, %acc: i32) -> i32 {
  %r = vector.multi_reduction <add>, %v, %acc [0] : vector<1xi32> to i32
  return %r : i32
}
