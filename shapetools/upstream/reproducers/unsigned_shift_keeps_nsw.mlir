// kind: wrong-value
// upstream: not found
// call: [-1] -> [-1]
func.func @main(%x: i64) -> i32 {
  %half = arith.constant 32 : i64
  %high = arith.shrsi %x, %half : i64
  %r = arith.trunci %high overflow<nsw> : i64 to i32
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i64) -> i32 {
  %half = arith.constant 32 : i64
  %high = arith.shrsi %x, %half : i64
  %r = arith.trunci %high overflow<nuw> : i64 to i32
  return %r : i32
}
