// complex.add complex.sub complex.mul complex.div complex.pow complex.atan2
func.func @main(%x: complex<f32>, %y: complex<f32>) -> complex<f32> {
  %r = complex.add %x, %y : complex<f32>
  return %r : complex<f32>
}

// -----
// complex.neg complex.conj complex.sign complex.sqrt complex.rsqrt complex.exp complex.expm1 complex.log complex.log1p
func.func @main(%x: complex<f32>) -> complex<f32> {
  %r = complex.neg %x : complex<f32>
  return %r : complex<f32>
}

// -----
// complex.sin complex.cos complex.tan complex.tanh
func.func @main(%x: complex<f32>) -> complex<f32> {
  %r = complex.sin %x : complex<f32>
  return %r : complex<f32>
}

// -----
// complex.re complex.im complex.abs complex.angle
func.func @main(%x: complex<f32>) -> f32 {
  %r = complex.re %x : complex<f32>
  return %r : f32
}

// -----
// complex.eq complex.neq
func.func @main(%x: complex<f32>, %y: complex<f32>) -> i1 {
  %r = complex.eq %x, %y : complex<f32>
  return %r : i1
}

// -----
// complex.create
func.func @main(%x: f32, %y: f32) -> complex<f32> {
  %r = complex.create %x, %y : complex<f32>
  return %r : complex<f32>
}

// -----
// complex.constant
func.func @main(%x: complex<f32>) -> complex<f32> {
  %c = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %r = complex.mul %x, %c : complex<f32>
  return %r : complex<f32>
}

// -----
// complex.powi
func.func @main(%x: complex<f32>, %n: i32) -> complex<f32> {
  %r = complex.powi %x, %n : complex<f32>, i32
  return %r : complex<f32>
}

// -----
// complex.bitcast
func.func @main(%x: complex<f32>) -> i64 {
  %r = complex.bitcast %x : complex<f32> to i64
  return %r : i64
}

// -----
// complex.bitcast
func.func @main(%x: i64) -> complex<f32> {
  %r = complex.bitcast %x : i64 to complex<f32>
  return %r : complex<f32>
}
