// pass: convert-complex-to-standard
// rule: complex.sin
// fault: The lowering subtracts two exponentials, so that the sine of a small imaginary number is 0.
// kind: wrong-value
// upstream: not found
// call: [0.0, 1e-10] -> [1.000000013351432e-10]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %w = complex.sin %z : complex<f32>
  %r = complex.im %w : complex<f32>
  return %r : f32
}
