// pass: convert-complex-to-standard
// rule: complex.sqrt, complex.tanh
// fault: The lowering puts the op's ninf on a comparison with infinity, which gives poison for every operand.
// kind: wrong-value
// upstream: not found
// call: [60.0, 1.0] -> [1.0]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %w = complex.tanh %z fastmath<ninf> : complex<f32>
  %r = complex.re %w : complex<f32>
  return %r : f32
}
