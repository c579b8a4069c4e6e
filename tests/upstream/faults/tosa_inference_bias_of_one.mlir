// pass: func.func(tosa-infer-shapes)
// rule: tosa.depthwise_conv2d
// fault: Takes the number of output channels from a bias of one element, which is broadcast.
// kind: wrong-value
// upstream: fixed in #177739
// refused: tosa.depthwise_conv2d
// call: [[[[[1.0, 2.0]]]], [[[[3.0], [4.0]]]], [10.0]] -> [[[[[13.0, 18.0]]]]]
func.func @main(%x: tensor<1x1x1x?xf32>, %w: tensor<1x1x?x1xf32>, %bias: tensor<1xf32>) -> tensor<1x1x1x?xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.depthwise_conv2d %x, %w, %bias, %zp, %zp {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x?xf32>, tensor<1x1x?x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x?xf32>
  return %r : tensor<1x1x1x?xf32>
}
