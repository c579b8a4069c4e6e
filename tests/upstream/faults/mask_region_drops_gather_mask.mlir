// pass: func.func(lower-vector-mask)
// kind: wrong-value
// upstream: reported in #225244
// fault: MaskedGatherOpPattern puts the mask of the vector.mask in place of the gather's own mask, and zeros in place of its pass-through.
// call: [[1, 2, 3], [2, 1, 0], 1, 3] -> [[3, -1, -1]]
func.func @main(%m: memref<3xi32>, %at: vector<3xi32>, %few: index, %many: index) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %else = arith.constant dense<-1> : vector<3xi32>
  %own = vector.create_mask %few : vector<3xi1>
  %around = vector.create_mask %many : vector<3xi1>
  %v = vector.mask %around { vector.gather %m[%c0] [%at], %own, %else : memref<3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  return %v : vector<3xi32>
}
