// kind: wrong-value
// upstream: fixed in #212781
// call: [0.0, 4.0] -> [-2.2831853]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %e = complex.exp %z : complex<f32>
  %l = complex.log %e : complex<f32>
  %r = complex.im %l : complex<f32>
  return %r : f32
}

// -----

// near miss
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %e = complex.log %z : complex<f32>
  %l = complex.exp %e fastmath<nnan,ninf> : complex<f32>
  %r = complex.im %l : complex<f32>
  return %r : f32
}
