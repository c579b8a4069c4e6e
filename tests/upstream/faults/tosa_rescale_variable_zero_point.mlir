// pass: func.func(tosa-to-linalg)
// rule: tosa.rescale
// fault: Extends an unsigned output zero point wrongly if it is not constant.
// kind: wrong-value
// upstream: not found
// call: [[-6], [-120]] -> [[-123]]
func.func @main(%x: tensor<1xi8>, %out_zp: tensor<1xi8>) -> tensor<1xi8> {
  %in_zp = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %factor = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<31> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.rescale %x, %factor, %shift, %in_zp, %out_zp {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = true} : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
