// kind: wrong-value
// upstream: not found
// call: [[5], [false]] -> [0]
func.func @main(%v: vector<1xi32>, %mask: vector<1xi1>) -> i32 {
  %r = vector.mask %mask { vector.reduction <add>, %v : vector<1xi32> into i32 } : vector<1xi1> -> i32
  return %r : i32
}

// -----

// near miss
func.func @main(%v: vector<1xi32>) -> i32 {
  %r = vector.reduction <add>, %v : vector<1xi32> into i32
  return %r : i32
}
