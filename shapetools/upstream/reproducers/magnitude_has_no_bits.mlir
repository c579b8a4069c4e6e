// kind: crash
// upstream: not found
func.func @main() -> i0 {
  %c = arith.constant 0 : i0
  %r = math.absi %c : i0
  return %r : i0
}

// -----

// near miss
func.func @main() -> i2 {
  %c = arith.constant -1 : i2
  %r = math.absi %c : i2
  return %r : i2
}
