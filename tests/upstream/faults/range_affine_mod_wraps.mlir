// pass: int-range-optimizations
// kind: crash
// upstream: fixed in #188842
// fault: The range of an affine mod is taken from the remainders of the dividend's two ends, though a multiple of the divisor lies between them.
// call: [1] -> [0]
func.func @main(%x: index) -> index {
  %c2 = arith.constant 2 : index
  %small = arith.minui %x, %c2 : index
  %r = affine.apply affine_map<()[s] -> ((s + 4) mod 5)>()[%small]
  return %r : index
}
