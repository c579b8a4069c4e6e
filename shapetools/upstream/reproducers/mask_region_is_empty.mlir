// kind: crash
// upstream: fixed in #183781
// call: [[1, 2], [11, 12]] -> [[1, 2]]
func.func @main(%a: vector<2xi32>, %p: vector<2xi32>) -> vector<2xi32> {
  %mask = arith.constant dense<true> : vector<2xi1>
  %r = vector.mask %mask, %p { vector.yield %a : vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// near miss
func.func @main(%a: vector<2xi32>) -> i32 {
  %mask = arith.constant dense<true> : vector<2xi1>
  %r = vector.mask %mask { vector.reduction <add>, %a : vector<2xi32> into i32 } : vector<2xi1> -> i32
  return %r : i32
}
