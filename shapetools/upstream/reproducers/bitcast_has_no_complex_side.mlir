// kind: invalid-ir
// upstream: not found
// bottom-up
// call: [0] -> [0.0]
func.func @main(%x: i64) -> f64 {
  %same = complex.bitcast %x : i64 to i64
  %r = arith.bitcast %same : i64 to f64
  return %r : f64
}

// -----

// near miss
func.func @main(%z: complex<f32>) -> f64 {
  %bits = complex.bitcast %z : complex<f32> to i64
  %r = arith.bitcast %bits : i64 to f64
  return %r : f64
}
