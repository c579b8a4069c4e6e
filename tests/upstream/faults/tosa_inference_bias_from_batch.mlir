// pass: func.func(tosa-infer-shapes)
// rule: tosa.transpose_conv2d
// fault: Takes the number of output channels from the image's batch in place of the bias.
// kind: invalid-ir
// upstream: fixed in #177739
// refused: tosa.transpose_conv2d
// call: [[[[[2.0]]]], [[[[3.0]]], [[[4.0]]]], [10.0, 20.0]] -> [[[[[16.0, 28.0]]]]]
func.func @main(%x: tensor<1x1x1x1xf32>, %w: tensor<?x1x1x1xf32>, %bias: tensor<2xf32>) -> tensor<1x1x1x?xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %x, %w, %bias, %zp, %zp {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x1xf32>, tensor<?x1x1x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x?xf32>
  return %r : tensor<1x1x1x?xf32>
}
