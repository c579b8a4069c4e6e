// pass: func.func(tosa-optional-decompositions)
// rule: TransposeConvStridedConverter
// fault: Pads the kernel with zeros, which spread a NaN or an infinity to results that do not depend on it.
// kind: wrong-value
// upstream: not found
// call: [[[[[Infinity], [2.0]]]], [[[[3.0]]]], [1.0]] -> [[[[[1.0], [7.0]]]]]
func.func @main(%x: tensor<1x1x2x1xf32>, %w: tensor<1x1x1x1xf32>, %b: tensor<1xf32>) -> tensor<1x1x2x1xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.transpose_conv2d %x, %w, %b, %zp, %zp {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x1x2x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  %start = tosa.const_shape {values = dense<[0, 0, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<[1, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %r = tosa.slice %y, %start, %size : (tensor<1x1x3x1xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x2x1xf32>
  return %r : tensor<1x1x2x1xf32>
}
