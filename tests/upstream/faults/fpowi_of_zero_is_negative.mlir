// pass: math-expand-ops
// rule: math.fpowi
// fault: The expansion tests for -0.0 with a comparison that +0.0 passes too, so a negative power of +0.0 is -inf.
// kind: wrong-value
// upstream: not found
// call: [0.0] -> [true]
func.func @main(%x: f32) -> i1 {
  %n = arith.constant -1 : i32
  %power = math.fpowi %x, %n : f32, i32
  %r = arith.cmpf ogt, %power, %x : f32
  return %r : i1
}
