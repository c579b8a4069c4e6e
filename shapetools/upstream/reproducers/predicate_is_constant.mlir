// kind: crash
// upstream: not found
// call: [3] -> [true]
func.func @main(%x: i8) -> i1 {
  %half = arith.constant 0.5 : f32
  %float = arith.sitofp %x : i8 to f32
  %r = arith.cmpf true, %float, %half : f32
  return %r : i1
}

// -----

// near miss
func.func @main(%x: i8) -> i1 {
  %half = arith.constant 0.5 : f32
  %float = arith.sitofp %x : i8 to f32
  %r = arith.cmpf olt, %float, %half : f32
  return %r : i1
}
