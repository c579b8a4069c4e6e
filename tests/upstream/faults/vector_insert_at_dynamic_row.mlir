// pass: convert-vector-to-llvm
// rule: vector.insert
// fault: Aborts on a row whose position is not constant.
// kind: crash
// upstream: fixed in #183783
// call: [[[1, 2], [3, 4]], [11, 12], 1] -> [[[1, 2], [11, 12]]]
func.func @main(%a: vector<2x2xi32>, %x: vector<2xi32>, %i: index) -> vector<2x2xi32> {
  %r = vector.insert %x, %a[%i] : vector<2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}
