// kind: crash
// upstream: reported in #224353
// call: [] -> [3.0]
func.func @main() -> f6E2M3FN {
  %c = arith.constant 2.25 : f6E2M3FN
  %r = math.ceil %c : f6E2M3FN
  return %r : f6E2M3FN
}

// -----

// call: [] -> [2.0]
func.func @main() -> f8E3M4 {
  %c = arith.constant 2.25 : f8E3M4
  %r = math.floor %c : f8E3M4
  return %r : f8E3M4
}

// -----

// near miss
func.func @main() -> f8E4M3 {
  %c = arith.constant 2.25 : f8E4M3
  %r = math.floor %c : f8E4M3
  return %r : f8E4M3
}
