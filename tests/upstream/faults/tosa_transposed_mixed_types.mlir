// pass: func.func(tosa-optional-decompositions)
// rule: TransposeConvStridedConverter
// fault: Pads the weights with a constant of the image's type.
// kind: invalid-ir
// upstream: not found
// call: [[[[[1], [2]]]], [[[[3]]]], [0]] -> [[[[[3], [0], [6]]]]]
func.func @main(%x: tensor<1x1x2x1xi16>, %w: tensor<1x1x1x1xi8>, %b: tensor<1xi48>) -> tensor<1x1x3x1xi48> {
  %zp = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %xz = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %r = tosa.transpose_conv2d %x, %w, %b, %xz, %zp {acc_type = i48, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x1x2x1xi16>, tensor<1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x3x1xi48>
  return %r : tensor<1x1x3x1xi48>
}
