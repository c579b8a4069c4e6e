// pass: math-expand-ops
// rule: math.powf
// fault: A power of 0.5 becomes a square root, which differs at -0.0 and -inf.
// kind: wrong-value
// upstream: not found
// call: [-0.0] -> [0.0]
func.func @main(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %r = math.powf %x, %half : f32
  return %r : f32
}
