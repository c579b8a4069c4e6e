// kind: wrong-value
// upstream: not found
// stays: affine.for
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = affine.for %i = -5000000000000000000 to 5000000000000000000 step 1000000000000000000 iter_args(%n = %x) -> i32 {
    %next = arith.addi %n, %one : i32
    affine.yield %next : i32
  }
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = affine.for %i = 5 to -5 step 1000000000000000000 iter_args(%n = %x) -> i32 {
    %next = arith.addi %n, %one : i32
    affine.yield %next : i32
  }
  return %r : i32
}
