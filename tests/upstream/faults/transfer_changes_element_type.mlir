// pass: convert-vector-to-scf
// rule: TransferOp1dConversion
// fault: Loads the lanes of a transfer one by one, though they do not have the memref's element type.
// kind: invalid-ir
// upstream: not found
// refused: changes the element type
func.func @main(%m: memref<2x2xi16>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %p = arith.constant 0 : i16
  %r = vector.transfer_read %m[%c0, %c0], %p {permutation_map = affine_map<(i, j) -> (i)>} : memref<2x2xi16>, vector<2xi32>
  return %r : vector<2xi32>
}
