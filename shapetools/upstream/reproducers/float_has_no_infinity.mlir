// kind: crash
// upstream: fixed in #186191
func.func @main() -> f4E2M1FN {
  %infinity = arith.constant 0x7F800000 : f32
  %r = arith.truncf %infinity : f32 to f4E2M1FN
  return %r : f4E2M1FN
}

// -----

func.func @main() -> f6E3M2FN {
  %zero = arith.constant 0.0 : f6E3M2FN
  %one = arith.constant 1.0 : f6E3M2FN
  %r = arith.divf %one, %zero : f6E3M2FN
  return %r : f6E3M2FN
}

// -----

func.func @main() -> f4E2M1FN {
  %zero = arith.constant 0.0 : f4E2M1FN
  %r = arith.remf %zero, %zero : f4E2M1FN
  return %r : f4E2M1FN
}

// -----

// near miss
func.func @main() -> f4E2M1FN {
  %c = arith.constant 1.5 : f32
  %r = arith.truncf %c : f32 to f4E2M1FN
  return %r : f4E2M1FN
}
