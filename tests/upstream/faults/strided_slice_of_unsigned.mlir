// pass: convert-vector-to-llvm
// rule: vector.extract_strided_slice, vector.shape_cast
// fault: Aborts on a slice of signed or unsigned integers.
// kind: crash
// upstream: not found
// call: [[[1, 2], [3, 4], [5, 6]]] -> [[[4], [6]]]
func.func @main(%v: vector<3x2xui8>) -> vector<2x1xui8> {
  %r = vector.extract_strided_slice %v {offsets = [1, 1], sizes = [2, 1], strides = [1, 1]} : vector<3x2xui8> to vector<2x1xui8>
  return %r : vector<2x1xui8>
}
