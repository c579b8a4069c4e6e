// pass: arith-expand{include-f8e8m0}
// kind: wrong-value
// upstream: reported in #215295
// fault: F8E8M0TruncFOpConverter keeps the exponent bits and so rounds down, though the default rounding is to the nearest.
// call: [7.5] -> [8.0]
// refused: no pass of the pipeline lowers
func.func @main(%x: f32) -> f32 {
  %s = arith.truncf %x : f32 to f8E8M0FNU
  %r = arith.extf %s : f8E8M0FNU to f32
  return %r : f32
}
