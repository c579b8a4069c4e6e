// kind: wrong-value
// upstream: fixed in #212751
// call: [-0.0, 2.0] -> [0.0]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %s = complex.add %z, %zero : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}

// -----

// call: [-0.0, 2.0] -> [0.0]
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %zero = complex.constant [-0.0 : f32, 0.0 : f32] : complex<f32>
  %s = complex.sub %z, %zero : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}

// -----

// near miss
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %zero = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
  %s = complex.add %z, %zero : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}

// -----

// near miss
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %s = complex.sub %z, %zero : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}

// -----

// near miss
func.func @main(%re: f32, %im: f32) -> f32 {
  %z = complex.create %re, %im : complex<f32>
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %s = complex.add %z, %zero fastmath<nsz> : complex<f32>
  %r = complex.re %s : complex<f32>
  return %r : f32
}
