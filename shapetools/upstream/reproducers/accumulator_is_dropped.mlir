// kind: wrong-value
// upstream: not found
// call: [[1, 2], [10, 20]] -> [[11, 22]]
func.func @main(%v: vector<2xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %v, %acc [] : vector<2xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// near miss
func.func @main(%v: vector<2x2xi32>, %acc: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = vector.multi_reduction <add>, %v, %acc [] : vector<2x2xi32> to vector<2x2xi32>
  return %r : vector<2x2xi32>
}
