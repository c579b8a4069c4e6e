// pass: math-expand-ops
// rule: math.fma
// fault: The expansion rounds the product before it adds, though the op is defined as fused.
// kind: wrong-value
// upstream: not found
// call: [4097.0, 4097.0, -16785408.0] -> [1.0]
func.func @main(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = math.fma %x, %y, %z : f32
  return %r : f32
}
