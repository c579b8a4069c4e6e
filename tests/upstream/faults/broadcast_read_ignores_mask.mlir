// pass: convert-vector-to-scf
// rule: TransferOp1dConversion
// fault: Ignores the mask of a read that repeats one element.
// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3], [false]] -> [[-7, -7]]
func.func @main(%m: memref<3xi32>, %mask: vector<1xi1>) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %m[%c1], %pad, %mask {permutation_map = affine_map<(i) -> (0)>} : memref<3xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
