// pass: func.func(tosa-to-tensor)
// rule: tosa.reshape
// fault: Aborts if the new shape cannot hold the elements, and the result is dynamic.
// kind: crash, on an absurd program
// upstream: not found
// refused: tosa.reshape
func.func @main(%x: tensor<2x2xf32>) -> tensor<?xf32> {
  %shape = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.reshape %x, %shape : (tensor<2x2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
