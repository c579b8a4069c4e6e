// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3, 4, 5, 6], [true, false, false, true], [11, 12, 13, 14]] -> [[3, 12, 13, 2]]
func.func @main(%m: memref<6xi32>, %mask: vector<4xi1>, %p: vector<4xi32>) -> vector<4xi32> {
  %c2 = arith.constant 2 : index
  %i = arith.constant dense<[0, 1, -2, -1]> : vector<4xi2>
  %r = vector.gather %m[%c2] [%i], %mask, %p : memref<6xi32>, vector<4xi2>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}

// -----

// near miss
func.func @main(%m: memref<6xi32>, %mask: vector<4xi1>, %p: vector<4xi32>) -> vector<4xi32> {
  %c2 = arith.constant 2 : index
  %i = arith.constant dense<[0, 1, 2, 3]> : vector<4xi3>
  %r = vector.gather %m[%c2] [%i], %mask, %p : memref<6xi32>, vector<4xi3>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}
