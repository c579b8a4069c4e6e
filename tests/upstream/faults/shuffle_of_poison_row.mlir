// pass: convert-vector-to-llvm
// rule: vector.shuffle
// fault: Takes the poison index -1 for the number of a row.
// kind: invalid-ir
// upstream: not found
// call: [[[1, 2], [3, 4]]] -> [[3, 4]]
func.func @main(%a: vector<2x2xi32>) -> vector<2xi32> {
  %s = vector.shuffle %a, %a [3, -1] : vector<2x2xi32>, vector<2x2xi32>
  %r = vector.extract %s[0] : vector<2xi32> from vector<2x2xi32>
  return %r : vector<2xi32>
}
