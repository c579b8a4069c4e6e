// kind: wrong-value
// upstream: not found
// call: [16842753] -> [16777216.0]
func.func @main(%x: i32) -> bf16 {
  %wide = arith.uitofp %x : i32 to f32
  %r = arith.truncf %wide : f32 to bf16
  return %r : bf16
}

// -----

// call: [1152921573326323713] -> [0]
func.func @main(%x: i64) -> i32 {
  %wide = arith.sitofp %x : i64 to f64
  %narrow = arith.truncf %wide : f64 to f32
  %bits = arith.bitcast %narrow : f32 to i32
  %one = arith.constant 1 : i32
  %r = arith.andi %bits, %one : i32
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i32) -> f32 {
  %wide = arith.sitofp %x : i32 to f64
  %r = arith.truncf %wide : f64 to f32
  return %r : f32
}

// -----

// near miss
func.func @main(%x: i32) -> f16 {
  %wide = arith.sitofp %x : i32 to f32
  %r = arith.truncf %wide : f32 to f16
  return %r : f16
}
