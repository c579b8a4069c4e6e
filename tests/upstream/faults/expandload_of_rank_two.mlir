// pass: convert-vector-to-llvm
// rule: vector.expandload, vector.compressstore
// fault: Hands an array of rows to an intrinsic that takes one vector.
// kind: invalid-ir
// upstream: not found
// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[true, false], [false, true]], [[11, 12], [13, 14]]] -> [[[1, 12], [13, 4]]]
func.func @main(%m: memref<3x3xi32>, %mask: vector<2x2xi1>, %p: vector<2x2xi32>) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.expandload %m[%c0, %c0], %mask, %p : memref<3x3xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}
