// pass: arith-expand{include-f4e2m1}
// rule: F4E2M1TruncFOpConverter, F4E2M1ExtFOpConverter
// fault: The expansions go by way of f32 with a cast in the wrong direction if the other type is f64.
// kind: invalid-ir
// upstream: not found
// refused: no pass of the pipeline lowers
func.func @main(%x: f64) -> i4 {
  %small = arith.truncf %x : f64 to f4E2M1FN
  %r = arith.bitcast %small : f4E2M1FN to i4
  return %r : i4
}
