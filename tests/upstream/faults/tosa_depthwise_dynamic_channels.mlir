// pass: func.func(tosa-to-linalg-named)
// rule: tosa.depthwise_conv2d
// fault: Gives a size for dynamic output channels to a tensor in which they are static.
// kind: invalid-ir
// upstream: not found
// call: [[[[[2]]]], [[[[1, 3]]]], [0, 0]] -> [[[[[2.0, 6.0]]]]]
func.func @main(%x: tensor<1x1x1x?xf32>, %w: tensor<1x1x1x2xf32>, %b: tensor<2xf32>) -> tensor<1x1x1x?xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.depthwise_conv2d %x, %w, %b, %zp, %zp {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x?xf32>, tensor<1x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x?xf32>
  return %r : tensor<1x1x1x?xf32>
}
