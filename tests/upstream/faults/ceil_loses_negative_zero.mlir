// pass: math-expand-ops
// kind: wrong-value
// upstream: reported in #218111
// fault: The expansion of math.ceil adds +0.0 to the truncated value, so a result of -0.0 becomes +0.0.
// call: [-0.75] -> [-0.0]
func.func @main(%x: f32) -> f32 {
  %r = math.ceil %x : f32
  return %r : f32
}
