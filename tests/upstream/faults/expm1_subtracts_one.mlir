// pass: convert-math-to-llvm
// rule: math.expm1
// fault: The lowering computes exp(x) - 1, which is 0 for a small x.
// kind: wrong-value
// upstream: not found
// known
// call: [1e-20] -> [1e-20]
func.func @main(%x: f64) -> f64 {
  %r = math.expm1 %x : f64
  return %r : f64
}
