// pass: convert-vector-to-scf{full-unroll}
// rule: UnrollTransferReadConversion
// fault: Inserts the rows into the destination of the read's user, before that destination is defined.
// kind: invalid-ir
// upstream: not found
// call: [[[1, 2], [3, 4]], [[11, 12], [13, 14]]] -> [[[[11, 12], [13, 14]], [[3, 4], [-7, -7]]]]
func.func @main(%m: memref<2x2xi32>, %x: vector<2x2xi32>) -> vector<2x2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -7 : i32
  %v = vector.transfer_read %m[%c1, %c0], %pad : memref<2x2xi32>, vector<2x2xi32>
  %d = vector.broadcast %x : vector<2x2xi32> to vector<2x2x2xi32>
  %r = vector.insert %v, %d[1] : vector<2x2xi32> into vector<2x2x2xi32>
  return %r : vector<2x2x2xi32>
}
