// pass: arith-expand{include-f4e2m1}
// rule: F4E2M1TruncFOpConverter
// fault: The expansion always rounds a tie away from zero, whatever the rounding mode.
// kind: wrong-value
// upstream: not found
// call: [2.5] -> [4]
// refused: no pass of the pipeline lowers
func.func @main(%x: f32) -> i4 {
  %small = arith.truncf %x to_nearest_even : f32 to f4E2M1FN
  %r = arith.bitcast %small : f4E2M1FN to i4
  return %r : i4
}
