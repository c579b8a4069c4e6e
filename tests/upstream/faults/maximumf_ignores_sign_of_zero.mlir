// pass: arith-expand
// rule: arith.maximumf
// fault: The expansion gives the second operand if the two compare equal, and so does not order -0.0 below +0.0.
// kind: wrong-value
// upstream: not found
// known
// call: [0.0, -0.0] -> [0.0]
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = arith.maximumf %x, %y : f32
  return %r : f32
}
