// pass: func.func(tosa-to-linalg)
// rule: tosa.rescale
// fault: Aborts on a result of over 32 bits.
// kind: crash
// upstream: reported in #224020
// call: [[5]] -> [[5]]
func.func @main(%x: tensor<1xi8>) -> tensor<1xi64> {
  %m = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %sh = "tosa.const"() {values = dense<30> : tensor<1xi8>} : () -> tensor<1xi8>
  %a = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %b = "tosa.const"() {values = dense<0> : tensor<1xi64>} : () -> tensor<1xi64>
  %r = tosa.rescale %x, %m, %sh, %a, %b {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi64>) -> tensor<1xi64>
  return %r : tensor<1xi64>
}
