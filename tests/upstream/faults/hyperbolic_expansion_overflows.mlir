// pass: math-expand-ops
// rule: math.acosh, math.asinh, math.cosh
// fault: The expansions overflow on the way, in a square or an exponential, though the result is finite.
// kind: wrong-value
// upstream: not found
// call: [1e+20] -> [46.744850158691406]
func.func @main(%x: f32) -> f32 {
  %r = math.acosh %x : f32
  return %r : f32
}
