// kind: wrong-value
// upstream: not found
// call: [-0.0, -2.0] -> [0.0]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %s = complex.mul %z, %one : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}

// -----

// call: [-0.0, 2.0] -> [0.0]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %s = complex.div %z, %one : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}

// -----

// near miss
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %s = complex.mul %z, %one fastmath<fast> : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}
