// pass: func.func(tosa-to-arith{include-apply-rescale})
// rule: tosa.apply_scale
// fault: Aborts when it builds a constant of dynamic shape.
// kind: crash
// upstream: not found
// refused: crash on 'tosa.apply_scale'
func.func @main(%x: tensor<?xi32>, %shift: tensor<?xi8>) -> tensor<?xi32> {
  %r = tosa.apply_scale %x, %x, %shift {rounding_mode = SINGLE_ROUND} : (tensor<?xi32>, tensor<?xi32>, tensor<?xi8>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
