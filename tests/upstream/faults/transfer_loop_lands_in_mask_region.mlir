// pass: convert-vector-to-scf
// rule: PrepareTransferReadConversion
// fault: Builds the loop over the rows of a transfer inside the vector.mask, which can hold only one op.
// kind: invalid-ir
// upstream: reported in #221307
// call: [[[1, 2], [3, 4]], [[true, false], [false, true]]] -> [[[1, -7], [-7, 4]]]
func.func @main(%m: memref<2x2xi32>, %mask: vector<2x2xi1>) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %r = vector.mask %mask { vector.transfer_read %m[%c0, %c0], %pad : memref<2x2xi32>, vector<2x2xi32> } : vector<2x2xi1> -> vector<2x2xi32>
  return %r : vector<2x2xi32>
}
