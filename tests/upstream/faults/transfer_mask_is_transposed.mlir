// pass: convert-vector-to-scf
// rule: TransferOpConversion
// fault: Takes the mask's first dimension for the vector's, though the permutation map swaps them.
// kind: wrong-value
// upstream: reported in #144889
// call: [[[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]], [[13, 14, 15], [16, 17, 18]]], [[true, true], [false, false]]] -> [[[4, -7], [5, -7]]]
func.func @main(%m: memref<3x2x3xi32>, %mask: vector<2x2xi1>) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %m[%c0, %c1, %c0], %pad, %mask {permutation_map = affine_map<(i, j, k) -> (k, i)>} : memref<3x2x3xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}
