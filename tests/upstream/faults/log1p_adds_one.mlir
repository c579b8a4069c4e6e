// pass: convert-to-llvm
// rule: math.log1p
// fault: The lowering computes log(1 + x), which is 0 for a small x, and this pass has no option against it.
// kind: wrong-value
// upstream: not found
// call: [1e-20] -> [1e-20]
func.func @main(%x: f64) -> f64 {
  %r = math.log1p %x : f64
  return %r : f64
}
