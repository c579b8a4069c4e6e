// pass: convert-to-llvm
// rule: arith.sitofp
// fault: An 8-bit float becomes an i8, and some lowerings then build a float instruction on that integer.
// kind: invalid-ir
// upstream: not found
// refused: must be floating point LLVM type
func.func @main(%n: i8) -> i8 {
  %x = arith.sitofp %n : i8 to f8E4M3FN
  %r = arith.bitcast %x : f8E4M3FN to i8
  return %r : i8
}
