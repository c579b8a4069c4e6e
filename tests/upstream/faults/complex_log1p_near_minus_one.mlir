// pass: convert-complex-to-standard
// rule: complex.log1p
// fault: The lowering subtracts 1 from the size of 1 + z, so that the logarithm of a small size is -inf.
// kind: wrong-value
// upstream: not found
// call: [-1.0, 1e-10] -> [-23.025850296020508]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %w = complex.log1p %z : complex<f32>
  %r = complex.re %w : complex<f32>
  return %r : f32
}
