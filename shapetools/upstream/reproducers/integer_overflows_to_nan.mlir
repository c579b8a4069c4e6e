// kind: wrong-value
// upstream: not found
// call: [1000] -> [false]
func.func @main(%x: i32) -> i1 {
  %one = arith.constant 1.0 : f8E4M3FN
  %f = arith.sitofp %x : i32 to f8E4M3FN
  %r = arith.cmpf ogt, %f, %one : f8E4M3FN
  return %r : i1
}

// -----

// near miss
func.func @main(%x: i8) -> i1 {
  %one = arith.constant 1.0 : f8E4M3FN
  %f = arith.sitofp %x : i8 to f8E4M3FN
  %r = arith.cmpf ogt, %f, %one : f8E4M3FN
  return %r : i1
}
