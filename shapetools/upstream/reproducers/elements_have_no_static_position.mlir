// kind: invalid-ir
// upstream: not found
// call: [[[1, 2], [3, 4]], 1, 1] -> [[3, 4]]
func.func @main(%a: vector<2x2xi32>, %i: index, %j: index) -> vector<2xi32> {
  %x = vector.extract %a[%i, 0] : i32 from vector<2x2xi32>
  %y = vector.extract %a[%j, 1] : i32 from vector<2x2xi32>
  %r = vector.from_elements %x, %y : vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// call: [[[1], [2]]] -> [[1, 2]]
func.func @main(%a: vector<2x1xi32>) -> vector<2xi32> {
  %x = vector.extract %a[0] : i32 from vector<2x1xi32>
  %y = vector.extract %a[1] : i32 from vector<2x1xi32>
  %r = vector.from_elements %x, %y : vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// near miss
func.func @main(%a: vector<2x2xi32>) -> vector<2xi32> {
  %x = vector.extract %a[1, 0] : i32 from vector<2x2xi32>
  %y = vector.extract %a[1, 1] : i32 from vector<2x2xi32>
  %r = vector.from_elements %x, %y : vector<2xi32>
  return %r : vector<2xi32>
}
