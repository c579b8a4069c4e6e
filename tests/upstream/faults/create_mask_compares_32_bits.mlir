// pass: convert-vector-to-llvm
// rule: vector.create_mask
// fault: Truncates the bound of the mask to 32 bits.
// kind: wrong-value
// upstream: reported in #113689
// known
// call: [4294967296] -> [[true, true]]
func.func @main(%n: index) -> vector<2xi1> {
  %r = vector.create_mask %n : vector<2xi1>
  return %r : vector<2xi1>
}
