// pass: convert-vector-to-llvm
// rule: BroadcastOpLowering
// fault: Fills the rows of a scalable dimension as if vscale were 1.
// kind: wrong-value
// upstream: fixed in #212197
// refused: scalable
// call: [[1, 2], 1] -> [[[2, 4], [2, 4]]]
func.func @main(%a: vector<2xi32>, %i: index) -> vector<[1]x2xi32> {
  %v = vector.broadcast %a : vector<2xi32> to vector<[1]x2xi32>
  %r = arith.addi %v, %v : vector<[1]x2xi32>
  return %r : vector<[1]x2xi32>
}
