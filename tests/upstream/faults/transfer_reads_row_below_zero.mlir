// pass: convert-vector-to-scf
// kind: wrong-value
// upstream: reported in #223258
// fault: The bounds check of a transfer's row has no lower bound, so row -1 is read from memory and not padded.
// call: [[[1, 2], [3, 4], [5, 6]], -1] -> [[[-7, -7], [3, 4]]]
func.func @main(%m: memref<3x2xi32>, %row: index) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %tail = memref.subview %m[1, 0] [2, 2] [1, 1] : memref<3x2xi32> to memref<2x2xi32, strided<[2, 1], offset: 2>>
  %v = vector.transfer_read %tail[%row, %c0], %pad {in_bounds = [false, true]} : memref<2x2xi32, strided<[2, 1], offset: 2>>, vector<2x2xi32>
  return %v : vector<2x2xi32>
}
