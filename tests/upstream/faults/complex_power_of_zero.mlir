// pass: convert-complex-to-standard
// rule: complex.pow
// fault: The lowering gives NaN for a power of zero whose exponent has an imaginary part.
// kind: wrong-value
// upstream: not found
// call: [2.0, 1.0] -> [0.0]
func.func @main(%re: f32, %im: f32) -> f32 {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %z = complex.create %re, %im : complex<f32>
  %w = complex.pow %zero, %z : complex<f32>
  %r = complex.re %w : complex<f32>
  return %r : f32
}
