// kind: crash
// upstream: fixed in #179684
// call: [] -> [true]
func.func @main() -> i1 {
  %a = arith.constant 1 : i1
  %b = arith.constant 0 : i1
  %r = math.ipowi %a, %b : i1
  return %r : i1
}

// -----

// near miss
func.func @main() -> i2 {
  %a = arith.constant 1 : i2
  %b = arith.constant 0 : i2
  %r = math.ipowi %a, %b : i2
  return %r : i2
}
