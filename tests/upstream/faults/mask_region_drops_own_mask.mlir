// pass: func.func(lower-vector-mask)
// kind: wrong-value
// upstream: reported in #225244
// fault: Puts the mask of the vector.mask in place of the own mask of a read or a write, and does not intersect the two.
// call: [[1, 2, 3], 1, 2] -> [[1, -1, -1]]
func.func @main(%m: memref<3xi32>, %few: index, %many: index) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %own = vector.create_mask %few : vector<3xi1>
  %around = vector.create_mask %many : vector<3xi1>
  %v = vector.mask %around { vector.transfer_read %m[%c0], %pad, %own {in_bounds = [true]} : memref<3xi32>, vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  return %v : vector<3xi32>
}
