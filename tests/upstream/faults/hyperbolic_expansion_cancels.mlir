// pass: math-expand-ops
// rule: math.sinh, math.tanh, math.asinh, math.atanh
// fault: The expansions add or subtract numbers near 1, so that the result for a small operand is 0.
// kind: wrong-value
// upstream: not found
// call: [1e-10] -> [1.000000013351432e-10]
func.func @main(%x: f32) -> f32 {
  %r = math.sinh %x : f32
  return %r : f32
}
