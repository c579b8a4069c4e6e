// pass: arith-expand
// rule: arith.scaling_extf
// fault: The expansion extends the 8-bit scale to the result type, though that type may have 8 bits too.
// kind: invalid-ir
// upstream: not found
// refused: arith.extf
func.func @main(%bits: i4, %scale: f16) -> i8 {
  %x = arith.bitcast %bits : i4 to f4E2M1FN
  %y = arith.scaling_extf %x, %scale : f4E2M1FN, f16 to f8E4M3FN
  %r = arith.bitcast %y : f8E4M3FN to i8
  return %r : i8
}
