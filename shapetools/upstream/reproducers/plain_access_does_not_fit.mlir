// kind: invalid-ir
// upstream: not found
// call: [[1, 2, 3, 4, 5, 6]] -> [[1, 3]]
func.func @main(%m: memref<6xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<true> : vector<2xi1>
  %p = arith.constant dense<0> : vector<2xi32>
  %s = memref.subview %m[0] [3] [2] : memref<6xi32> to memref<3xi32, strided<[2]>>
  %r = vector.maskedload %s[%c0], %mask, %p : memref<3xi32, strided<[2]>>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// call: [[1, 2, 3, 4, 5, 6]] -> [[[1, 2]]]
func.func @main(%m: memref<6xi32>) -> vector<1x2xi32> {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<true> : vector<1x2xi1>
  %p = arith.constant dense<0> : vector<1x2xi32>
  %r = vector.maskedload %m[%c0], %mask, %p : memref<6xi32>, vector<1x2xi1>, vector<1x2xi32> into vector<1x2xi32>
  return %r : vector<1x2xi32>
}

// -----

// near miss
func.func @main(%m: memref<6xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<true> : vector<2xi1>
  %p = arith.constant dense<0> : vector<2xi32>
  %r = vector.maskedload %m[%c0], %mask, %p : memref<6xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}
