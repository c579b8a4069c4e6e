// pass: arith-expand{include-f8e8m0}
// rule: F8E8M0ExtFOpConverter
// fault: The expansion shifts the bits into the exponent of an f32, which makes 0.0 of 2^-127.
// kind: wrong-value
// upstream: not found
// call: [0] -> [5.877471754111438e-39]
// refused: no pass of the pipeline lowers
func.func @main(%bits: i8) -> f32 {
  %scale = arith.bitcast %bits : i8 to f8E8M0FNU
  %r = arith.extf %scale : f8E8M0FNU to f32
  return %r : f32
}
