// pass: func.func(tosa-to-linalg-named)
// rule: tosa.matmul, the convolutions and the pools
// fault: Builds an invalid op from extents that conflict, which the verifier has let pass.
// kind: invalid-ir, on an absurd program
// upstream: not found
// refused: cannot lower this 'tosa.matmul'
func.func @main(%a: tensor<1x2x3xf32>) -> tensor<1x2x3xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.matmul %a, %a, %zp, %zp : (tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x3xf32>
  return %r : tensor<1x2x3xf32>
}
