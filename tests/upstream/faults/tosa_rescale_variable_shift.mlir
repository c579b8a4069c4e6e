// pass: func.func(tosa-to-linalg)
// rule: tosa.rescale
// fault: Indexes a single shift by the channel if the shift is not constant.
// kind: wrong-value
// upstream: not found
// call: [[3, 11], [33]] -> [[1, 2]]
func.func @main(%x: tensor<2xi32>, %shift: tensor<1xi8>) -> tensor<2xi32> {
  %factor = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %zp = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %r = tosa.rescale %x, %factor, %shift, %zp, %zp {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
