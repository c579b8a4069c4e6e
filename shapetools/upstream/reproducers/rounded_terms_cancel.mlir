// kind: wrong-value
// upstream: reported in #221384
// call: [1.0, 1e20] -> [0.0]
func.func @main(%a: f32, %b: f32) -> f32 {
  %z = complex.create %a, %a : complex<f32>
  %w = complex.create %b, %b : complex<f32>
  %sum = complex.add %z, %w : complex<f32>
  %back = complex.sub %sum, %w : complex<f32>
  %r = complex.re %back : complex<f32>
  return %r : f32
}

// -----

// near miss
func.func @main(%a: f32, %b: f32) -> f32 {
  %z = complex.create %a, %a : complex<f32>
  %w = complex.create %b, %b : complex<f32>
  %sum = complex.add %z, %w : complex<f32>
  %back = complex.sub %sum, %w fastmath<reassoc> : complex<f32>
  %r = complex.re %back : complex<f32>
  return %r : f32
}
