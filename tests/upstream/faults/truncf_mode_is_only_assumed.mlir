// pass: convert-to-llvm
// rule: arith.truncf
// fault: The lowering passes the rounding mode to an intrinsic that only assumes that mode, and nothing sets it.
// kind: wrong-value
// upstream: reported in #96815
// call: [0.1] -> [-5.960464483090178e-09]
func.func @main(%x: f64) -> f64 {
  %narrow = arith.truncf %x downward : f64 to f32
  %wide = arith.extf %narrow : f32 to f64
  %r = arith.subf %wide, %x : f64
  return %r : f64
}
