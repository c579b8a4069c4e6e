// pass: convert-vector-to-llvm
// rule: vector.gather, vector.scatter
// fault: Sign-extends indices of an unsigned type.
// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3, 4, 5], [true, true], [8, 9]] -> [[5, 2]]
func.func @main(%m: memref<5xi32>, %mask: vector<2xi1>, %p: vector<2xi32>) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %i = arith.constant dense<[3, 0]> : vector<2xui2>
  %r = vector.gather %m[%c1] [%i], %mask, %p : memref<5xi32>, vector<2xui2>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}
