// pass: lower-affine
// rule: AffineParallelLowering
// fault: It builds a constant from the identity of a reduction, which the kind `assign` does not have.
// kind: crash
// upstream: fixed in #186189
// call: [7] -> [7]
func.func @main(%x: i32) -> i32 {
  %r = affine.parallel (%i) = (0) to (1) reduce ("assign") -> i32 {
    affine.yield %x : i32
  }
  return %r : i32
}
