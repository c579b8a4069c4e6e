// pass: lower-affine
// rule: affine.apply
// fault: `ceildiv` negates the dividend, which wraps for -2^63.
// kind: wrong-value
// upstream: not found
// known
// call: [-9223372036854775808] -> [-2305843009213693952]
func.func @main(%x: index) -> index {
  %r = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%x)
  return %r : index
}
