// pass: convert-math-to-llvm
// rule: math.isnan, math.isfinite, math.sincos
// fault: The lowering hands an array of vectors to an intrinsic, and does not unroll it.
// kind: invalid-ir
// upstream: not found
// call: [[[1.0, 2.0], [3.0, 4.0]]] -> [[[false, false], [false, false]]]
func.func @main(%x: vector<2x2xf32>) -> vector<2x2xi1> {
  %r = math.isnan %x : vector<2x2xf32>
  return %r : vector<2x2xi1>
}
