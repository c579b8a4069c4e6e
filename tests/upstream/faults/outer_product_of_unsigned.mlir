// pass: convert-vector-to-llvm
// rule: OuterProductOpLowering
// fault: Multiplies signed or unsigned integers with arith.muli, which takes neither.
// kind: invalid-ir
// upstream: not found
// call: [[1, 2]] -> [[[1, 2], [2, 4]]]
func.func @main(%v: vector<2xui8>) -> vector<2x2xui8> {
  %r = vector.outerproduct %v, %v : vector<2xui8>, vector<2xui8>
  return %r : vector<2x2xui8>
}
