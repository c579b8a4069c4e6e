// pass: math-expand-ops
// rule: math.clampf
// fault: The expansion takes the minimum with the lower bound and the maximum with the upper bound.
// kind: wrong-value
// upstream: fixed in #175012
// known
// call: [1.5, 1.0, 2.0] -> [1.5]
func.func @main(%x: f32, %low: f32, %high: f32) -> f32 {
  %r = math.clampf %x to [%low, %high] : f32
  return %r : f32
}
