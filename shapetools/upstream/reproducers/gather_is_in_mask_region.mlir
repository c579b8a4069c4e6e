// kind: invalid-ir
// upstream: not found
// call: [[1, 2, 3], [true, false], [11, 12], 1] -> [1]
func.func @main(%m: memref<3xi32>, %mask: vector<2xi1>, %p: vector<2xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %i = vector.step : vector<2xindex>
  %outer = vector.create_mask %n : vector<2xi1>
  %g = vector.mask %outer { vector.gather %m[%c0] [%i], %mask, %p : memref<3xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  %r = vector.extract %g[0] : i32 from vector<2xi32>
  return %r : i32
}

// -----

// near miss
func.func @main(%m: memref<6xi32>, %mask: vector<4xi1>, %p: vector<4xi32>) -> vector<4xi32> {
  %c2 = arith.constant 2 : index
  %i = arith.constant dense<[0, 1, 2, 3]> : vector<4xi3>
  %r = vector.gather %m[%c2] [%i], %mask, %p : memref<6xi32>, vector<4xi3>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}
