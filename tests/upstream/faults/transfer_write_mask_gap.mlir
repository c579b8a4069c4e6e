// pass: convert-vector-to-scf
// kind: invalid-ir
// upstream: reported in #144893
// fault: TransferWriteNonPermutationLowering appends the missing dimension to the mask, though it lies between the two that are written.
// call: [[[[0, 0, 0]], [[0, 0, 0]]], [[1, 2, 3], [4, 5, 6]], 2, 1] -> [4]
func.func @main(%m: memref<2x1x3xi32>, %v: vector<2x3xi32>, %a: index, %b: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mask = vector.create_mask %a, %b : vector<2x3xi1>
  vector.transfer_write %v, %m[%c0, %c0, %c0], %mask {in_bounds = [true, true], permutation_map = affine_map<(i, j, k) -> (i, k)>} : vector<2x3xi32>, memref<2x1x3xi32>
  %r = memref.load %m[%c1, %c0, %c0] : memref<2x1x3xi32>
  return %r : i32
}
