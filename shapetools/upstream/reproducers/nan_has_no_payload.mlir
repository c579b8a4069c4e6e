// kind: wrong-value
// upstream: fixed in #214919
// call: [1.0] -> [true]
func.func @main(%x: f64) -> i1 {
  %nan = arith.constant 0xFF : f8E8M0FNU
  %wide = arith.extf %nan : f8E8M0FNU to f64
  %scaled = arith.mulf %x, %wide : f64
  %r = math.isnan %scaled : f64
  return %r : i1
}

// -----

// near miss
func.func @main() -> f64 {
  %c = arith.constant 4.0 : f8E8M0FNU
  %r = arith.extf %c : f8E8M0FNU to f64
  return %r : f64
}
