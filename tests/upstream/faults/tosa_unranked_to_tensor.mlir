// pass: func.func(tosa-to-tensor)
// rule: tosa.reshape, tosa.concat and tosa.pad
// fault: Asks an unranked tensor for its rank.
// kind: crash
// upstream: not found
// refused: crash on 'tosa.reshape'
func.func @main(%x: tensor<*xf32>) -> tensor<2x3xf32> {
  %shape = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %x, %shape : (tensor<*xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
