// pass: func.func(tosa-to-arith{include-apply-rescale})
// rule: tosa.apply_scale
// fault: Extends a multiplier of i64 to i64.
// kind: invalid-ir
// upstream: not found
// refused: cannot lower this 'tosa.apply_scale'
func.func @main(%x: tensor<1xi64>, %shift: tensor<1xi8>) -> tensor<1xi32> {
  %r = tosa.apply_scale %x, %x, %shift {rounding_mode = SINGLE_ROUND} : (tensor<1xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}
