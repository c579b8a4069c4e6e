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

// near miss
func.func @main(%x: i0) -> i0 {
  %c = arith.constant 0 : i0
  %r = arith.maxsi %x, %x : i0
  return %r : i0
}
