// pass: one-shot-bufferize
// rule: vector.transfer_write
// fault: Gives a masked write a new buffer without the elements that the write should keep.
// kind: wrong-value
// upstream: not found
// known
// call: [[1, 2], [8, 9], [true, false]] -> [[8, 2]]
func.func @main(%t: tensor<2xi32>, %v: vector<2xi32>, %mask: vector<2xi1>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_write %v, %t[%c0], %mask {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  return %r : tensor<2xi32>
}
