// pass: convert-vector-to-llvm
// rule: MaterializeTransferMask
// fault: Masks only the lanes past the end, so a lane before the start is read from memory and not padded.
// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3, 4], -1] -> [[-7, 2]]
func.func @main(%m: memref<4xi32>, %i: index) -> vector<2xi32> {
  %pad = arith.constant -7 : i32
  %s = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  %r = vector.transfer_read %s[%i], %pad : memref<3xi32, strided<[1], offset: 1>>, vector<2xi32>
  return %r : vector<2xi32>
}
