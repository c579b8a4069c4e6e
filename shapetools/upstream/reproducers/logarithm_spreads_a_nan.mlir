// kind: wrong-value
// upstream: reported in #221384
// stays: complex.log
func.func @main(%z: complex<f32>) -> complex<f32> {
  %l = complex.log %z : complex<f32>
  %r = complex.exp %l : complex<f32>
  return %r : complex<f32>
}

// -----

// near miss
func.func @main(%z: complex<f32>) -> complex<f32> {
  %l = complex.log %z : complex<f32>
  %r = complex.exp %l fastmath<fast> : complex<f32>
  return %r : complex<f32>
}
