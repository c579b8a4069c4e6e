// pass: func.func(tosa-infer-shapes)
// rule: the convolutions
// fault: Aborts on the negative extent that a kernel larger than the image gives.
// kind: crash, on an absurd program
// upstream: not found
// refused: crash on 'tosa.conv2d'
func.func @main(%x: tensor<1x1x1x1xf32>, %w: tensor<1x4x1x1xf32>, %b: tensor<1xf32>) -> tensor<?x?x?x?xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.conv2d %x, %w, %b, %zp, %zp {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x1xf32>, tensor<1x4x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x?x?x?xf32>
  return %r : tensor<?x?x?x?xf32>
}
