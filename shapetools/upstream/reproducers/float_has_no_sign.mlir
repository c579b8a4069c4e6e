// kind: crash
// upstream: fixed in #216056
func.func @main() -> f8E8M0FNU {
  %c = arith.constant -4.0 : f16
  %r = arith.truncf %c : f16 to f8E8M0FNU
  return %r : f8E8M0FNU
}

// -----

func.func @main() -> f8E8M0FNU {
  %c = arith.constant -4 : i32
  %r = arith.sitofp %c : i32 to f8E8M0FNU
  return %r : f8E8M0FNU
}

// -----

func.func @main() -> f8E8M0FNU {
  %c = arith.constant 4.0 : f8E8M0FNU
  %r = arith.negf %c : f8E8M0FNU
  return %r : f8E8M0FNU
}

// -----

func.func @main() -> f8E8M0FNU {
  %two = arith.constant 2.0 : f8E8M0FNU
  %four = arith.constant 4.0 : f8E8M0FNU
  %r = arith.subf %two, %four : f8E8M0FNU
  return %r : f8E8M0FNU
}

// -----

// near miss
func.func @main() -> f8E8M0FNU {
  %c = arith.constant 4.0 : f16
  %r = arith.truncf %c : f16 to f8E8M0FNU
  return %r : f8E8M0FNU
}
