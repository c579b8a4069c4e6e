// kind: wrong-value
// upstream: not found
// call: [65537] -> [1]
func.func @main(%x: i32) -> i8 {
  %low = arith.trunci %x : i32 to i16
  %r = arith.trunci %low overflow<nuw> : i16 to i8
  return %r : i8
}

// -----

// call: [65535] -> [-1]
func.func @main(%x: i32) -> i8 {
  %low = arith.trunci %x overflow<nuw> : i32 to i16
  %r = arith.trunci %low overflow<nsw> : i16 to i8
  return %r : i8
}

// -----

// near miss
func.func @main(%x: i32) -> i8 {
  %low = arith.trunci %x overflow<nsw> : i32 to i16
  %r = arith.trunci %low overflow<nuw> : i16 to i8
  return %r : i8
}
