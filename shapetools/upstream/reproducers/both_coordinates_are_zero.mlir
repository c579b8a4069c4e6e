// kind: wrong-value
// upstream: not found
// call: [] -> [3.1415927]
func.func @main() -> f32 {
  %y = arith.constant 0.0 : f32
  %x = arith.constant -0.0 : f32
  %r = math.atan2 %y, %x : f32
  return %r : f32
}

// -----

// near miss
func.func @main() -> f32 {
  %y = arith.constant 0.0 : f32
  %x = arith.constant 1.0 : f32
  %r = math.atan2 %y, %x : f32
  return %r : f32
}
