// pass: int-range-optimizations
// rule: arith.trunci
// fault: The range analysis aborts when it asks for the sign bit of an i0.
// kind: crash
// upstream: reported in #179894
// refused: has no bits
func.func @main(%x: i8) -> i8 {
  %nothing = arith.trunci %x : i8 to i0
  %r = arith.extui %nothing : i0 to i8
  return %r : i8
}
