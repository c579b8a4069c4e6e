// pass: convert-vector-to-llvm
// rule: MaterializeTransferMask
// fault: Builds the mask for the bounds inside the vector.mask, which can hold only one op.
// kind: invalid-ir
// upstream: not found
// call: [[1, 2, 3], 1, [true, false]] -> [[2, -7]]
func.func @main(%m: memref<3xi32>, %i: index, %mask: vector<2xi1>) -> vector<2xi32> {
  %pad = arith.constant -7 : i32
  %r = vector.mask %mask { vector.transfer_read %m[%i], %pad : memref<3xi32>, vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
