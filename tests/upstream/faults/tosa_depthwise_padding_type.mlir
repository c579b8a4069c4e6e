// pass: func.func(tosa-optional-decompositions)
// rule: DepthwiseConv2DIsMul
// fault: Pads the widened image with a constant of the narrow type.
// kind: invalid-ir
// upstream: not found
// call: [[[[[2]]]], [[[[3]]]], [1]] -> [[[[[1], [7]]]]]
func.func @main(%x: tensor<1x1x1x1xi8>, %w: tensor<1x1x1x1xi8>, %b: tensor<1xi32>) -> tensor<1x1x2x1xi32> {
  %zp = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.depthwise_conv2d %x, %w, %b, %zp, %zp {acc_type = i32, pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x1xi8>, tensor<1x1x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi32>
  return %r : tensor<1x1x2x1xi32>
}
