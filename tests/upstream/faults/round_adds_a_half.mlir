// pass: math-expand-ops
// rule: math.round
// fault: The expansion adds 0.5 and truncates, but the sum is rounded up to 1 for the float just below 0.5.
// kind: wrong-value
// upstream: not found
// call: [0.49999997] -> [0.0]
func.func @main(%x: f32) -> f32 {
  %r = math.round %x : f32
  return %r : f32
}
