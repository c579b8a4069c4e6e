// pass: convert-complex-to-standard
// rule: complex.sqrt
// fault: The lowering aborts when it builds an infinity of a type that has only finite numbers.
// kind: crash
// upstream: not found
// refused: there is no 'complex.sqrt'
func.func @main(%bits: i4) -> i4 {
  %x = arith.bitcast %bits : i4 to f4E2M1FN
  %z = complex.create %x, %x : complex<f4E2M1FN>
  %w = complex.sqrt %z : complex<f4E2M1FN>
  %re = complex.re %w : complex<f4E2M1FN>
  %r = arith.bitcast %re : f4E2M1FN to i4
  return %r : i4
}
