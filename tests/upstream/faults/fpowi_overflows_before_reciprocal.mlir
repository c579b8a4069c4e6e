// pass: convert-math-to-funcs
// rule: math.fpowi
// fault: A negative power is the reciprocal of the positive power, which overflows where the result is subnormal.
// kind: wrong-value
// upstream: not found
// call: [2.0, -16] -> [1.52587890625e-05]
func.func @main(%x: f16, %n: i32) -> f16 {
  %r = math.fpowi %x, %n : f16, i32
  return %r : f16
}
