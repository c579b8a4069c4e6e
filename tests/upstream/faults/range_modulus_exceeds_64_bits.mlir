// pass: int-range-optimizations
// rule: DeleteTrivialRem
// fault: The pattern reads the divisor of a remainder as a 64-bit number, and aborts if it is wider.
// kind: crash
// upstream: not found
// call: [100] -> [10000]
func.func @main(%x: i64) -> i64 {
  %modulus = arith.constant 18446744073709551629 : i128
  %wide = arith.extui %x : i64 to i128
  %square = arith.muli %wide, %wide : i128
  %rest = arith.remui %square, %modulus : i128
  %r = arith.trunci %rest : i128 to i64
  return %r : i64
}
