// kind: crash
// upstream: fixed in #183589
func.func @main(%x: i0) -> i0 {
  %c = arith.constant 0 : i0
  %r = arith.maxsi %x, %c : i0
  return %r : i0
}

// -----

func.func @main(%x: i0) -> i0 {
  %c = arith.constant 0 : i0
  %r = arith.minsi %x, %c : i0
  return %r : i0
}

// -----

// call: [] -> [0]
func.func @main() -> i128 {
  %c = arith.constant 0 : i0
  %r = arith.extsi %c : i0 to i128
  return %r : i128
}

// -----

// call: [] -> [0.0]
func.func @main() -> f32 {
  %c = arith.constant 0 : i0
  %r = arith.uitofp %c : i0 to f32
  return %r : f32
}

// -----

func.func @main() -> i0 {
  %c = arith.constant 0.0 : f32
  %r = arith.fptosi %c : f32 to i0
  return %r : i0
}

// -----

// call: [0] -> [true]
func.func @main(%x: i0) -> i1 {
  %one = arith.constant 1.0 : f32
  %f = arith.sitofp %x : i0 to f32
  %r = arith.cmpf olt, %f, %one : f32
  return %r : i1
}

// -----

// near miss
func.func @main(%x: i0) -> i0 {
  %c = arith.constant 0 : i0
  %r = arith.maxsi %x, %x : i0
  return %r : i0
}
